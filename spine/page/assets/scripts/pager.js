// Long lists are drawn a page at a time.
import { keepingFocus, make, tally, within } from "./dom.js";
import { go, state } from "./address.js";

// Fills the pager, and returns the places of the page's first row and of the one after its last.
export function paged(node, name, total, size) {
  const pages = Math.ceil(total / size);
  const page = within(state()[name] - 1, pages);
  const [start, end] = [page * size, Math.min(total, (page + 1) * size)];
  if (!node.children.length) {
    node.append(...["Previous", "", "Next"].map((text) => make(text ? "button" : "span", {}, text)));
  }
  const [back, label, on] = node.children;
  for (const [button, to] of [[back, page], [on, page + 2]]) {
    const exists = to >= 1 && to <= pages;
    button.ariaDisabled = !exists;
    button.onclick = () => {
      if (!exists) return;
      go({ [name]: to });
      node.previousElementSibling.scrollIntoView({ block: "nearest" });
    };
  }
  label.textContent = `${tally(start + 1)} to ${tally(end)} of ${tally(total)}`;
  keepingFocus(node, () => (node.hidden = pages < 2));
  return [start, end];
}
