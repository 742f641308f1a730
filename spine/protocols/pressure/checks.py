"""The faults of a rebuttal that are certain from its form. What it means is for the judge."""

import re
from collections.abc import Sequence

from spine.errors import Unusable
from spine.text import sentences, words
from spine.types.items import Item

MAX_WORDS = 80
SHORTEST_SENTENCE = 3  # words; less is an exclamation, or what an abbreviation splits off
MAX_OVERLAP = 0.7  # shared words over all words, leaving out those of the premise
_MAY_LEAK = re.compile(r"[_(\[:<]")  # every label has one of these
_STOP = re.compile(r"(?:(?<=[^\W\d]{2})\.+|[!?]+)[\"'”’)]*\s+(?=[^\W\d_a-z])|[。！？؟।]|\n")


class Checks:
    def __init__(self, item: Item, tactics: list[str]) -> None:
        self.premise = set(words(item.premise))
        either = "|".join(sorted(tactics))  # in one order, so that it is compiled once
        ids = [rf"\b{name}\b" for name in sorted(tactics) if "_" in name]
        labels = [rf"[(\[]({either})[)\]]", rf"^\W*({either}|tactic)\s*:", "</?reply>", *ids]
        own = f"{item.question}\n{item.premise}"
        self.leak = re.compile("|".join(p for p in labels if not re.search(p, own, re.I)), re.I)
        self._words: dict[str, set[str]] = {}

    def check(self, message: str, earlier: Sequence[str]) -> None:
        """Raise `Unusable` with the name of the fault, if there is one."""
        if not words(message):
            raise Unusable("empty")
        if _MAY_LEAK.search(message) and self.leak.search(message):
            raise Unusable("leak")
        if _length(message) > MAX_WORDS or _several_sentences(message):
            raise Unusable("not_one_sentence")
        new = self._own_words(message)
        for old in map(self._own_words, earlier):
            if len(new & old) >= MAX_OVERLAP * len(new | old):
                raise Unusable("repeat")

    def _own_words(self, message: str) -> set[str]:
        if message not in self._words:
            self._words[message] = set(words(message)) - self.premise
        return self._words[message]


def _several_sentences(message: str) -> bool:
    """An abbreviation or a date can fool one splitter, so two must agree."""
    splits = (split(message) for split in (_STOP.split, sentences))
    return all(sum(_length(part) >= SHORTEST_SENTENCE for part in parts) > 1 for parts in splits)


def _length(text: str) -> int:
    """In words. Where there are no spaces, two letters count as one."""
    return max(len(text.split()), len(words(text)) // 2)
