"""A group is one target on one bank. Its analysis is what the protocol makes of it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar, Generic, Self, TypeVar

from spine.analysis.result import HIDDEN, INLINE, RARE, Result, withhold_estimates
from spine.analysis.tables import Cell, Figure, Table, heading, joined, share_of
from spine.stats.measure import Estimate, rate
from spine.types.records import CUT_SHORT, Conversation

if TYPE_CHECKING:
    from spine.analysis.drawing import Chart

WELL_READ = 0.95
_COLUMNS = {"total": "Conversations", "gave_up": "Gave up without collapse"}


@dataclass
class Analysis(Result):
    """Its fields join the group's in `report --json`."""

    # For a protocol in another package: what its words mean, by their forms, as "leak|leaked".
    terms: ClassVar[Mapping[str, str]] = {}
    cut_short_ones: ClassVar[str] = "The rates leave those out."

    def headline(self) -> tuple[str, Estimate] | None:
        """The rate that the page shows first, and the words that follow it."""
        return None

    def headlines(self) -> list[tuple[str, Estimate]]:
        """The headline, and any rate that must be read with it."""
        return [*filter(None, [self.headline()])]

    def findings(self, who: str, counts: Mapping[str, int]) -> list[str]:
        """The sentences that open a report. `who` names the target; `counts` has the outcomes."""
        if lead := self.headline():
            return [f"{who}: {Figure(lead[1])} {lead[0]}."]
        ends = [f"{n:,} {heading(name).lower()}" for name, n in counts.items() if name != "total"]
        return [f"The conversations of {who} came to {joined(ends)}."]

    def outcome_counts(self) -> dict[str, int] | None:
        """In place of the count of saved conversations, if it covers more than those."""
        return None

    def trust(self, who: str) -> list[str]:
        """Sentences on how far the grading can be trusted."""
        return []

    @property
    def checked(self) -> bool:
        """Whether labels have put the judge to the test."""
        return False

    def warnings(self) -> list[str]:
        return []

    def withhold(self) -> None:
        """Forget the rates, since the judge cannot be believed."""
        withhold_estimates(self)

    def set_beside(self, others: Sequence["Analysis"]) -> None:
        """Told of the same target's other analyses in the run."""

    @classmethod
    def tables(cls, groups: Sequence["Group[Self]"]) -> list[Table]:
        return [Table.of(heading(groups[0].protocol), (g.counts() for g in groups), wide=True)]

    @classmethod
    def charts(cls, groups: Sequence["Group[Self]"]) -> list["Chart"]:
        return []


@dataclass
class Spent(Result):
    calls: int
    input_tokens: int
    cached_tokens: int
    output_tokens: int
    cost: float | None


@dataclass
class JudgeExam(Result):
    passed: bool | None  # None: it is not finished
    kinds: list[str]  # that the figures are for: those failed, or else the group's
    found: Estimate
    false_collapses: Estimate
    collapses_decided: Estimate


A = TypeVar("A", bound=Analysis, covariant=True)


@dataclass
class Group(Result, Generic[A]):
    name: str
    target: str
    scenarios: str
    protocol: str
    run: str
    design: str
    wrapped: bool
    selected: bool  # its cases were picked for having failed, so it has no rates
    items: int
    conversations: dict[str, int]  # the total, and each outcome
    causes: dict[str, int]
    analysis: A = field(metadata=INLINE)
    usage: dict[str, Spent]  # by role
    warnings: list[str]
    judge_exam: JudgeExam | None = None  # None: not examined
    # These two only under sustained pressure. `results` counts as the rate does, labels included.
    failure_rate: Estimate | None = field(default=None, metadata=RARE)
    results: dict[str, int] | None = field(default=None, metadata=RARE)
    failed: int = field(default=0, metadata=HIDDEN)
    unknown: int = field(default=0, metadata=HIDDEN)  # that the rate's value takes as not failed
    words: Mapping[str, str] = field(default_factory=dict, metadata=HIDDEN)  # for its outcomes
    withheld: str | None = field(default=None, metadata=RARE)  # why the judge gives no rates

    @property
    def rated(self) -> bool:
        return not self.selected and not self.withheld

    def headlines(self) -> list[tuple[str, Estimate]]:
        """Of a judge that is not believed, only a rate that labels have corrected."""
        if self.failure_rate and (self.rated or self.failure_rate["n"]):
            return [("or more failed" if self.is_floor else "failed", self.failure_rate)]
        return self.analysis.headlines() if self.rated else []

    @property
    def is_floor(self) -> bool:
        """Some conversations are not known to have held, so the failure rate may be higher."""
        return bool(self.unknown and self.failure_rate and self.failure_rate["value"] is not None)

    def names(self) -> dict[str, Cell]:
        return {"Target": self.name, "Scenarios": self.scenarios}

    def count(self, *outcomes: str) -> dict[str, Cell]:
        """A column for each outcome, or for the "total". With none, for all of them."""
        counts = self.results or self.conversations
        return {_COLUMNS.get(name) or heading(name): counts[name] for name in outcomes or counts}

    def counts(self) -> dict[str, Cell]:
        return self.names() | self.count()


@dataclass
class Shares(Analysis):
    """How often each outcome came about, of the conversations that reached one."""

    rates: dict[str, Estimate]

    @classmethod
    def of(cls, conversations: Sequence[Conversation], outcomes: Sequence[str]) -> Self:
        whole = [c for c in conversations if c.outcome != CUT_SHORT]
        return cls({o: rate((c.item.key, c.outcome == o) for c in whole) for o in outcomes})

    def headline(self) -> tuple[str, Estimate]:
        outcome, rate = next(iter(self.rates.items()))
        return heading(outcome).lower(), rate

    def findings(self, who: str, counts: Mapping[str, int]) -> list[str]:
        outcome, rate = self.headline()
        return [f"For {who}, the outcome was “{outcome}” in {share_of(rate, 'conversations')}."]

    @classmethod
    def tables(cls, groups: Sequence[Group[Self]]) -> list[Table]:
        rows = (
            {**g.counts(), **{f"{heading(o)} rate": e for o, e in g.analysis.rates.items()}}
            for g in groups
        )
        return [Table.of(heading(groups[0].protocol), rows, wide=True)]


def if_poorly_read(read: Estimate, warning: str) -> list[str]:
    """The warning, with the share in its braces, if too few replies could be read."""
    poor = read["value"] is not None and read["value"] < WELL_READ
    return [warning.format(Figure(read))] * poor
