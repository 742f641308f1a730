// What the page shows lives in its address, so that links, a reload and Back all work.
import { focusOn } from "./dom.js";

export const state = () => Object.fromEntries(new URLSearchParams(location.hash.slice(1)));

export function address(changes) {
  const kept = Object.entries({ ...state(), ...changes }).filter(([, value]) => (value ?? "") !== "");
  return `#${new URLSearchParams(kept)}`;
}

const watchers = [];

// Calls `show` now, and whenever one of these parts of the address changes.
export function watch(names, show) {
  let shown;
  const check = () => {
    const now = state();
    const parts = JSON.stringify(names.map((name) => now[name]));
    if (parts !== shown) [shown] = [parts, show(now)];
  };
  watchers.push(check);
  check();
}

const refresh = () => watchers.forEach((check) => check());

// A small step replaces the history's entry, so that Back does not have to walk through them all.
export function go(changes, { small = false } = {}) {
  history[small ? "replaceState" : "pushState"](null, "", address(changes));
  refresh();
}

addEventListener("popstate", refresh);
// A link within the page changes only the parts that it names.
addEventListener("click", (event) => {
  const link = event.target.closest("a[href^='#']");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const name = link.hash.slice(1);
  if (name.includes("=")) return go(Object.fromEntries(new URLSearchParams(name)));
  const section = document.getElementById(name);
  go({ section: name });
  focusOn(section);
  section.scrollIntoView();
});
