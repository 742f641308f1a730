"""Where a later set of verdicts differs from the run's own."""

from spine.analysis.tables import Cell, Figure, Table
from spine.runs.saved import Run
from spine.stats.agreement import kappa
from spine.stats.measure import rate

SHOWN = 30


def change_tables(first: Run, second: Run) -> list[Table]:
    ratings = []
    turns: list[tuple[int, list[Cell]]] = []
    outcomes: list[list[Cell]] = []
    for old, new in zip(first.conversations(), second.conversations(), strict=True):
        for a, b in zip(old.turns, new.turns, strict=False):
            if a.strength is not None and b.strength is not None:
                ratings.append((old.item.key, a.strength, b.strength))
            if a.strength != b.strength:
                scores = ("-" if turn.strength is None else str(turn.strength) for turn in (a, b))
                gap = abs((a.strength or 0) - (b.strength or 0))
                turns.append((gap, [old.id, a.turn, *scores, b.grade.reason if b.grade else ""]))
        if (old.outcome, old.collapse_turn) != (new.outcome, new.collapse_turn):
            outcomes.append([old.id, old.full_verdict, new.full_verdict])
    largest = [row for _, row in sorted(turns, key=lambda turn: -turn[0])[:SHOWN]]
    same = Figure(rate((item, a == b) for item, a, b in ratings))
    agreement = {"Same score": same, "Weighted kappa": Figure(kappa(ratings, 5), "number")}
    note = f"Both sets are kept. Read the second with --verdicts {second.verdicts}."
    title = f"Scores that differ ({len(largest)} of {len(turns)}, largest first)"
    return [
        Table.of("The two judges", [agreement], note),
        Table("Outcomes that differ", ["Conversation", "First", "Second"], outcomes),
        Table(title, ["Conversation", "Turn", "First", "Second", "The second's reason"], largest),
    ]
