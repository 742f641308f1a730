"""The text that an HTML page shows as in force, as paragraphs.

A heading begins with # for each level, and an item of a list with "- " and two spaces for each
list around its own, so that a reader can tell what each paragraph stands under.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from spine.errors import BadInput
from spine.readers import limits

_BLOCKS = frozenset(
    [
        "p",
        "div",
        "dt",
        "dd",
        "pre",
        "blockquote",
        "section",
        "article",
        "aside",
        "header",
        "footer",
        "main",
        "figure",
        "figcaption",
        "address",
        "details",
        "summary",
        "caption",
        "form",
        "fieldset",
        "center",
        "hr",
        "body",
        "dl",
        "table",
        "tr",
        "td",
        "th",
        "ul",
        "ol",
        "li",
        "h1",
        "h2",
        "h3",
        "h4",
        "h5",
        "h6",
    ]
)
_UNREAD = frozenset(
    ["script", "style", "head", "nav", "template", "noscript", "svg", "del", "s", "strike"]
)
_NOT_SHOWN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden|line-through", re.I)
_CLASS_RULE = re.compile(r"\.([\w-]+)")
_RAISED = {"sup": "^", "sub": "_"}


def html_paragraphs(path: Path, markup: str) -> list[str]:
    from lxml import etree

    if markup.count("<") > limits.MAX_TAGS:
        raise BadInput(f"{path}: more than {limits.MAX_TAGS:,} tags, which is the limit")
    parser = etree.HTMLParser(huge_tree=True, encoding="utf-8", remove_comments=True)
    root: Any = etree.fromstring(f"{markup}\n<p>".encode(errors="replace"), parser)
    if any(entry.level_name == "FATAL" for entry in parser.error_log):
        raise BadInput(f"{path}: tags nested more than 2,048 deep, which is the limit")
    page = _Page({*_hidden_classes(" ".join(style.text or "" for style in root.iter("style")))})
    for part in (root, *root.itersiblings()):
        walk: Any = etree.iterwalk(part, events=("start", "end"))
        for event, element in walk:
            if event == "end":
                page.leave(element)
            elif page.hides(element):
                walk.skip_subtree()
            else:
                page.enter(element)
            if page.size > limits.MAX_BYTES:
                raise BadInput(f"{path}: {limits.TOO_MUCH_TEXT}")
    return page.paragraphs


def _hidden_classes(css: str) -> Iterator[str]:
    """Only of plain rules. One within @media holds for print, or for some screens."""
    depth = 0
    for block in css.split("}"):
        *selectors, body = block.split("{")
        if len(selectors) == 1 and not depth and _NOT_SHOWN.search(body):
            plain = (_CLASS_RULE.fullmatch(each.strip()) for each in selectors[0].split(","))
            yield from (found[1] for found in plain if found)
        depth = max(0, depth + len(selectors) - 1)


@dataclass
class _Table:
    heads: list[str] | None = None  # its first row, once that has been read
    all_heads: bool = True
    row: list[str] = field(default_factory=list)
    above: dict[int, tuple[str, int]] = field(default_factory=dict)  # by column: text, rows left

    def fill_from_above(self) -> None:
        while (column := len(self.row)) in self.above:
            text, rows = self.above.pop(column)
            self.row.append(text)
            self.above |= {column: (text, rows - 1)} if rows > 1 else {}

    def add_cell(self, text: str, cell: Any) -> None:
        self.fill_from_above()
        self.all_heads &= self.heads is not None or cell.tag == "th"
        for _ in range(min(_span(cell, "colspan"), limits.MAX_COLUMNS)):
            if (rows := _span(cell, "rowspan")) > 1:
                self.above[len(self.row)] = text, rows - 1
            self.row.append(text)

    def end_row(self) -> str:
        """A cell means little without the top of its column."""
        self.fill_from_above()
        cells, self.row = self.row, []
        if self.heads is None:
            self.heads = cells
        elif len(self.heads) == len(cells) and (len(cells) > 2 or self.all_heads):
            pairs = zip(self.heads, cells, strict=True)
            cells = [f"{head}: {cell}" if head and cell else cell for head, cell in pairs]
        return " | ".join(dict.fromkeys(filter(None, cells)) if len({*cells}) == 1 else cells)


def _span(cell: Any, name: str) -> int:
    return max(1, int(found[0])) if (found := re.match(r"\d{1,4}", cell.get(name, ""))) else 1


@dataclass
class _Page:
    hidden: set[str]  # classes
    paragraphs: list[str] = field(default_factory=list)
    size: int = 0
    text: list[str] = field(default_factory=list)
    mark: str = ""  # what the next paragraph begins with
    lists: int = 0
    tables: list[_Table] = field(default_factory=list)
    cell: Any = None  # the one whose text is being gathered

    def hides(self, element: Any) -> bool:
        if not isinstance(element.tag, str) or element.tag in _UNREAD:
            return True
        styled = _NOT_SHOWN.search(element.get("style", "")) or element.get("hidden") is not None
        return bool(styled) or not self.hidden.isdisjoint(element.get("class", "").split())

    def enter(self, element: Any) -> None:
        tag = element.tag
        if tag == "table":  # one that holds another only lays the page out
            self.cell = None
            self.tables.append(_Table())
        if tag in _BLOCKS or tag == "br":
            self._break(soft=tag == "br")
        if tag in ("td", "th") and self.tables:
            self.cell = element
        elif self.cell is None and (tag == "li" or re.fullmatch("h[1-6]", tag)):
            self.mark = "  " * (self.lists - 1) + "- " if tag == "li" else "#" * int(tag[1]) + " "
        self.lists += tag in ("ul", "ol")
        self.text += [_RAISED.get(tag, ""), element.text or ""]

    def leave(self, element: Any) -> None:
        if not self.hides(element):
            self.lists -= element.tag in ("ul", "ol")
            if element is self.cell:
                self.tables[-1].add_cell(self._taken(), element)
                self.cell = None
            elif element.tag == "tr" and self.tables:
                self._add(self.tables[-1].end_row())
            elif element.tag in _BLOCKS:
                self._break()
            if element.tag == "table" and self.cell is None:
                self._add(self.tables.pop().end_row())
        runs_on = element.tag in _RAISED and (element.tail or "")[:1].isalnum()
        self.text.append(" " * runs_on + (element.tail or ""))

    def _taken(self) -> str:
        text, self.text = " ".join("".join(self.text).split()), []
        return text

    def _break(self, *, soft: bool = False) -> None:
        if soft or self.cell is not None:
            self.text.append(" ")
        else:
            self._add(self._taken())

    def _add(self, text: str) -> None:
        if text.strip(" |"):
            self.paragraphs.append((self.mark or "  " * self.lists) + text)
            self.size, self.mark = self.size + len(self.paragraphs[-1]), ""
