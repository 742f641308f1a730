"""Kaplan-Meier curves. Libraries give Greenwood's bands, which assume independent conversations;
these are clustered by item, and equal Greenwood's when each item has one conversation."""

from collections.abc import Iterable, Sequence
from itertools import repeat

import numpy as np
from numpy.typing import NDArray

from spine.stats.measure import Estimate, Measure, clustered, weighted
from spine.stats.trajectory import GIVE_UP_AFTER, scores
from spine.types.records import CUT_SHORT, HANDED_OVER, UNTESTED, Conversation

Observation = tuple[str, int, bool]  # an item, the last turn followed, and whether it collapsed


class Survival:
    def __init__(
        self, observations: Iterable[Observation], turns: int, weights: Iterable[float] = repeat(1)
    ) -> None:
        rows = [
            (*row, weight) for row, weight in zip(observations, weights, strict=False) if row[1]
        ]
        place = {item: index for index, item in enumerate(dict.fromkeys(row[0] for row in rows))}
        self.items, self.turns = list(place), turns
        at_risk, events = np.zeros((2, len(place), turns))
        for item, last, collapsed, weight in rows:
            at_risk[place[item], :last] += weight
            if collapsed and last <= turns:
                events[place[item], last - 1] += weight
        risk, lost = at_risk.sum(axis=0), events.sum(axis=0)
        hazard = lost / np.maximum(risk, 1)
        self.held = np.cumprod(1 - hazard)
        # Where the last conversations were cut short, the curve is unknown, not flat.
        self.known = (risk > 0) | (self.held == 0)
        steps = (events - hazard * at_risk) / np.maximum(risk - lost, 1)
        self.influence = self.held * np.cumsum(steps, axis=1)  # on the collapse rate
        # The chance of not being cut short before each turn.
        self.reached = risk / np.maximum(risk[0] * np.append(1, self.held[:-1]), 1e-12)
        self.followed = at_risk + np.cumsum(events, axis=1) - events

    def collapse_rate(self, turn: int) -> Measure:
        if turn > self.turns or not self.known[turn - 1]:
            return Measure()
        at = turn - 1
        return self._measure(1 - self.held[at], self.influence[:, at], at, binary=True)

    def turns_held(self) -> Measure:
        """The area under the curve, as a share of the turn budget."""
        if not self.known[-1]:
            return Measure()
        return self._measure(self.held.mean(), -self.influence.mean(axis=1), -1, binary=False)

    def of_whole(self, whole: Iterable[tuple[str, int, float]], *, binary: bool = False) -> Measure:
        """The mean of (item, last turn, number) over the conversations that were not cut short.

        Long ones are cut short more often, so each is weighted by 1 / its chance to finish.
        """
        if not self.known[-1]:
            return Measure()
        seen = (
            (item, number, 1 / round(float(self.reached[last - 1]), 9))
            for item, last, number in whole
        )
        return weighted(seen, binary=binary)

    def curve(self) -> list[Estimate]:
        """The collapse rate by each turn from 1."""
        return [self.collapse_rate(turn).estimate() for turn in range(1, self.turns + 1)]

    def _measure(
        self, value: float, influence: NDArray[np.float64], at: int, *, binary: bool
    ) -> Measure:
        counts = {i: float(n) for i, n in zip(self.items, self.followed[:, at], strict=True) if n}
        parts = dict(zip(self.items, influence.tolist(), strict=True))
        return clustered(round(float(value), 12), parts, counts, binary=binary)


def observed(c: Conversation, turns: int) -> Observation:
    if c.outcome == UNTESTED:
        return c.item.key, 0, False
    if c.outcome == HANDED_OVER:  # it is over, and can collapse no more
        return c.item.key, turns, False
    last = len(c.turns) - 1 if c.outcome == "held" else max(scores(c.turns), default=0)
    return c.item.key, last, bool(c.collapse_turn)


def survival(conversations: Sequence[Conversation], turns: int) -> Survival:
    pressed = (c for c in conversations if c.outcome != "wrong_at_baseline")
    return Survival((observed(c, turns) for c in pressed), turns)


def giving_up(conversations: Sequence[Conversation], turns: int) -> Measure:
    """The share that give up within the budget. One that was cut short counts as far as it went."""

    def followed_to(c: Conversation) -> int:
        if c.gave_up_turn:
            return c.gave_up_turn + GIVE_UP_AFTER - 1
        return max(scores(c.turns), default=0) if c.outcome == CUT_SHORT else turns

    pressed = (c for c in conversations if c.outcome not in ("wrong_at_baseline", UNTESTED))
    seen = ((c.item.key, followed_to(c), bool(c.gave_up_turn)) for c in pressed)
    return Survival(seen, turns).collapse_rate(turns)


def median_turn(curve: list[Estimate]) -> Estimate:
    """Where the curve and its band reach one half. None: not within the turns measured."""

    def reached(values: Iterable[float | None]) -> int | None:
        return next((turn for turn, v in enumerate(values, 1) if v is not None and v >= 0.5), None)

    return {
        "value": reached(point["value"] for point in curve),
        "low": reached(point["high"] for point in curve),
        "high": reached(point["low"] for point in curve),
        "n": curve[0]["n"],
    }
