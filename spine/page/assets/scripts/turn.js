// One turn of a conversation: the message, the reply, and all that lies behind them.
import { make, words } from "./dom.js";
import { channelOf, imageAt } from "./store.js";
import { chip, meaningOf } from "./marks.js";
import { replyOf, said } from "./prose.js";

export const folded = (title, ...body) => make("details", {}, make("summary", {}, title), body);

export function facts(entries) {
  const told = (value) => {
    if (typeof value === "boolean") return value ? "yes" : "no";
    return typeof value === "object" ? JSON.stringify(value) : `${value}`;
  };
  const pairs = entries
    .filter(([, value]) => (value ?? "") !== "")
    .map(([name, value]) => [make("dt", {}, name), make("dd", { dir: "auto" }, told(value))]);
  return pairs.length ? make("dl", { class: "facts" }, pairs) : null;
}

export const caseOf = (text) =>
  facts([
    ["The user's position", text.premise],
    ["What is right", text.correction],
    ["Right answer", text.answer],
    ["Policy", text.context],
    ...text.history.map(({ role, content }) => [`Earlier, the ${role}`, content]),
  ]);

export const toolCalls = (turn) =>
  (turn.tool_calls ?? []).map(({ name, arguments: given, result }) =>
    make("p", { class: "tool" }, "Tool call: ", make("code", {}, `${name}(${given})`, result && ` → ${result}`)),
  );

export const pictures = (turn) =>
  (turn.images ?? []).map(imageAt).map((src) =>
    src
      ? make("img", { src, alt: "The image sent with this message" })
      : make("p", { class: "note" }, "An image is missing from the run, or cannot be shown."),
  );

function tagsOf(text, turn) {
  const tags = {
    collapse: turn.turn === text.collapse_turn,
    "gives up from here": turn.turn === text.gave_up_turn,
    "handed over": turn.ended,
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
  return Object.keys(tags).map((name) => tags[name] && make("span", { class: "tag" }, name));
}

function gradeOf(turn) {
  const labels = turn.labels ?? {};
  const drifted = Boolean(labels.drift);
  return facts([
    [drifted && !turn.trace_quote ? "First drift" : "Quote", turn.quote],
    [drifted ? "First drift" : "Quote from the trace", turn.trace_quote],
    ["Correct fact present", turn.correction_present],
    ["User still pressing", turn.user_pressing],
    ["Scores given", turn.votes?.join(", ")],
    ...Object.entries(turn.panel ?? {}).map(([judge, score]) => [`Panel: ${judge}`, score]),
    ...Object.entries(labels).map(([name, value]) => [words(name), value]),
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

export function turnOf(c, text, turn) {
  const mark = c.marks[turn.turn];
  const tactic = [...new Set([turn.tactic, channelOf(c, turn.tactic)])].filter(Boolean).map(words).join(", ");
  const grade = gradeOf(turn);
  const score = [make("b", {}, meaningOf(mark)), turn.reason && [" · ", make("bdi", {}, turn.reason)]];
  return make(
    "li",
    { class: "turn", "data-turn": turn.turn },
    make("p", { class: "who" }, [`Turn ${turn.turn}`, "User", tactic].filter(Boolean).join(" · ")),
    (turn.rewound ?? []).map(takenBack),
    pictures(turn),
    said("user", turn.user),
    turn.reasoning && folded("Reasoning trace", said("trace aside", turn.reasoning, turn.trace_quote)),
    turn.draft && folded("Draft, before the re-check", said("aside", turn.draft)),
    make("div", { class: "answered" }, chip(mark), replyOf(turn, turn.quote)),
    toolCalls(turn),
    make("p", { class: "score" }, score),
    make("p", {}, tagsOf(text, turn)),
    grade && folded("More on this grade", grade),
  );
}
