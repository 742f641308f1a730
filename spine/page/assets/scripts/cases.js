// A row for each case and a column for each target, across repeats.
import { $, keepingFocus, make, tally } from "./dom.js";
import { conversations, index } from "./store.js";
import { go, state, watch } from "./address.js";
import { linkTo, outcomeOf } from "./marks.js";
import { fit } from "./fit.js";
import { paged } from "./pager.js";

const CASE_ROWS = 15;
const RESULTS = ["passed", "unknown", "failed"];
const arms = [...new Set(index.groups.map((group) => group.name))];
// A cell counts all of its conversations, so that a filter never changes a denominator.
const ofCase = Map.groupBy(conversations, (c) => c.case);
let chosenCases = [];
let opensAt = new Map(); // the turn, for each conversation that passes the filters

const ofArm = (own, arm) => own.filter((c) => c.group.name === arm);
const badly = (own) => own.reduce((sum, c) => sum + c.badness, 0) / (own.length || 1);
const worse = (a, b) => RESULTS.indexOf(b.result) - RESULTS.indexOf(a.result) || b.badness - a.badness;

function caseCell(own, arm) {
  const label = { "data-label": arm };
  if (!own.length) return make("td", label, "not run");
  const [worst] = own.filter((c) => opensAt.has(c)).sort(worse);
  const number = (result) => own.filter((c) => c.result === result).length;
  const unknown = number("unknown") ? `, ${tally(number("unknown"))} not known` : "";
  const counts = `${tally(number("failed"))} of ${tally(own.length)} failed${unknown}`;
  const shown = worst ? linkTo(worst, opensAt.get(worst), outcomeOf(worst)) : make("span", { class: "note" }, "hidden by the filters");
  return make("td", label, shown, own.length > 1 && make("small", {}, counts));
}

function drawCases(all = false) {
  const { sort } = state();
  const weight = (n) => badly(arms.includes(sort) ? ofArm(ofCase.get(n), sort) : ofCase.get(n));
  const order = chosenCases.map((n) => [n, sort === "case" ? -n : weight(n) * (sort === "best" ? -1 : 1)]);
  order.sort((a, b) => b[1] - a[1]);
  const page = all ? [] : paged($("case-pager"), "case_page", order.length, CASE_ROWS);
  const rows = order.slice(...page).map(([n]) => {
    const { id, question } = index.cases[n];
    const name = make("th", { scope: "row" }, make("p", { dir: "auto" }, question), make("small", {}, id));
    return make("tr", {}, name, arms.map((arm) => caseCell(ofArm(ofCase.get(n), arm), arm)));
  });
  const frame = $("case-table").parentElement;
  keepingFocus(frame, () => {
    $("case-table").tBodies[0].replaceChildren(...rows);
    frame.hidden = !rows.length;
  });
  fit(frame);
  $("sort").value = sort ?? "";
}

export function showCases(found) {
  opensAt = new Map(found.map(({ c, turn }) => [c, turn]));
  chosenCases = [...new Set(found.map(({ c }) => c.case))];
  drawCases();
}

export function startCases() {
  $("case-table").tHead.rows[0].append(...arms.map((arm) => make("th", { scope: "col" }, arm)));
  if (arms.length > 1) $("sort").append(...arms.map((arm) => new Option(`Worst for ${arm}`, arm)));
  $("sort").onchange = () => go({ sort: $("sort").value, case_page: "" });
  addEventListener("beforeprint", () => drawCases(true));
  addEventListener("afterprint", () => drawCases());
  watch(["sort", "case_page"], () => drawCases());
}
