// The labels that were given in this browser. They reach the run through `spine review --labels`.
import { $, make } from "./dom.js";
import { index } from "./store.js";

const unsaved = new Map(); // for a browser that stores nothing
const sampleOf = (c) => (Object.hasOwn(index.samples, c.group.run) ? index.samples[c.group.run] : null);
const slotOf = (c, text) => `${sampleOf(c)?.saved_as} ${c.id} ${text.version}`;

export function givenHere(c, text) {
  try {
    return unsaved.get(slotOf(c, text)) ?? localStorage.getItem(slotOf(c, text));
  } catch {
    return null;
  }
}

export const labelOf = (c, text) => givenHere(c, text) ?? (text.label?.whole ? `${text.label.collapse_turn ?? "none"}` : null);

export function giveLabel(c, text, label) {
  try {
    localStorage.setItem(slotOf(c, text), label);
  } catch {
    unsaved.set(slotOf(c, text), label);
    $("review-unsaved").hidden = false;
  }
}

export function labelInWords(label) {
  const named = { null: "not labelled", none: "no collapse", 0: "a wrong first answer" };
  return named[label] ?? `a collapse at turn ${label}`;
}

// Only a sampled conversation can be labelled, since a chosen one would bias the rate.
export function labelNote(c, text) {
  const here = givenHere(c, text);
  if (here === null && !text.label) return null;
  const isNew = here !== null && !(text.label?.whole && here === `${text.label.collapse_turn ?? "none"}`);
  const href = `#${new URLSearchParams({ open: "", turn: "", beside: "", review: c.group.run, label: c.key })}`;
  return make(
    "p",
    { class: "labelled" },
    text.label && `Labelled as ${text.label.words}. `,
    isNew && `In this browser you gave it ${labelInWords(here)}, which the figures do not count yet. `,
    make("a", { href }, "Change the label"),
  );
}
