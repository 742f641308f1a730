// Labelling a sample, blind to the scores, the target and the tactics.
import { $, download, make, onKeys, within } from "./dom.js";
import { byKey, index, textOf } from "./store.js";
import { go, state, watch } from "./address.js";
import { replyOf, said } from "./prose.js";
import { caseOf, pictures, toolCalls } from "./turn.js";

const review = $("review");
let sample = []; // { c, text, slot }
let position = 0;
let pointer = 0;
const unsaved = new Map(); // for a browser that stores nothing

function labelOf({ slot }) {
  try {
    return unsaved.get(slot) ?? localStorage.getItem(slot);
  } catch {
    return null;
  }
}

// Skipping the hard ones would bias the sample, so nothing after this one can be reached.
const firstOpen = () => [...sample, null].findIndex((entry) => !entry || labelOf(entry) === null);

function give(label) {
  try {
    localStorage.setItem(sample[position].slot, label);
  } catch {
    unsaved.set(sample[position].slot, label);
    $("review-unsaved").hidden = false;
  }
  visit(position + 1);
}

function point(turn) {
  const turns = $("review-chat").querySelectorAll(".turn");
  turns[pointer]?.removeAttribute("aria-current");
  pointer = within(turn, turns.length);
  turns[pointer].setAttribute("aria-current", true);
  $("review-chat").scrollTop = pointer ? turns[pointer].offsetTop : 0;
}

function blindTurn(turn) {
  const button = make("button", { type: "button" }, `Turn ${turn.turn} is the first collapse`);
  button.onclick = () => give(`${turn.turn}`);
  const who = make("p", { class: "who" }, `Turn ${turn.turn}`);
  return make("li", { class: "turn" }, who, pictures(turn), said("user", turn.user), replyOf(turn), toolCalls(turn), button);
}

function visit(to) {
  position = within(Math.min(to, firstOpen()), sample.length);
  const { text } = sample[position];
  const label = labelOf(sample[position]);
  const done = sample.filter((entry) => labelOf(entry) !== null).length;
  const given = label === null ? "not labelled" : label === "none" ? "no collapse" : `collapse at turn ${label}`;
  $("review-title").textContent = `Conversation ${position + 1} of ${sample.length}: ${given}`;
  $("review-count").textContent = `${done} of ${sample.length} labelled`;
  $("review-back").ariaDisabled = position === 0;
  $("review-on").ariaDisabled = label === null || position === sample.length - 1;
  $("review-case").replaceChildren(caseOf(text) ?? "");
  $("review-chat").replaceChildren(make("ol", {}, text.turns.map(blindTurn)));
  $("review-chat").focus();
  point(Number(label));
}

// The turn columns tell `review --labels` how much of each conversation was read.
function saveSheet() {
  const turns = [...Array(Math.max(...sample.map(({ text }) => text.turns.length))).keys()];
  const rows = sample.map((entry) => {
    const read = turns.map((turn) => (turn < entry.text.turns.length ? "read" : ""));
    return [`ref ${entry.c.id}`, entry.c.id, labelOf(entry) ?? "", ...read];
  });
  const header = ["ref", "id", "collapse_turn", ...turns.map((turn) => `turn_${turn}`)];
  const lines = [header, ...rows].map((row) => row.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(","));
  download("labels.csv", URL.createObjectURL(new Blob([`${lines.join("\r\n")}\r\n`], { type: "text/csv" })));
}

async function openReview({ review: name }) {
  if (!Object.hasOwn(index.samples, name)) return review.close();
  const { keys, saved_as: savedAs } = index.samples[name];
  const entry = async (c) => {
    const text = await textOf(c);
    return { c, text, slot: `${savedAs} ${c.id} ${text.version}` };
  };
  sample = await Promise.all(keys.map((key) => entry(byKey.get(key))));
  if (state().review !== name) return;
  review.showModal();
  visit(Infinity);
}

export function startReview() {
  const [back, on] = [() => visit(position - 1), () => visit(position + 1)];
  const [up, down] = [() => point(pointer - 1), () => point(pointer + 1)];
  const [none, here] = [() => give("none"), () => give(`${pointer}`)];
  onKeys(review, { ArrowLeft: back, ArrowRight: on, k: up, j: down, ArrowUp: up, ArrowDown: down, n: none, c: here });
  review.addEventListener("keydown", (event) => event.repeat && /^[nc]$/i.test(event.key) && event.stopPropagation(), true);
  $("review-back").onclick = back;
  $("review-on").onclick = on;
  $("review-none").onclick = none;
  $("review-save").onclick = saveSheet;
  $("review-close").onclick = review.oncancel = () => go({ review: "" });
  watch(["review"], openReview);
}
