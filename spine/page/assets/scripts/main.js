import { $, download } from "./dom.js";
import { state } from "./address.js";
import { startFitting } from "./fit.js";
import { startReader } from "./reader.js";
import { startFilters } from "./filters.js";
import { showGrid, startGrid } from "./grid.js";
import { showCases, startCases } from "./cases.js";
import { showMoments } from "./moments.js";
import { startReview } from "./review.js";

for (const button of document.querySelectorAll(".save")) {
  const href = button.dataset.url || button.closest("figure").querySelector("img").src;
  button.onclick = () => download(`${button.dataset.name}.svg`, href);
}
// A term's meaning opens beside it. Without scripts, it opens in the middle of the window.
for (const term of document.querySelectorAll(".term")) {
  term.onclick = () => {
    const { left, bottom, top } = term.getBoundingClientRect();
    const x = `${Math.max(8, Math.min(left, innerWidth - 336))}px`;
    const below = bottom < innerHeight - 160;
    const inset = below ? `${bottom + 6}px auto auto ${x}` : `auto auto ${innerHeight - top + 6}px ${x}`;
    Object.assign(term.popoverTargetElement.style, { inset, margin: 0 });
  };
}
addEventListener("scroll", () => document.querySelector(":popover-open")?.hidePopover());
addEventListener("beforeprint", () => document.querySelectorAll("main details").forEach((part) => (part.open = true)));

startFitting();
startGrid();
startCases();
startFilters((found) => {
  showGrid(found);
  showCases(found);
});
startReader();
startReview();
await showMoments();
if (state().section) $(state().section)?.scrollIntoView();
document.body.dataset.ready = true;
