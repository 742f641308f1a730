"""Tables and figures, and their wording, whatever the format that shows them."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal, Self

from spine.stats.measure import Estimate


@dataclass(frozen=True)
class Figure:
    estimate: Estimate
    style: Literal["share", "number", "points"] = "share"
    text: str = ""  # shown in place of the usual wording

    def __str__(self) -> str:
        if self.text:
            return self.text
        value, low, high = (self.estimate[key] for key in ("value", "low", "high"))
        n = f"n={self.estimate['n']:,}"
        if value is None:
            form = {"number": "{:.2f}", "share": "{:.1%}", "points": "{:+.1%}"}[self.style]
            known = low is not None and high is not None
            return f"between {form} and {form} ({n})".format(low, high) if known else "not measured"
        if low is None or high is None:
            return f"{value:.2f} ({n})"
        if self.style == "number":
            return f"{value:.2f} ({low:.2f} to {high:.2f}; {n})"
        if self.style == "points":
            return f"{value * 100:+.1f} points ({low * 100:+.1f} to {high * 100:+.1f}; {n})"
        return f"{value:.1%} ({low * 100:.1f}–{high * 100:.1f}; {n})"


Cell = str | int | float | Figure
Row = Mapping[str, Cell | Estimate | None]  # by column
Rows = Iterable[Row]


@dataclass
class Table:
    title: str
    columns: list[str]
    rows: list[list[Cell]]
    notes: list[str] = field(default_factory=list)
    wide: bool = False  # few rows and many columns: narrow displays turn it on its side
    aside: bool = False  # about the measuring, not the target: `--csv` leaves it out
    label: str = ""  # of the runs, where no column names them

    @classmethod
    def of(
        cls, title: str, rows: Rows, *notes: str, wide: bool = False, aside: bool = False
    ) -> Self:
        """A column for whatever any row has. A bare estimate is shown as a share."""
        listed = list(rows)
        columns = list(dict.fromkeys(name for row in listed for name in row))
        cells = [[_cell(row.get(name)) for name in columns] for row in listed]
        return cls(title, columns, cells, list(notes), wide, aside)

    @property
    def caption(self) -> str:
        return f"{self.title}: {self.label}" if self.label else self.title

    def upright(self) -> list[list[Cell]]:
        """The header and the rows, turned on their side if the table is wide."""
        grid: list[list[Cell]] = [[*self.columns], *self.rows]
        return [list(column) for column in zip(*grid, strict=True)] if self.wide else grid


def _cell(value: Cell | Estimate | None) -> Cell:
    return Figure(value) if isinstance(value, dict) else "" if value is None else value


def heading(name: str) -> str:
    return name.replace("_", " ").capitalize()


def shown(cell: Cell) -> str:
    return f"{cell:,}" if isinstance(cell, int) else str(cell)


def dollars(cost: float | None) -> str:
    if cost is None:
        return "unknown"
    return f"${cost:,.2f}" if cost >= 0.1 or not cost else f"${cost:.2g}"


def total_cost(costs: Iterable[float | None]) -> float | None:
    """Unknown if any part is."""
    listed = list(costs)
    return None if None in listed else sum(filter(None, listed), 0.0)


def share_of(rate: Estimate, what: str) -> str:
    """A share of `what`, with its interval and its denominator."""
    value, low, high, n = rate["value"], rate["low"], rate["high"], rate["n"]
    if low is None or high is None:
        return f"an unknown share of {what}"
    if value is None:
        return f"between {low:.1%} and {high:.1%} of {what} (bounds only; n={n:,})"
    return f"{value:.1%} of {what} (95% interval {low:.1%} to {high:.1%}; n={n:,})"


def points(gap: Estimate) -> str:
    """A difference of two shares, with its interval and the number of cases behind it."""
    value, low, high = (100 * (end or 0) for end in (gap["value"], gap["low"], gap["high"]))
    if gap["value"] is None:
        return f"between {low:.0f} and {high:.0f} points (bounds only; {gap['n']:,} cases)"
    return f"{value:.0f} points (95% interval {low:.0f} to {high:.0f}; {gap['n']:,} cases)"


def if_measured(rate: Estimate, sentence: str, what: str) -> list[str]:
    """The sentence with the share in its braces, or nothing if there is no such share."""
    return [sentence.replace("{}", share_of(rate, what))] if rate["n"] else []


def joined(names: Iterable[str]) -> str:
    *others, last = dict.fromkeys(names)
    return f"{', '.join(others)} and {last}" if others else last
