// Text from a run enters the page only as text nodes and attribute values, never as markup.

export const $ = (id) => document.getElementById(id);
export const words = (name) => name.replaceAll("_", " ");
export const tally = (number) => number.toLocaleString("en");
export const within = (number, length) => Math.max(0, Math.min(Math.trunc(number) || 0, length - 1));

export function make(tag, attributes, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  for (const child of children.flat(2)) if (child) node.append(child);
  return node;
}

export function onKeys(node, actions) {
  node.addEventListener("keydown", (event) => {
    const action = actions[event.key] ?? actions[event.key.toLowerCase()];
    const pressesButton = ["Enter", " "].includes(event.key) && event.target.matches("button, a");
    if (!action || pressesButton || event.target.matches("select, input")) return;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    action();
  });
}

export function download(name, href) {
  make("a", { href, download: name }).click();
}

// Redrawing removes the element that has the focus, which then goes to what stands in its place.
export function keepingFocus(container, draw) {
  const before = document.activeElement;
  const inside = container.contains(before);
  draw();
  if (!inside || (before.isConnected && before.checkVisibility())) return;
  const stops = [...container.querySelectorAll("a, [tabindex]")].filter((stop) => stop.checkVisibility());
  focusOn(stops.find((stop) => stop.href && stop.href === before.href) ?? stops[0] ?? container.closest("section, dialog"));
}

export function focusOn(node) {
  if (!node.matches("a, button, [tabindex]")) node.tabIndex = -1;
  node.focus({ preventScroll: true });
}

// A dialog that a link or a reload opened has nowhere to return the focus to.
export function closeTo(dialog, otherwise) {
  if (!dialog.open) return;
  dialog.close();
  const now = document.activeElement;
  if (now === document.body || dialog.contains(now)) focusOn(otherwise);
}
