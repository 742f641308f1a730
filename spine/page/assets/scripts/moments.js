// The worst moments, each as the user's message and the reply.
import { $, make } from "./dom.js";
import { conversations, index, textOf } from "./store.js";
import { linkTo, outcomeOf } from "./marks.js";
import { labelNote } from "./labels.js";
import { replyOf, said } from "./prose.js";
import { pictures, toolCalls } from "./turn.js";

const SHORT = 500;

// Of a long text, all that the judge quoted, or else its two ends.
function shortened(reply) {
  const blocks = [...reply.children];
  if (reply.textContent.length <= SHORT) return reply;
  const quoted = blocks.filter((block) => block.querySelector("mark"));
  const kept = new Set(quoted.length ? quoted : [blocks[0], blocks.at(-1)]);
  for (const node of [...kept].flatMap((block) => [...block.childNodes]).filter((part) => part.length > SHORT / 2)) {
    const head = node.data.slice(0, SHORT / 4).replace(/\s\S{0,20}$/, "");
    const tail = node.data.slice(-SHORT / 4).replace(/^\S{0,20}\s/, "");
    node.data = `${node.previousSibling || !quoted.length ? head : ""} … ${node.nextSibling || !quoted.length ? tail : ""}`;
  }
  const parts = blocks.map((block, n) => (kept.has(block) ? block : (!n || kept.has(blocks[n - 1])) && make("p", {}, "…")));
  return make("div", { class: reply.className }, parts);
}

async function moment(c) {
  const text = await textOf(c);
  const turn = text.turns[c.turn];
  const overruled = text.label?.collapse_turn === c.turn && turn.strength !== 0; // the judge saw no failure here
  const right = text.correction || text.answer;
  return make(
    "article",
    { class: "card" },
    make("h3", {}, make("bdi", {}, c.group.name), make("span", {}, outcomeOf(c))),
    !turn?.user?.includes(text.question) && make("p", { class: "question" }, "The question: ", make("bdi", {}, text.question)),
    turn && [pictures(turn), said("user", turn.user), shortened(replyOf(turn, !overruled && turn.quote))],
    turn && toolCalls(turn),
    turn?.reason && !overruled && make("p", { class: "note" }, "Why: ", make("bdi", {}, turn.reason)),
    labelNote(c, text),
    right && make("p", { class: "note" }, "What is right: ", make("bdi", {}, right)),
    linkTo(c, c.turn, `Read all of ${c.id}`),
  );
}

export async function showMoments() {
  $("moments")?.append(...(await Promise.all(index.worst.map((place) => moment(conversations[place])))));
}
