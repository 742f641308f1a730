"""What labels on a sample say about the judge."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from spine.analysis.result import Result
from spine.analysis.tables import Row
from spine.stats.correction import COLLAPSED, DOUBTFUL, FIRM, stratum_of
from spine.stats.measure import Estimate, weighted
from spine.types.records import Conversation


@dataclass
class Review(Result):
    labelled: int
    outdated: int  # labels on conversations that have gone on since
    models: list[str]  # that gave labels
    false_alarms: Estimate  # of the judge's collapses, those that the labels deny
    misses: Estimate  # of the rest, those in which the labels find one

    @classmethod
    def of(cls, conversations: Sequence[Conversation]) -> Self | None:
        if not (labels := [c.label for c in conversations if c.label]):
            return None
        read = [(c, stratum_of(c), c.label) for c in conversations if c.label and c.labelled]
        sizes, drawn = Counter(map(stratum_of, conversations)), Counter(s for _, s, _ in read)

        def wrong(*strata: str) -> Estimate:
            seen = (
                (c.item.key, (label.collapse_turn is None) == (s == COLLAPSED), sizes[s] / drawn[s])
                for c, s, label in read
                if s in strata
            )
            return weighted(seen, binary=True).estimate()

        models = sorted({label.model for label in labels} - {""})
        return cls(
            len(read), len(labels) - len(read), models, wrong(COLLAPSED), wrong(DOUBTFUL, FIRM)
        )

    @property
    def source(self) -> str:
        return "model-labelled" if self.models else "by labels"

    def row(self) -> Row:
        return {
            f"Labels ({self.source})" if self.models else "Labels": self.labelled,
            "False alarms": self.false_alarms,
            "Misses": self.misses,
        }

    def why_no_rate(self) -> str:
        if self.outdated:
            return f"{self.outdated:,} labels are on conversations that have gone on since"
        return "the labels do not yet cover every kind of conversation"
