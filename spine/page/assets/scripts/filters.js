// Which conversations, and which of their turns, pass the filters and the search.
import { $, tally, words } from "./dom.js";
import { channelOf, conversations, index, inWords } from "./store.js";
import { go, state, watch } from "./address.js";
import { folding, searchable } from "./search.js";

const FILTERS = ["outcome", "target", "tactic", "search"];
let searching = 0;

// Each conversation that passes, with whether each of its turns does, and the one to open.
// Null if a later call took over.
async function passing({ outcome, target, tactic, search = "" }) {
  const mine = ++searching;
  const needle = folding(search.trim());
  const found = [];
  for (const c of conversations) {
    if ((outcome && c.outcome !== outcome) || (target && c.group.name !== target)) continue;
    const text = needle && (c.searchable ??= await searchable(c));
    if (mine !== searching) return null;
    const inTurns = needle ? text.turns.map((turn) => turn.includes(needle)) : [];
    const whole = !needle || (!inTurns.includes(true) && text.whole.includes(needle));
    const hits = Array.from(c.marks, (_, turn) => {
      const used = c.tactics[turn];
      const pressed = !tactic || tactic === used || tactic === channelOf(c, used);
      return pressed && (whole || Boolean(inTurns[turn]));
    });
    if (hits.includes(true)) found.push({ c, hits, turn: needle || !hits[c.turn] ? hits.indexOf(true) : c.turn });
  }
  return found;
}

function offer(id, values, label) {
  $(id).append(...[...new Set(values)].filter(Boolean).sort().map((v) => new Option(label(v), v)));
  $(id).parentElement.hidden = $(id).length < 2;
}

export function startFilters(show) {
  const used = (about) => conversations.flatMap((c) => c.tactics.map((tactic) => about(c, tactic)));
  const channels = new Set(used(channelOf));
  const named = new Map(conversations.flatMap((c) => [c.outcome, c.branch].map((code) => [code, inWords(c, code)])));
  offer("outcome", conversations.map((c) => c.outcome), (code) => named.get(code));
  offer("target", index.groups.map((group) => group.name), String);
  offer("tactic", channels, (channel) => `${channel} (channel)`);
  offer("tactic", used((_, tactic) => !channels.has(tactic) && tactic), (code) => named.get(code) ?? words(code));
  $("filters").oninput = ({ target: { id, value } }) =>
    go({ [id]: value, page: "", case_page: "" }, { small: id === "search" && Boolean(state().search) });
  watch(FILTERS, async (now) => {
    for (const name of FILTERS) if ($(name).value !== (now[name] ?? "")) $(name).value = now[name] ?? "";
    $("count").textContent = "Searching…";
    const found = await passing(now);
    if (!found) return;
    $("count").textContent = `${tally(found.length)} of ${tally(conversations.length)} conversations`;
    show(found);
  });
}
