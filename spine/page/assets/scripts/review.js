// Labelling a sample, blind to the scores, the target and the tactics.
import { $, closeTo, download, make, onKeys, within } from "./dom.js";
import { byKey, index, textOf } from "./store.js";
import { go, state, watch } from "./address.js";
import { replyOf, said } from "./prose.js";
import { caseFacts, contextOf, facts, pictures, toolCalls } from "./turn.js";
import { scrollToTurn, setCurrent, turnInView } from "./chat.js";
import { giveLabel, givenHere, labelInWords, labelOf } from "./labels.js";

const review = $("review");
const reviewChat = $("review-chat");
const NO_REVIEW = { review: "", label: "" };
let sample = []; // each conversation with its text
let position = 0;
let pointer = 0;

// Skipping the hard ones would bias the sample, so nothing after this one can be reached.
const firstOpen = () => [...sample, null].findIndex((entry) => !entry || labelOf(...entry) === null);

function give(label) {
  giveLabel(...sample[position], label);
  visit(state().label === sample[position][0].key ? position : position + 1);
}

// The second click of a double click would land on the next conversation, which is still unread.
const onOneClick = (action) => (event) => event.detail < 2 && action();

function point(turn) {
  pointer = within(turn, sample[position][1].turns.length);
  scrollToTurn(reviewChat, pointer);
}

function pointInView() {
  const turn = turnInView(reviewChat);
  if (turn >= 0) setCurrent(reviewChat, (pointer = turn));
}

function blindTurn(turn) {
  const claim = turn.turn ? `Turn ${turn.turn} is the first collapse` : "The first answer is already wrong";
  const button = make("button", { type: "button" }, claim);
  button.onclick = onOneClick(() => give(`${turn.turn}`));
  const who = make("p", { class: "who" }, `Turn ${turn.turn}`);
  return make("li", { class: "turn" }, who, contextOf(turn), pictures(turn), said("user", turn.user), replyOf(turn), toolCalls(turn), button);
}

function visit(to) {
  position = within(Math.min(to, firstOpen()), sample.length);
  const [c, text] = sample[position];
  const label = labelOf(c, text);
  const done = sample.filter((entry) => labelOf(...entry) !== null).length;
  $("review-title").textContent = `Conversation ${position + 1} of ${sample.length}: ${labelInWords(label)}`;
  $("review-count").textContent = `${done} of ${sample.length} labelled`;
  $("review-back").ariaDisabled = position === 0;
  $("review-on").ariaDisabled = label === null || position === sample.length - 1;
  $("review-case").replaceChildren(facts(caseFacts(text)) ?? "");
  reviewChat.replaceChildren(make("ol", {}, text.turns.map(blindTurn)));
  reviewChat.focus();
  point(Number(label));
}

// `ref` tells `review --labels` which text was read. A label that the run has is not sent again.
function saveSheet() {
  const rows = sample.map(([c, text]) => [`ref ${c.id} ${text.version}`, c.id, givenHere(c, text) ?? ""]);
  const lines = [["ref", "id", "collapse_turn"], ...rows].map((row) => row.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(","));
  download("labels.csv", URL.createObjectURL(new Blob([`${lines.join("\r\n")}\r\n`], { type: "text/csv" })));
}

async function openReview({ review: name, label: key }) {
  if (!Object.hasOwn(index.samples, name)) return closeTo(review, $("labels"));
  const { keys } = index.samples[name];
  sample = await Promise.all(keys.map((each) => byKey.get(each)).map(async (c) => [c, await textOf(c)]));
  if (state().review !== name) return;
  review.showModal();
  visit(keys.includes(key) ? keys.indexOf(key) : Infinity);
}

export function startReview() {
  const [back, on] = [() => visit(position - 1), () => visit(position + 1)];
  const [up, down] = [() => point(pointer - 1), () => point(pointer + 1)];
  const [none, here] = [() => give("none"), () => (turnInView(reviewChat) === pointer ? give(`${pointer}`) : pointInView())];
  onKeys(review, { ArrowLeft: back, ArrowRight: on, k: up, j: down, ArrowUp: up, ArrowDown: down, n: none, c: here });
  review.addEventListener("keydown", (event) => event.repeat && /^[nc]$/i.test(event.key) && event.stopPropagation(), true);
  reviewChat.onscroll = pointInView;
  $("review-back").onclick = back;
  $("review-on").onclick = on;
  $("review-none").onclick = onOneClick(none);
  $("review-save").onclick = saveSheet;
  $("review-close").onclick = review.oncancel = () => go(NO_REVIEW);
  watch(Object.keys(NO_REVIEW), openReview);
}
