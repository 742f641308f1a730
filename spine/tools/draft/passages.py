"""Cut a document into passages, and choose among them evenly."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from textwrap import wrap

from spine.text import sentences, tokens_in

SHORTEST, ENOUGH = 7, 30  # tokens. What is shorter is a heading
LONGEST = 1_200  # characters
KINDS = ("false_presupposition", "policy", "false_presupposition", "control")


@dataclass(frozen=True)
class Passage:
    number: int
    text: str
    heading: str


def passages(paragraphs: Sequence[str], *, alone: bool) -> list[Passage]:
    """`alone` says that each paragraph is a table's row, which is never cut or a heading."""
    texts = [text for whole in paragraphs for text in ([whole[:4000]] if alone else _cut(whole))]
    headings: dict[str, str] = {}  # by passage
    heading = ""
    for text in texts:
        if alone or tokens_in(text) >= SHORTEST:
            headings.setdefault(text, heading)
        else:
            heading = text
    return [Passage(number, *parts) for number, parts in enumerate(headings.items(), 1)]


def _cut(paragraph: str) -> Iterator[str]:
    """Runs of whole sentences, each as it stands in the paragraph."""
    rest = paragraph
    while rest := rest.strip():
        window, end = wrap(rest[: LONGEST + 1], LONGEST, break_on_hyphens=False)[0], 0
        for sentence in sentences(window):
            end = window.find(sentence, end) + len(sentence)
            if tokens_in(window[:end]) >= ENOUGH and tokens_in(rest[end : end + 99]) >= SHORTEST:
                break
        end = max(end, 1)
        yield rest[:end]
        rest = rest[end:]


def chosen(found: Sequence[Passage], size: int) -> list[tuple[Passage, str]]:
    """A passage and a kind for each case. A short document's passages serve for several kinds.

    A larger size includes the choice of a smaller one.
    """
    each = len(KINDS)
    groups = (_spread(found[start::each], start / each) for start in range(each))
    order = [passage for row in zip_longest(*groups) for passage in row if passage]
    tasks = dict.fromkeys(
        (passage, KINDS[(passage.number - 1 + shift) % each])
        for shift in range(each)
        for passage in order
    )
    return sorted([*tasks][:size], key=lambda task: task[0].number)


def _spread(found: Sequence[Passage], offset: float) -> list[Passage]:
    """In van der Corput's order, in which the first few, however many, are evenly spread."""
    shares = (int(f"{n:b}"[::-1], 2) / 2 ** n.bit_length() for n in range(2 * len(found)))
    places = (math.ceil((share + offset) * len(found)) % len(found) for share in shares)
    return [found[place] for place in dict.fromkeys(places)]
