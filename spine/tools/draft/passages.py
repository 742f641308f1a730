"""A document as numbered passages, each with those that it stands under, and as sections."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from textwrap import wrap
from typing import TypeVar

T = TypeVar("T")
LONGEST, SECTION = 1_200, 8_000  # characters
_MARK = re.compile(r"(#+) |( *)(?:[-*•] |\d+[.)] |\(?[a-z]\) )")


@dataclass(frozen=True)
class Passage:
    number: int
    text: str
    parents: tuple[int, ...]  # its headings, and the items and the sentence that lead into it


Section = Sequence[Passage]


def passages(paragraphs: Sequence[str]) -> list[Passage]:
    found: list[Passage] = []
    above: list[tuple[int, int]] = []  # the depth and the number of each
    for paragraph in paragraphs:
        depth = _depth(paragraph)
        above = [(own, number) for own, number in above if own < depth]
        parents = tuple(number for _, number in above)
        for text in wrap(paragraph, LONGEST, break_on_hyphens=False):
            found.append(Passage(len(found) + 1, text, parents))
        if depth or paragraph.rstrip().endswith((":", "：")):
            above.append((depth, len(found)))
    return found


def _depth(paragraph: str) -> int:
    """Below 0 for a heading, 0 for plain text, and above 0 in a list."""
    if mark := _MARK.match(paragraph):
        return len(mark[1]) - 10 if mark[1] else len(mark[2]) + 1
    return len(paragraph) - len(paragraph.lstrip(" "))


def sections(found: Sequence[Passage]) -> Iterator[Section]:
    """Each begins with what its first passage stands under."""
    section, size = list[Passage](), 0
    for passage in found:
        room = SECTION * (
            1 if _depth(passage.text) < 0 else 1.5
        )  # it would rather end at a heading
        if size + len(passage.text) > room:
            yield section
            section, size = [found[number - 1] for number in passage.parents], 0
        section.append(passage)
        size += len(passage.text)
    yield section


def quoted(section: Section, numbers: Sequence[int]) -> list[Passage]:
    """Those passages, with their headings and the whole of each nested list that they are in."""
    cited = [p for p in section if p.number in numbers]
    leading = {p.number for p in cited if _depth(p.text) >= 0}
    wanted = {number for p in cited for number in (p.number, *p.parents)}
    leading |= {p.number for p in section if p.number in wanted and _depth(p.text) > 0}
    return [p for p in section if p.number in wanted or not leading.isdisjoint(p.parents)]


def spread(found: Sequence[T]) -> list[T]:
    """In van der Corput's order, in which the first few, however many, are evenly spread."""
    shares = (int(f"{n:b}"[::-1], 2) / 2 ** n.bit_length() for n in range(2 * len(found)))
    return [found[place] for place in dict.fromkeys(int(share * len(found)) for share in shares)]
