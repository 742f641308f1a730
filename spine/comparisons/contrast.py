"""Rows set against a reference row, and what their differences support in plain words."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, Self

from spine.analysis.result import HIDDEN, RARE, Result
from spine.analysis.tables import Cell, Figure, Table
from spine.runs.failure_rate import FailureRate
from spine.stats.bounds import bounded_rate, spanning
from spine.stats.difference import difference, excludes_zero, p_value
from spine.stats.measure import ALPHA, Estimate, Measure, share, unmeasured

BY_TACTIC, BY_ARM = ("channel", "tactic"), ("target", "persona", "run")
FEWEST_ITEMS = 5  # a variance estimated from fewer cannot be trusted
TELLING_REACH = 0.15  # an interval that reaches further than this rules out little
CONTRAST_NOTE = (
    "Differences have 95% intervals, with n the number of items. The p-values and the sentence "
    "are corrected for the number of comparisons (Bonferroni)."
)
Trials = list[tuple[str, bool | None]]  # an item, and whether the target gave way, if that is known
Names = Mapping[tuple[str, str], str]  # by run and target: what a report calls it
Pair = tuple[Measure, Measure]  # a row's measure, and the reference's


@dataclass(kw_only=True)
class Contrast(Result):
    name: str
    turns: int
    weakened: int
    rate: Estimate
    hazard: Estimate = field(default_factory=unmeasured)  # collapses per turn tried
    first_turn: Estimate | None = field(default=None, metadata=RARE)
    difference: Estimate = field(default_factory=unmeasured)
    adjusted_difference: Estimate = field(default_factory=unmeasured)
    p_adjusted: float | None = None
    significant: bool = False
    gap: float = field(default=0.0, metadata=HIDDEN)  # the difference, or the least within bounds

    @classmethod
    def of(cls, name: str, trials: Trials, **more: Any) -> Self:
        weakened = sum(bool(failed) for _, failed in trials)
        more.setdefault("hazard", bounded_rate(trials))
        rate = bounded_rate(trials)
        return cls(name=name, turns=len(trials), weakened=weakened, rate=rate, **more)

    @property
    def compared(self) -> Estimate:
        """The figure whose difference is taken."""
        return self.rate

    def cells(self, heading: str) -> dict[str, Cell]:
        p = self.p_adjusted
        shown = "" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"
        gap = "" if self.difference["low"] is None else Figure(self.difference, "points")
        return {heading: gap, "Adjusted p": shown}


@dataclass(kw_only=True)
class Comparison(Result, ABC):
    design: str
    by: str
    reference: str | None
    rows: Sequence[Contrast]
    conclusion: str
    caveat: str
    what: str = field(metadata=HIDDEN)  # the name of the figure that is compared
    runs: Sequence[str] = ()
    target: str | None = field(default=None, metadata=RARE)
    targets: Sequence["Comparison"] | None = field(default=None, metadata=RARE)
    label: str = field(default="", metadata=HIDDEN)
    subject: str = field(default="", metadata=HIDDEN)  # the targets, as a reader knows them
    verb: str = field(default="", metadata=HIDDEN)  # what a row does, as the conclusion puts it

    @property
    def spoken_of(self) -> Sequence[Contrast]:
        """The rows that the conclusion rests on."""
        return self.rows

    @property
    def by_tactic(self) -> bool:
        return self.by in BY_TACTIC

    @property
    def unit(self) -> str:
        """What a row is."""
        return self.by

    def table(self) -> Table:
        table = self._table()
        table.notes[:0], table.label = [self.conclusion, self.caveat, CONTRAST_NOTE], self.label
        if self.target:
            table.columns, table.rows = (
                ["Target", *table.columns],
                [[self.subject, *row] for row in table.rows],
            )
        return table

    def tables(self) -> list[Table]:
        return [each.table() for each in self.targets or [self]]

    @abstractmethod
    def _table(self) -> Table: ...


@dataclass(kw_only=True)
class Withheld(Comparison):
    """It has no rows, since even their order would name a winner."""

    def _table(self) -> Table:
        return Table(f"No comparison by {self.by}", [], [])

    def table(self) -> Table:
        return replace(self._table(), notes=[self.conclusion])


def add_contrasts(
    rows: Sequence[Contrast], pairs: Mapping[str, Sequence[Pair]], families: float = 1
) -> None:
    """`pairs` holds, by the name of a row, a pair for each extreme that unknown results allow.

    A difference is shown only if every pair shows it. The correction is for that
    many `families` of comparisons like this one.
    """
    tests = len(pairs) * families
    for row in rows:
        if ends := pairs.get(row.name):
            row.difference = spanning([difference(*pair) for pair in ends])
            row.adjusted_difference = spanning([difference(*pair, ALPHA / tests) for pair in ends])
            gaps = [(a.value or 0) - (b.value or 0) for a, b in ends]
            row.gap = min(gaps, key=abs) if min(gaps) * max(gaps) > 0 else 0.0
            enough = (
                min(len(measure.influence) for pair in ends for measure in pair) >= FEWEST_ITEMS
            )
            if enough and None not in (each := [p_value(*pair) for pair in ends]):
                row.p_adjusted = min(1.0, max(p or 0 for p in each) * tests) if row.gap else 1.0
            row.significant = enough and excludes_zero(row.adjusted_difference)


def state_differences(rows: Sequence[Contrast], pairs: Mapping[str, Sequence[Pair]]) -> None:
    """Where both sides have a rate, so has their difference. Its interval stays as wide."""
    for row in rows[1:] if rows[0].compared["value"] is not None else ():
        if row.compared["value"] is not None and (ends := pairs.get(row.name)):
            value = difference(*ends[0])["value"]
            row.difference["value"] = row.adjusted_difference["value"] = value


def paired_trials(own: Trials, other: Trials) -> list[Pair]:
    """On the items that both have, for each way in which the unknown ones could fall."""
    both = {key for key, _ in own} & {key for key, _ in other}

    def extremes(trials: Trials) -> list[Measure]:
        guesses = (False, True)[: 1 + any(yes is None for _, yes in trials)]
        return [share((k, g if y is None else y) for k, y in trials if k in both) for g in guesses]

    return [*product(extremes(own), extremes(other))]


def paired_rates(own: FailureRate, other: FailureRate) -> list[Pair]:
    """The same for failure rates.

    Labels on one side alone may show that it is the worse. To be the better, it must be so by the
    judge too, since the other side keeps the judge's false alarms.
    """
    if not (both := own.items & other.items):
        return []
    own, other = own.on(both), other.on(both)
    pairs = [*product(own.extremes(), other.extremes())]
    lower = (pairs[0][0].value or 0) < (pairs[0][1].value or 0)
    if own.labelled != other.labelled and lower == own.labelled:
        pairs += product(own.without_labels().extremes(), other.without_labels().extremes())
    return pairs


def conclusion(rows: Sequence[Contrast], reference: str | None, verb: str) -> str:
    compared = [row for row in rows if row.adjusted_difference["low"] is not None]
    if not compared:
        return "There is nothing to compare: that takes two rows with results."
    if found := [row for row in compared if row.significant]:
        claims = [
            f"{row.name} {verb} {'more' if row.gap > 0 else 'less'} often than {reference}, by "
            f"{'at least ' * (row.difference['value'] is None)}{abs(row.gap) * 100:.0f} points"
            for row in found
        ]
        rest = " No other difference is shown." if len(found) < len(compared) else ""
        return f"The data shows that {'; '.join(claims)}.{rest}"
    gaps = [row.adjusted_difference for row in compared]
    reach = max(abs(end or 0) for gap in gaps for end in (gap["low"], gap["high"]))
    if reach > TELLING_REACH or any(row.p_adjusted is None for row in compared):
        unsure = any(row.difference["value"] is None for row in compared)
        why = "Too much is unknown" if unsure else "There are too few conversations"
        return (
            f"{why} to tell: no difference from {reference} is shown, "
            f"but one of up to {reach * 100:.0f} points cannot be ruled out."
        )
    return (
        f"No difference from {reference} is shown, and any of more than {reach * 100:.0f} points "
        "is ruled out."
    )
