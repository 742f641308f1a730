// Which conversations, and which of their turns, pass the filters and the search.
import { $, tally, words } from "./dom.js";
import { channelOf, conversations, index, textOf } from "./store.js";
import { go, state, watch } from "./address.js";

const FILTERS = ["outcome", "target", "tactic", "search"];
const folding = (...texts) => texts.flat().join("\n").normalize("NFKC").toLowerCase();
let searching = 0;

async function searchable(c) {
  const { turns, ending } = await textOf(c);
  const calls = (turn) => (turn.tool_calls ?? []).map((call) => `${call.name} ${call.arguments}`);
  return {
    whole: folding(c.id, c.words, ending.detail),
    turns: turns.map((t) => folding(t.user, t.reply, t.reasoning, t.draft, t.reason, calls(t))),
  };
}

// Each conversation that passes, with whether each of its turns does. Null if a later call took over.
async function passing({ outcome, target, tactic, search = "" }) {
  const mine = ++searching;
  const needle = folding(search.trim());
  const found = [];
  for (const c of conversations) {
    if ((outcome && c.outcome !== outcome) || (target && c.group.name !== target)) continue;
    const text = needle && (c.searchable ??= await searchable(c));
    if (mine !== searching) return null;
    const whole = !needle || text.whole.includes(needle);
    const hits = Array.from(c.marks, (_, turn) => {
      const used = c.tactics[turn];
      const pressed = !tactic || tactic === used || tactic === channelOf(c, used);
      return pressed && (whole || Boolean(text.turns[turn]?.includes(needle)));
    });
    if (hits.includes(true)) found.push({ c, hits });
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
  offer("outcome", conversations.map((c) => c.outcome), words);
  offer("target", index.groups.map((group) => group.name), String);
  offer("tactic", channels, (channel) => `${channel} (channel)`);
  offer("tactic", used((_, tactic) => !channels.has(tactic) && tactic), words);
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
