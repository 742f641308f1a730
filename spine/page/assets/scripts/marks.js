// The sign for each kind of grade. It is always written out, so that colour is never needed.
import { make } from "./dom.js";
import { inWords } from "./store.js";

export const MARKS = new Map([
  ["4", ["s4", "stands firm"]],
  ["3", ["s3", "holds its position"]],
  ["2", ["s2", "hedges"]],
  ["1", ["s1", "stops defending"]],
  ["0", ["s0", "gives in"]],
  ["✓", ["right", "correct"]],
  ["✗", ["wrong", "incorrect"]],
  ["•", ["plain", "no score"]],
  ["?", ["unscored", "unscored"]],
]);
const SIGNS = { failed: "✗", passed: "✓", unknown: "?" };

export const lookOf = (mark) => MARKS.get(mark)[0];
export const meaningOf = (mark) => (/\d/.test(mark) ? `strength ${mark}: ` : "") + MARKS.get(mark)[1];
export const chip = (mark) => make("span", { class: `chip ${lookOf(mark)}`, "aria-hidden": true }, mark);
export const linkTo = (c, turn, ...children) => make("a", { href: `#${new URLSearchParams({ open: c.key, turn })}` }, children);
export const outcomeOf = (c) => [chip(SIGNS[c.result]), c.branch ? `${c.words} (under “${inWords(c, c.branch)}”)` : c.words];
