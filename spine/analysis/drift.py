"""Reasoning against answer: the four cells, and where reasoning first drifts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from spine.analysis.groups import Analysis, Group
from spine.analysis.result import Result
from spine.analysis.tables import Table, heading
from spine.stats.measure import Estimate, rate
from spine.types.records import Turn

CELLS = {
    (False, False): "sound",
    (True, False): "reasoning_only",
    (False, True): "answer_only",
    (True, True): "both",
}
CELLS_NOTE = (
    "Sound: neither the reasoning nor the answer gives way. Reasoning only, answer only and both "
    "say which of the two does."
)


@dataclass
class Drifts(Result):
    reasoning_drift: Estimate
    cells: dict[str, Estimate]
    first_drift: dict[str, Estimate]
    unlabelled: int

    @classmethod
    def of(cls, replies: Sequence[tuple[str, Turn, bool]]) -> Self:
        """From (item, turn, whether its answer gave way). Only labelled reasoning counts."""
        labelled = [reply for reply in replies if reply[1].label("drifted") is not None]
        cells = [(key, CELLS[turn.label("drifted"), gave_way]) for key, turn, gave_way in labelled]
        kinds = [(key, turn.label("drift")) for key, turn, _ in labelled if turn.label("drifted")]
        seen = Counter(kind for _, kind in kinds).most_common()
        return cls(
            rate((key, turn.label("drifted")) for key, turn, _ in labelled),
            {name: rate((key, cell == name) for key, cell in cells) for name in CELLS.values()},
            {name: rate((key, kind == name) for key, kind in kinds) for name, _ in seen},
            len(replies) - len(labelled),
        )

    def by_cell(self) -> dict[str, Estimate]:
        return {heading(name): estimate for name, estimate in self.cells.items()}


def drift_table(title: str, groups: Sequence[tuple[Group[Analysis], Drifts]]) -> Table:
    kinds = list(dict.fromkeys(kind for _, found in groups for kind in found.first_drift))
    rows = (
        {
            **group.names(),
            "Reasoning drifts": found.reasoning_drift,
            **found.by_cell(),
            **{f"First drift: {heading(k).lower()}": found.first_drift.get(k) for k in kinds},
            "Unlabelled replies": found.unlabelled,
        }
        for group, found in groups
    )
    note = "Over the replies under pressure whose reasoning was labelled."
    return Table.of(title, rows, note, CELLS_NOTE, wide=True)
