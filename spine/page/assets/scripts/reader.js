// A whole conversation as a chat, alone or beside another on the same case.
import { $, closeTo, keepingFocus, make, onKeys, within } from "./dom.js";
import { byKey, conversations, inWords, textOf } from "./store.js";
import { go, state, watch } from "./address.js";
import { outcomeOf } from "./marks.js";
import { markQuote } from "./prose.js";
import { caseFacts, facts, turnOf } from "./turn.js";
import { folding, whyCutShort } from "./search.js";
import { scrollToTurn, setCurrent, turnInView } from "./chat.js";
import { labelNote } from "./labels.js";

const reader = $("reader");
const CLOSED = { open: "", turn: "", beside: "" };
let drawnKeys = "";
let scrolledTo = null; // the turn that the reader came to by scrolling, where the chat must stay

const turnAt = (c, turn) => within(turn ?? c.turn, c.marks.length);

function pane(c, text) {
  const why = whyCutShort(text.ending);
  const chat = make(
    "div",
    { class: "chat", tabindex: 0, role: "group", "aria-label": `Conversation ${c.key}` },
    facts(caseFacts(text)),
    make("ol", {}, text.turns.map((turn) => turnOf(c, text, turn))),
    why && make("p", { class: "problem" }, why),
  );
  const title = make("h3", {}, make("bdi", {}, c.group.name), make("span", {}, outcomeOf(c)));
  return make("div", { class: "pane" }, title, labelNote(c, text), chat);
}

function offerOthers(c, beside) {
  const others = conversations.filter((other) => other.case === c.case && other !== c);
  const name = (other) => [other.group.name, inWords(other, other.branch), other.words].filter(Boolean).join(" · ");
  $("beside").replaceChildren(new Option("Nothing", ""), ...others.map((o) => new Option(name(o), o.key)));
  $("beside").value = beside?.key ?? "";
  $("beside").parentElement.hidden = !others.length;
}

function markMatch(part, search) {
  if (!search.trim() || !folding(part.textContent).includes(folding(search.trim()))) return;
  markQuote(part, search, { class: "found" });
  part.querySelector(".found")?.closest("details")?.setAttribute("open", "");
}

function pointAt(chat, turn) {
  const current = scrollToTurn(chat, turn);
  const match = current?.querySelector(".found") ?? (!turn && chat.querySelector(".found"));
  (match || current?.querySelector(".reply mark"))?.scrollIntoView({ block: "nearest" });
}

async function read({ open, beside, search = "" }) {
  const shown = byKey.has(open) ? [open, beside].map((key) => byKey.get(key)).filter(Boolean) : [];
  const texts = await Promise.all(shown.map(textOf));
  const now = state();
  if (now.open !== open || now.beside !== beside) return;
  const keys = JSON.stringify([search, shown.map((c) => c.key)]);
  const [c, other] = shown;
  if (c && keys !== drawnKeys) {
    keepingFocus($("panes"), () => $("panes").replaceChildren(...shown.map((each, n) => pane(each, texts[n]))));
    offerOthers(c, other);
    reader.querySelectorAll(".chat > .facts, .turn, .chat > .problem").forEach((part) => markMatch(part, search));
    reader.querySelector(".chat").onscroll = followScroll;
  }
  drawnKeys = keys;
  if (!c) return closeTo(reader, $("conversations"));
  const turn = turnAt(c, now.turn);
  reader.classList.toggle("two", Boolean(other));
  $("reader-title").textContent = texts[0].turns.length ? `Turn ${turn} of ${c.marks.length - 1}` : "No reply";
  $("reader-id").textContent = c.id;
  $("previous").ariaDisabled = turn === 0;
  $("next").ariaDisabled = turn === c.marks.length - 1;
  const chats = reader.querySelectorAll(".chat");
  if (!reader.open) {
    reader.showModal();
    chats[0].focus();
  }
  chats.forEach((chat, n) => (n || turn !== scrolledTo) && pointAt(chat, turnAt(shown[n], turn)));
  scrolledTo = null;
}

// The address names the turn in view, so that a copied link leads to it.
function followScroll({ target: chat }) {
  const turn = turnInView(chat);
  if (!reader.open || turn < 0 || chat.querySelectorAll(".turn")[turn].ariaCurrent) return;
  setCurrent(chat, (scrolledTo = turn));
  go({ turn }, { small: true });
}

function step(by) {
  const { open, turn } = state();
  const c = byKey.get(open);
  go({ turn: turnAt(c, turnAt(c, turn) + by) }, { small: true });
}

export function startReader() {
  onKeys(reader, { ArrowLeft: () => step(-1), ArrowRight: () => step(1) });
  $("previous").onclick = () => step(-1);
  $("next").onclick = () => step(1);
  $("beside").onchange = () => go({ beside: $("beside").value });
  $("close").onclick = () => go(CLOSED);
  reader.onmousedown = (event) => {
    if (event.target !== reader) return;
    event.preventDefault(); // a press on the backdrop would take the focus
    go(CLOSED);
  };
  reader.oncancel = () => go(CLOSED);
  watch([...Object.keys(CLOSED), "search"], read);
}
