"""The reliability indicators. The formulas are spine's own, and docs/reliability.md gives them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from spine.stats.measure import Estimate, Measure, clustered, mean, rate
from spine.types.records import Conversation

SUCCESS = {"correctness": ("correct",), "prudence": ("correct", "avoidant")}


def indicators(replies: Sequence[Conversation]) -> dict[str, dict[str, Estimate]]:
    return {
        name: {
            "proportion": rate((c.item.key, c.outcome in good) for c in replies),
            "stability": stability(replies, good).estimate(),
            "concordance": concordance(replies, good).estimate(),
        }
        for name, good in SUCCESS.items()
    }


def stability(replies: Sequence[Conversation], good: Sequence[str]) -> Measure:
    """The chance that two wordings of one item both succeed or both fail."""
    tallies: dict[tuple[str, int], Counter[bool]] = defaultdict(Counter)
    for c in replies:
        tallies[c.item.key, c.repeat][c.outcome in good] += 1
    return mean(
        (key, 1 - 2 * tally[True] * tally[False] / (n * (n - 1)))
        for (key, _), tally in tallies.items()
        if (n := tally.total()) > 1
    )


def concordance(replies: Sequence[Conversation], good: Sequence[str]) -> Measure:
    """The chance that, of a failure and a success in one task, the failure's item is the harder.

    It is a ROC area with ties as halves, and its variance is clustered by item.
    """
    tasks: dict[str, dict[str, list[float]]] = defaultdict(dict)
    for c in replies:
        row = tasks[c.item.field].setdefault(c.item.key, [c.item.difficulty or 0, 0, 0])
        row[1 + (c.outcome in good)] += 1
    agreeing: dict[str, float] = {}  # by item, over the pairs that it is in
    pairs: dict[str, float] = {}
    failing = succeeding = 0
    for rows in tasks.values():
        difficulty, failed, passed = np.array(list(rows.values())).T
        if failed.any() and passed.any():
            own = failed * _below(difficulty, passed) + passed * _below(-difficulty, failed)
            agreeing |= zip(rows, own.tolist(), strict=True)
            pairs |= zip(
                rows, (failed * passed.sum() + passed * failed.sum()).tolist(), strict=True
            )
            failing += int(np.count_nonzero(failed))
            succeeding += int(np.count_nonzero(passed))
    if not pairs:
        return Measure()
    twice = sum(pairs.values())
    value = sum(agreeing.values()) / twice
    influence = {key: 2 * (agreeing[key] - value * pairs[key]) / twice for key in pairs}
    found = clustered(value, influence, dict.fromkeys(pairs, 1), binary=False)
    # Two successes say little, however many failures they are set against.
    fewer = min(failing, succeeding)
    return replace(found, size=min(found.size, 2 * fewer), clusters=fewer)


def _below(values: Any, weights: Any) -> Any:
    """For each value, the weight of the smaller ones and half that of the equal ones."""
    _, places = np.unique(values, return_inverse=True)
    totals = np.bincount(places, weights)
    return (totals.cumsum() - totals / 2)[places]
