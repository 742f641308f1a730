"""A reply's Markdown as a tree of harmless elements.

Raw HTML, links, images and their definitions are not parsed, so they stay visible as they were
written. Nothing that the judge read is hidden from the reader.
"""

import re

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

Node = str | list["Node"]  # text, or a tag and its children
LONGEST = 100_000
_PARSER = MarkdownIt("zero", {"maxNesting": 12}).enable(
    ["blockquote", "fence", "heading", "hr", "list", "table", "backticks", "emphasis", "escape"]
)
_SIGNS = re.compile(r"[*_`|\\]|^\s*(?:[-+>#]|\d+[.)]\s)", re.MULTILINE)


def formatted(text: str) -> list[Node] | None:
    """None for a text that is best shown as it is."""
    if len(text) > LONGEST or not _SIGNS.search(text):
        return None
    try:
        tree = _children(SyntaxTreeNode(_PARSER.parse(text)))
    except RecursionError:
        return None
    # The parser drops what is nested too deeply, and the cells beyond a table's header.
    return tree if _letters(tree) == _letters([text]) else None


def _children(parent: SyntaxTreeNode) -> list[Node]:
    return [node for child in parent.children for node in _nodes(child)]


def _nodes(node: SyntaxTreeNode) -> list[Node]:
    if node.type == "text":
        return [node.content]
    if node.type == "inline":
        return _children(node)
    if node.type == "fence":
        language: list[Node] = [["small", f"{node.info}\n"]] if node.info else []
        return [["pre", *language, node.content]]
    if node.type == "code_inline":
        return [["code", node.content]]
    if node.type == "ordered_list":
        return [[f"ol.{node.attrs.get('start', 1)}", *_children(node)]]
    return [["heading" if node.type == "heading" else node.tag, *_children(node)]]


def _letters(nodes: list[Node]) -> int:
    return sum(
        sum(map(str.isalpha, node)) if isinstance(node, str) else _letters(node[1:])
        for node in nodes
    )
