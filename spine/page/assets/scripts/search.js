// The text that the page shows of a conversation, as a search reads it.
import { words } from "./dom.js";
import { textOf } from "./store.js";
import { meaningOf, outcomeOf } from "./marks.js";
import { callsOf, caseFacts, gradeFacts, tagsOf, whoOf } from "./turn.js";

const INLINE = new Set(["code", "em", "strong"]);

export const folding = (...texts) => texts.flat(3).join(" ").normalize("NFKC").toLowerCase().replace(/\s+/g, " ");

function unformatted(node) {
  if (typeof node === "string") return node;
  const inner = node.slice(1).map(unformatted).join("");
  return INLINE.has(node[0]) ? inner : ` ${inner} `;
}

export function whyCutShort({ cause, role, detail }) {
  return cause && `Cut short: ${words(cause)}${role && ` (${role})`}. ${detail}`;
}

export async function searchable(c) {
  const text = await textOf(c);
  const shown = (turn) => [
    [whoOf(c, turn), turn.greeting, turn.user, turn.reply, turn.formatted?.map(unformatted), turn.reasoning, turn.draft],
    (turn.rewound ?? []).map(({ user, reply }) => [user, reply]),
    [callsOf(turn), meaningOf(c.marks[turn.turn]), turn.reason, tagsOf(text, turn)],
    gradeFacts(c, turn),
  ];
  const about = [c.id, c.group.name, outcomeOf(c)[1], text.question, text.label?.words, whyCutShort(text.ending)];
  return { whole: folding(about, caseFacts(text)), turns: text.turns.map((turn) => folding(shown(turn))) };
}
