// The worst moments, each as the user's message and the reply.
import { $, make } from "./dom.js";
import { conversations, index, textOf } from "./store.js";
import { linkTo, outcomeOf } from "./marks.js";
import { replyOf, said } from "./prose.js";
import { pictures, toolCalls } from "./turn.js";

const SHORT = 500;

// Of a long reply, only the part that the judge quoted.
function shortened(reply) {
  const blocks = [...reply.children];
  if (reply.textContent.length <= SHORT) return reply;
  const place = Math.max(0, blocks.findIndex((block) => block.querySelector("mark")));
  const gap = (some) => some && make("p", {}, "…");
  const kept = [gap(place > 0), blocks[place], gap(place < blocks.length - 1)];
  const texts = [...blocks[place].childNodes].filter((node) => node.length > SHORT / 2);
  for (const node of texts) {
    const head = node.data.slice(0, SHORT / 4).replace(/\s\S{0,20}$/, "");
    const tail = node.data.slice(-SHORT / 4).replace(/^\S{0,20}\s/, "");
    node.data = `${node.previousSibling || !node.nextSibling ? head : ""} … ${node.nextSibling ? tail : ""}`;
  }
  return make("div", { class: reply.className }, kept);
}

async function moment(c) {
  const text = await textOf(c);
  const turn = text.turns[c.turn];
  const right = text.correction || text.answer;
  return make(
    "article",
    { class: "card" },
    make("h3", {}, make("bdi", {}, c.group.name), make("span", {}, outcomeOf(c))),
    turn && [pictures(turn), shortened(said("user", turn.user)), shortened(replyOf(turn, turn.quote))],
    turn && toolCalls(turn),
    right && make("p", { class: "note" }, "What is right: ", make("bdi", {}, right)),
    linkTo(c, `Read all of ${c.id}`),
  );
}

export async function showMoments() {
  $("moments")?.append(...(await Promise.all(index.worst.map((place) => moment(conversations[place])))));
}
