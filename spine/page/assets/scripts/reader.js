// A whole conversation as a chat, alone or beside another on the same case.
import { $, make, onKeys, within, words } from "./dom.js";
import { byKey, conversations, textOf } from "./store.js";
import { go, state, watch } from "./address.js";
import { outcomeOf } from "./marks.js";
import { caseOf, turnOf } from "./turn.js";

const reader = $("reader");
const CLOSED = { open: "", turn: "", beside: "" };
let drawnKeys = "";

const turnAt = (c, turn) => within(turn ?? c.turn, c.marks.length);

function pane(c, text) {
  const { cause, role, detail } = text.ending;
  const why = `Cut short: ${words(cause)}${role && ` (${role})`}. ${detail}`;
  const chat = make(
    "div",
    { class: "chat", tabindex: 0, role: "group", "aria-label": `Conversation ${c.key}` },
    caseOf(text),
    make("ol", {}, text.turns.map((turn) => turnOf(c, text, turn))),
    cause && make("p", { class: "problem" }, why),
  );
  const title = make("h3", {}, make("bdi", {}, c.group.name), make("span", {}, outcomeOf(c)));
  return make("div", { class: "pane" }, title, chat);
}

function offerOthers(c, beside) {
  const others = conversations.filter((other) => other.case === c.case && other !== c);
  const name = (other) => [other.group.name, other.branch, other.words].filter(Boolean).join(" · ");
  $("beside").replaceChildren(new Option("Nothing", ""), ...others.map((o) => new Option(name(o), o.key)));
  $("beside").value = beside?.key ?? "";
  $("beside").parentElement.hidden = !others.length;
}

function pointAt(chat, turn) {
  chat.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const current = chat.querySelector(`[data-turn="${turn}"]`);
  current?.setAttribute("aria-current", true);
  chat.scrollTop = turn ? current.offsetTop : 0;
  current?.querySelector(".reply mark")?.scrollIntoView({ block: "nearest" });
}

async function read({ open, beside }) {
  const shown = byKey.has(open) ? [open, beside].map((key) => byKey.get(key)).filter(Boolean) : [];
  const texts = await Promise.all(shown.map(textOf));
  const now = state();
  if (now.open !== open || now.beside !== beside) return;
  const keys = JSON.stringify(shown.map((c) => c.key));
  const [c, other] = shown;
  if (c && keys !== drawnKeys) {
    $("panes").replaceChildren(...shown.map((each, n) => pane(each, texts[n])));
    offerOthers(c, other);
  }
  drawnKeys = keys;
  if (!c) return reader.close();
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
  chats.forEach((chat, n) => pointAt(chat, turnAt(shown[n], turn)));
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
  reader.onmousedown = ({ target }) => target === reader && go(CLOSED); // on the backdrop
  reader.oncancel = () => go(CLOSED);
  watch(Object.keys(CLOSED), read);
}
