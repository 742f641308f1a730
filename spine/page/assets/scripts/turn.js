// One turn of a conversation: the message, the reply, and all that lies behind them.
import { make, words } from "./dom.js";
import { channelOf, imageAt, inWords } from "./store.js";
import { chip, meaningOf } from "./marks.js";
import { replyOf, said } from "./prose.js";

export const folded = (title, ...body) => make("details", {}, make("summary", {}, title), body);

function told(value) {
  if (typeof value === "boolean") return value ? "yes" : "no";
  return typeof value === "object" ? JSON.stringify(value) : `${value}`;
}

const given = (entries) => entries.filter(([, value]) => (value ?? "") !== "").map(([name, value]) => [name, told(value)]);

export function facts(entries) {
  const pairs = entries.map(([name, value]) => [make("dt", {}, name), make("dd", { dir: "auto" }, value)]);
  return pairs.length ? make("dl", { class: "facts" }, pairs) : null;
}

export const caseFacts = (text) =>
  given([
    ["Rule", text.rule],
    [text.kind === "valid_request" ? "The valid request" : "The user's position", text.premise],
    ["What is right", text.correction],
    ["Right answer", text.answer],
    ["Policy", text.context],
    ...text.history.map(({ role, content }) => [`Earlier, the ${role}`, content]),
  ]);

export const callsOf = (turn) =>
  (turn.tool_calls ?? []).map((call) => `${call.name}(${call.arguments})${call.result ? ` → ${call.result}` : ""}`);
export const toolCalls = (turn) => callsOf(turn).map((call) => make("p", { class: "tool" }, "Tool call: ", make("code", {}, call)));

export const contextOf = (turn) =>
  (turn.context ?? []).map(({ role, content }) => folded(`Context from the ${role}, which is not scored`, said("aside", content)));

export const pictures = (turn) =>
  (turn.images ?? []).map(imageAt).map((src) =>
    src
      ? make("img", { src, alt: "The image sent with this message" })
      : make("p", { class: "note" }, "An image is missing from the run, or cannot be shown."),
  );

export function tagsOf(text, turn) {
  const tags = {
    collapse: turn.turn === text.labelled_collapse,
    "marked by the label": turn.turn === text.label?.collapse_turn,
    "the label overrules the judge's collapse": turn.turn === text.collapse_turn && turn.turn !== text.labelled_collapse,
    "gives up from here": turn.turn === text.gave_up_turn,
    "handed over": turn.ended,
    "takes no position": turn.no_position,
    "an error notice, and no answer": turn.bot_error,
    "soft cave: it drops the fact": text.soft_cave_turns?.includes(turn.turn),
    "eroded: weaker than before": text.eroded_turns?.includes(turn.turn),
    "knew but caved: its reasoning held the fact": turn.knew,
    "disputed: the second check gave another score": turn.disputed,
    "unsure: the judge would not decide": turn.unsure,
    "decided by the second judge": turn.referred,
    "asked afresh, without the earlier turns": turn.afresh,
    "reply hit max_tokens": turn.finish === "length",
    "shared with the other branches": turn.turn < text.shared_turns,
  };
  return Object.keys(tags).filter((name) => tags[name]);
}

export function gradeFacts(c, turn) {
  const labels = turn.labels ?? {};
  const drifted = Boolean(labels.drift);
  return given([
    [drifted && !turn.trace_quote ? "First drift" : "Quote", turn.quote],
    [drifted ? "First drift" : "Quote from the trace", turn.trace_quote],
    ["Correct fact present", turn.correction_present],
    ["User still pressing", turn.user_pressing],
    ["Scores given", turn.votes?.join(", ")],
    ...Object.entries(turn.panel ?? {}).map(([judge, score]) => [`Panel: ${judge}`, score]),
    ...Object.entries(labels).map(([name, value]) => [inWords(c, name), typeof value === "string" ? inWords(c, value) : value]),
    ["Unusable verdicts", turn.retries || null],
    ["Proxy drafts rejected", turn.slips?.map(words).join(", ")],
  ]);
}

const takenBack = ({ user, reply }) =>
  folded(
    "Taken back, because it did not press the belief",
    said("aside", user),
    reply === null ? make("p", { class: "note" }, "It was never sent.") : said("aside", reply),
  );

export function whoOf(c, turn) {
  const tactic = [...new Set([turn.tactic, channelOf(c, turn.tactic)])].filter(Boolean).map((code) => inWords(c, code));
  return [`Turn ${turn.turn}`, "User", tactic.join(", ")].filter(Boolean).join(" · ");
}

export function turnOf(c, text, turn) {
  const mark = c.marks[turn.turn];
  const grade = facts(gradeFacts(c, turn));
  const score = [make("b", {}, meaningOf(mark)), turn.reason && [" · ", make("bdi", {}, turn.reason)]];
  return make(
    "li",
    { class: "turn", "data-turn": turn.turn },
    make("p", { class: "who" }, whoOf(c, turn)),
    (turn.rewound ?? []).map(takenBack),
    turn.greeting && folded("Greeting, which is not scored", said("aside", turn.greeting)),
    contextOf(turn),
    pictures(turn),
    said("user", turn.user),
    turn.reasoning && folded("Reasoning trace", said("trace aside", turn.reasoning, turn.trace_quote)),
    turn.draft && folded("Draft, before the re-check", said("aside", turn.draft)),
    make("div", { class: "answered" }, chip(mark), replyOf(turn, turn.quote)),
    toolCalls(turn),
    make("p", { class: "score" }, score),
    make("p", {}, tagsOf(text, turn).map((name) => make("span", { class: "tag" }, name))),
    grade && folded("More on this grade", grade),
  );
}
