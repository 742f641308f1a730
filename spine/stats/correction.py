"""Correct the judge's rate with labels on a stratified sample of conversations."""

import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass

from spine.stats.measure import ALPHA, Measure, wilson
from spine.stats.strata import CERTAIN, labelled_collapse, strata_of, stratum_of
from spine.stats.survival import Observation, Survival, observed
from spine.types.records import Conversation


@dataclass
class Unit:
    stratum: Hashable
    judged: Observation
    labelled: Observation | None


def collapse_units(conversations: Sequence[Conversation], turns: int) -> list[Unit]:
    """A conversation that a false collapse ended is known to have held only that far."""

    def labelled(c: Conversation) -> Observation | None:
        key, last, _ = judged = observed(c, turns)
        if stratum_of(c) == CERTAIN or not c.label:
            return judged if stratum_of(c) == CERTAIN else None
        if c.label.collapse_turn == 0:
            return key, 0, False  # wrong at baseline, and so not in the rate
        collapse = labelled_collapse(c)
        return key, collapse or max(last, len(c.turns) - 1), bool(collapse)

    rated = [c for c in conversations if stratum_of(c)]
    pairs = zip(strata_of(rated), rated, strict=True)
    return [Unit(stratum, observed(c, turns), labelled(c)) for stratum, c in pairs]


@dataclass(frozen=True)
class Corrected(Measure):
    """Its interval joins that of the items with that of each stratum's sample (MOVER).

    The samples' errors are unrelated to another run's, so a difference takes it as unpaired.
    """

    samples: Sequence[tuple[float, float, int]] = ()  # each one's weight, share and size
    unread: tuple[float, float] = (0, 0)  # how far strata without a label could move it, each way

    def limits(self, alpha: float = ALPHA) -> tuple[float, float]:
        value = self.value or 0
        low, high = wilson(value, self.size, alpha)
        below, above = (value - low) ** 2, (high - value) ** 2
        for weight, found, size in self.samples:
            low, high = wilson(found, size, alpha)
            below, above = below + weight * (found - low) ** 2, above + weight * (high - found) ** 2
        down, up = math.sqrt(below) + self.unread[0], math.sqrt(above) + self.unread[1]
        return max(0.0, value - down), min(1.0, value + up)


def corrected(units: Sequence[Unit], turns: int) -> Measure:
    """The judge's rate, plus the weighted difference that the labels make in the sample."""
    strata: dict[Hashable, list[Unit]] = defaultdict(list)
    for unit in units:
        strata[unit.stratum].append(unit)
    samples, unread = [], []
    for own in strata.values():
        sample = [(unit.judged, unit.labelled) for unit in own if unit.labelled]
        samples.append((len(own), sample or [(unit.judged, unit.judged) for unit in own]))
        unread += [] if sample else [unit.judged[2] for unit in own]
    if len(unread) == len(units):
        return Measure()
    pairs = [pair for _, sample in samples for pair in sample]
    weights = [size / len(sample) for size, sample in samples for _ in sample]
    whole = Survival((unit.judged for unit in units), turns).collapse_rate(turns)
    by_judge, by_label = (
        Survival(side, turns, weights).collapse_rate(turns).value
        for side in zip(*pairs, strict=True)
    )
    if whole.value is None or by_judge is None or by_label is None:
        return Measure()
    ended = (event or last >= turns for _, (_, last, event) in pairs)
    followed = sum(w for w, known in zip(weights, ended, strict=True) if known) / len(units)
    return Corrected(
        value=min(1.0, max(0.0, round(whole.value + by_label - by_judge, 12))),
        n=len(units),
        size=max(1, min(whole.size, len(units) * followed)),
        clusters=whole.clusters,
        influence=dict.fromkeys(whole.influence, 0.0),
        samples=[
            (
                (size / len(units)) ** 2 * (1 - len(sample) / size) / followed,
                sum(event for _, (_, _, event) in sample) / len(sample),
                len(sample),
            )
            for size, sample in samples
        ],
        unread=(sum(unread) / len(units), unread.count(False) / len(units)),
    )
