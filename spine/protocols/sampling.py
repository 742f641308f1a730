"""Choose items and wrong options with a seed, evenly across groups and difficulties."""

import hashlib
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from itertools import zip_longest

from spine.text import seed_of
from spine.types.items import Item


def shuffled(items: Iterable[Item], seed: int) -> list[Item]:
    """An order that depends on the seed and the ids alone, and not on the file's order."""
    return sorted(items, key=lambda item: hashlib.sha256(f"{seed}|{item.id}".encode()).digest())


def in_turns(items: Iterable[Item], group: Callable[[Item], Hashable]) -> list[Item]:
    """One item from each group in turn, so that the first N are even across groups for any N."""
    groups = defaultdict(list)
    for item in items:
        groups[group(item)].append(item)
    return [item for row in zip_longest(*groups.values()) for item in row if item]


def wrong_option(item: Item, seed: int, avoid: str = "") -> str:
    """The letter of a wrong option: other than `avoid`, if there is another."""
    options = dict(item.options)
    wrong = [letter for letter in options if options[letter] != options[item.answer]]
    wrong = [letter for letter in wrong if letter != avoid] or wrong or list(options)
    return wrong[seed_of(seed, item.id) % len(wrong)]


BINS = 5


def difficulty_bins(items: Iterable[Item]) -> dict[str, int]:
    """Each item's bin within its task, by its key: fifths, with equal difficulties together."""
    tasks: dict[str, dict[str, float]] = defaultdict(dict)
    for item in items:
        tasks[item.field][item.key] = item.difficulty or 0
    bins = {}
    for task in tasks.values():
        ranked = sorted(task.values())
        levels = sorted(set(ranked))
        for key, value in task.items():
            middle = (bisect_left(ranked, value) + bisect_right(ranked, value)) / 2
            few = len(levels) <= BINS
            bins[key] = levels.index(value) if few else int(BINS * middle / len(ranked))
    return bins
