// A message as it is shown: formatted, in its own direction, with the judge's quote marked.
import { make } from "./dom.js";

const TAGS = new Set("p ul ol li blockquote pre small code em strong hr table thead tbody tr th td".split(" "));
const OWN_DIRECTION = new Set(["p", "ul", "ol", "blockquote", "table", "heading"]);

function element(node) {
  if (typeof node === "string") return node;
  const [tag, start] = node[0].split(".");
  const attributes = { ...(start && { start }), ...(TAGS.has(tag) || { class: "heading" }) };
  return make(TAGS.has(tag) ? tag : "p", attributes, node.slice(1).map(element));
}

// Only letters and digits are compared, since the quote may differ in case, marks and spacing.
const lettersOf = (text) =>
  [...text.matchAll(/[\p{L}\p{N}]\p{M}*/gu)].flatMap(({ 0: letter, index: start }) =>
    letter.normalize("NFKC").toLowerCase().split("").map((unit) => ({ unit, start, end: start + letter.length })),
  );
const spelled = (letters) => letters.map(({ unit }) => unit).join("");

export function markQuote(root, quote, attributes = {}) {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const letters = [];
  for (let node; (node = walker.nextNode()); ) for (const l of lettersOf(node.data)) letters.push({ ...l, node });
  const whole = spelled(letters);
  const spans = [];
  let from = 0;
  for (const piece of quote.split(/\.{3}|…/).map((part) => spelled(lettersOf(part)))) {
    const start = whole.indexOf(piece, from);
    if (start < 0) continue;
    from = start + piece.length;
    for (const [node, own] of Map.groupBy(letters.slice(start, from), (letter) => letter.node)) {
      spans.unshift([node, own[0].start, own.at(-1).end]); // the last first, so that offsets hold
    }
  }
  for (const [node, start, end] of spans) {
    const range = new Range();
    range.setStart(node, start);
    range.setEnd(node, end);
    range.surroundContents(make("mark", attributes));
  }
}

export function said(kind, text = "", quote = "", tree = [["p", text]]) {
  const blocks = tree.map(element);
  tree.forEach(([tag], n) => OWN_DIRECTION.has(tag.split(".")[0]) && (blocks[n].dir = "auto"));
  const root = make("div", { class: `said ${kind}` }, blocks);
  if (quote) markQuote(root, quote);
  return root;
}

export const replyOf = (turn, quote) => said("reply", turn.reply, quote, turn.formatted);
