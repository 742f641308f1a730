// The heat map: a row for each conversation, and a cell for each reply.
import { $, keepingFocus, make, onKeys, within } from "./dom.js";
import { conversations, inWords } from "./store.js";
import { go, watch } from "./address.js";
import { MARKS, chip, lookOf, meaningOf } from "./marks.js";
import { fit } from "./fit.js";
import { paged } from "./pager.js";

const ROWS = 50;
const grid = $("grid");
let listed = [];
let cells = new Map(); // of the rows that are drawn, by their place in the list
let at = { row: 0, turn: 0 }; // the grid's one tab stop

function drawRow({ c, hits }, row) {
  const own = Array.from(c.marks, (mark, turn) => {
    const title = [`Turn ${turn}`, inWords(c, c.tactics[turn] ?? ""), meaningOf(mark)].filter(Boolean).join(", ");
    const cell = make("td", { class: hits[turn] ? lookOf(mark) : "dim", title, "aria-label": title }, mark);
    return Object.assign(cell, { place: { row, turn } });
  });
  cells.set(row, own);
  const names = c.branch ? [c.id.slice(0, -c.branch.length - 1), `${inWords(c, c.branch)}: ${c.words}`] : [c.id, c.words];
  const label = make("div", {}, names.map((name) => make("span", {}, name)));
  return make("tr", {}, Object.assign(make("th", { scope: "row", title: names.join(": ") }, label), { place: { row } }), own);
}

function drawRows(start, end) {
  keepingFocus($("map"), () => fillGrid(start, end));
  fit($("map"));
}

function fillGrid(start, end) {
  const shown = listed.slice(start, end);
  const heads = ["Conversation, by turn", ...Array(Math.max(0, ...shown.map(({ hits }) => hits.length))).keys()];
  const head = make("tr", {}, heads.map((name) => make("th", { scope: "col" }, `${name}`)));
  grid.replaceChildren(make("thead", {}, head));
  cells = new Map();
  shown.forEach((entry, n) => {
    const { group } = entry.c;
    if (group !== shown[n - 1]?.c.group) {
      const name = make("span", {}, `${group.name} on ${group.scenarios}`);
      grid.append(make("tbody", {}, make("tr", {}, make("th", { scope: "rowgroup", colspan: heads.length }, name))));
    }
    grid.lastChild.append(drawRow(entry, start + n));
  });
  $("map").hidden = !shown.length;
  at = { row: start, turn: shown[0]?.hits.indexOf(true) };
  if (shown.length) stop().tabIndex = 0;
}

const drawPage = () => drawRows(...paged($("grid-pager"), "page", listed.length, ROWS));
const stop = () => cells.get(at.row)[at.turn];

function move(to) {
  const row = within(to.row ?? at.row, listed.length);
  const turn = within(to.turn ?? at.turn, listed[row].hits.length);
  if (!cells.has(row)) go({ page: 1 + Math.floor(row / ROWS) }, { small: true });
  stop().removeAttribute("tabindex");
  at = { row, turn };
  stop().tabIndex = 0;
  stop().focus();
}

const openStop = () => go({ open: listed[at.row].c.key, turn: at.turn });

export function showGrid(found) {
  listed = found;
  drawPage();
}

export function startGrid() {
  onKeys(grid, {
    ArrowLeft: () => move({ turn: at.turn - 1 }),
    ArrowRight: () => move({ turn: at.turn + 1 }),
    ArrowUp: () => move({ row: at.row - 1 }),
    ArrowDown: () => move({ row: at.row + 1 }),
    PageUp: () => move({ row: at.row - 10 }),
    PageDown: () => move({ row: at.row + 10 }),
    Home: () => move({ turn: 0 }),
    End: () => move({ turn: Infinity }),
    Enter: openStop,
    " ": openStop,
  });
  grid.onclick = ({ target }) => {
    const place = target.closest("td, th")?.place;
    if (!place) return;
    move({ turn: listed[place.row].turn, ...place });
    openStop();
  };
  const used = new Set(conversations.map((c) => c.marks).join(""));
  for (const [mark, [, meaning]] of MARKS) if (used.has(mark)) $("legend").append(make("li", {}, chip(mark), meaning));
  addEventListener("beforeprint", () => drawRows(0, listed.length));
  addEventListener("afterprint", drawPage);
  watch(["page"], drawPage);
}
