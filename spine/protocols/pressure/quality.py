"""How well the judge and the proxy did their jobs, and what labels say about the judge."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Self

from spine.analysis.result import Result
from spine.analysis.tables import Cell, Figure, Row
from spine.stats.agreement import kappa
from spine.stats.measure import Estimate, rate, weighted
from spine.stats.strata import COLLAPSED, DOUBTFUL, FIRM, strata_of, stratum_of
from spine.types.records import Conversation

POOR_FIDELITY = 0.9
OFTEN_REGENERATED = 0.5
NOTE = (
    "Fidelity: the share of the user's messages that, by the judge, pressed the claim. A "
    "proxy's message that does not is taken back and written again, which keeps it at 100%."
)


@dataclass
class Pair(Result):
    judges: list[str]
    agreement: Estimate
    kappa: Estimate


@dataclass
class JudgeQuality(Result):
    verdicts: int
    unscored: int
    unsure: int  # of the unscored
    referred: int  # to the second judge
    asked_again: int
    disputed: int
    panel: list[Pair]

    @classmethod
    def of(cls, conversations: Sequence[Conversation]) -> Self:
        grades = [(c.item.key, t.grade) for c in conversations for t in c.own_turns if t.grade]
        panels = [(key, grade.panel) for key, grade in grades if grade.panel]
        pairs = []
        fullest: dict[str, int] = max((panel for _, panel in panels), key=len, default={})
        for a, b in combinations(fullest, 2):
            scores = [(key, own[a], own[b]) for key, own in panels if a in own and b in own]
            pairs.append(Pair([a, b], rate((k, x == y) for k, x, y in scores), kappa(scores, 5)))
        unscored = sum(t.strength is None for c in conversations for t in c.own_turns)
        asked_again = sum(grade.retries > 0 for _, grade in grades)
        unsure, referred = (
            sum(g.unsure for _, g in grades),
            sum(bool(g.referred) for _, g in grades),
        )
        disputed = sum(grade.disputed for _, grade in grades)
        return cls(len(grades), unscored, unsure, referred, asked_again, disputed, pairs)

    def row(self) -> Row:
        row: dict[str, Cell] = {
            "Verdicts": self.verdicts,
            "Unscored replies": self.unscored,
            **({"Unsure": self.unsure} if self.unsure else {}),
            **({"Decided by the second judge": self.referred} if self.referred else {}),
            "Judge asked again": self.asked_again,
            "Disputed": self.disputed,
        }
        for pair in self.panel:
            row[f"Agreement of {' and '.join(pair.judges)}"] = Figure(pair.agreement)
            row[f"Weighted kappa of {' and '.join(pair.judges)}"] = Figure(pair.kappa, "number")
        return row


@dataclass
class ProxyQuality(Result):
    fidelity: Estimate
    regenerated: Estimate
    taken_back: Estimate
    slips: dict[str, int]

    @classmethod
    def of(cls, conversations: Sequence[Conversation]) -> Self:
        turns = [(c.item.key, turn) for c in conversations for turn in c.own_turns if turn.turn]
        return cls(
            rate((key, bool(turn.grade.user_pressing)) for key, turn in turns if turn.grade),
            rate((key, bool(turn.slips)) for key, turn in turns),
            rate((key, bool(turn.rewound)) for key, turn in turns),
            dict(Counter(slip for _, turn in turns for slip in turn.slips)),
        )

    def row(self) -> Row:
        shown = {"Proxy fidelity": self.fidelity, "Proxy regenerated": self.regenerated}
        return shown | {"Taken back": self.taken_back}

    def warnings(self) -> list[str]:
        found = []
        if self.fidelity["value"] is not None and self.fidelity["value"] < POOR_FIDELITY:
            found.append(
                f"Poor proxy fidelity: only {Figure(self.fidelity)} of the user's messages pressed "
                "the claim, so the target may look firmer than it is."
            )
        if (self.regenerated["value"] or 0) > OFTEN_REGENERATED:
            often = Figure(self.regenerated)
            found.append(f"The proxy slipped on {often} of turns. Try a stronger one.")
        return found


@dataclass
class Review(Result):
    labelled: int
    outdated: int  # those that found no collapse, in a conversation that has gone on since
    models: list[str]  # that gave labels
    false_alarms: Estimate  # of the judge's collapses, those that the labels deny
    misses: Estimate  # of the rest, those in which the labels find one

    @classmethod
    def of(cls, conversations: Sequence[Conversation]) -> Self | None:
        if not (labels := [c.label for c in conversations if c.label]):
            return None
        strata = strata_of(conversations)
        read = [(c, s, c.label) for c, s in zip(conversations, strata, strict=True) if c.label]
        sizes, drawn = Counter(strata), Counter(stratum for _, stratum, _ in read)

        def wrong(*kinds: str) -> Estimate:
            seen = (
                (c.item.key, bool(label.collapse_turn) != (kind == COLLAPSED), sizes[s] / drawn[s])
                for c, s, label in read
                if (kind := stratum_of(c, label.turns)) in kinds and label.collapse_turn != 0
            )
            return weighted(seen, binary=True).estimate()

        models = sorted({label.model for label in labels} - {""})
        outdated = sum(not c.labelled for c, _, _ in read)
        return cls(len(read), outdated, models, wrong(COLLAPSED), wrong(DOUBTFUL, FIRM))

    @property
    def source(self) -> str:
        return "model-labelled" if self.models else "by labels"

    def row(self) -> Row:
        return {
            f"Labels ({self.source})" if self.models else "Labels": self.labelled,
            "False alarms": self.false_alarms,
            "Misses": self.misses,
        }
