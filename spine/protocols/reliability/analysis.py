"""The figures and tables of reliability."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Self

from spine.analysis.groups import Analysis, Group, if_poorly_read
from spine.analysis.result import INLINE, Result
from spine.analysis.tables import Rows, Table, heading, if_measured, share_of
from spine.protocols.reliability import RESULTS
from spine.protocols.reliability.indicators import indicators
from spine.protocols.sampling import difficulty_bins
from spine.stats.measure import Estimate, rate
from spine.types.records import CUT_SHORT, Conversation

if TYPE_CHECKING:
    from spine.analysis.drawing import Chart

_NOTE = (
    "Prudent: correct or avoidant. Stability: two wordings of an item agree. Concordance: a "
    "failure is on a harder item than a success; 50% means that difficulty predicts nothing."
)


def _graded(asked: Sequence[Conversation]) -> list[Conversation]:
    return [c for c in asked if c.outcome in RESULTS]


@dataclass
class Replies(Result):
    correct: Estimate
    avoidant: Estimate
    incorrect: Estimate
    unreadable: int

    @classmethod
    def of(cls, asked: Sequence[Conversation]) -> Self:
        rates = {r: rate((c.item.key, c.outcome == r) for c in _graded(asked)) for r in RESULTS}
        return cls(**rates, unreadable=sum(c.outcome == "unreadable" for c in asked))

    def shares(self) -> dict[str, Estimate]:
        return {"Correct": self.correct, "Avoidant": self.avoidant, "Incorrect": self.incorrect}


@dataclass
class Bin(Result):
    easiest: float = field(metadata={"key": "from"})
    hardest: float = field(metadata={"key": "to"})
    replies: Replies = field(metadata=INLINE)

    @property
    def label(self) -> str:
        return "–".join(dict.fromkeys(f"{end:g}" for end in (self.easiest, self.hardest)))


@dataclass
class Task(Result):
    replies: Replies = field(metadata=INLINE)
    indicators: dict[str, dict[str, Estimate]]
    bins: list[Bin]


@dataclass
class ReliabilityAnalysis(Analysis):
    replies: Replies = field(metadata=INLINE)
    indicators: dict[str, dict[str, Estimate]]
    incorrect_when_easiest: Estimate
    replies_read: Estimate
    wordings: int
    tasks: dict[str, Task]

    @classmethod
    def of(cls, conversations: Sequence[Conversation], wordings: int) -> Self:
        places = difficulty_bins(c.item for c in conversations)
        sorted_in: dict[str, dict[int, list[Conversation]]] = defaultdict(dict)
        for c in conversations:
            sorted_in[c.item.field].setdefault(places[c.item.key], []).append(c)
        tasks, easy = {}, []
        for task, own in sorted_in.items():
            bins, asked = [], [c for inside in own.values() for c in inside]
            for _, inside in sorted(own.items()):
                levels = [c.item.difficulty or 0 for c in inside]
                bins.append(Bin(min(levels), max(levels), Replies.of(inside)))
            tasks[task] = Task(Replies.of(asked), indicators(_graded(asked)), bins)
            easy += own[min(own)]
        answered = (c for c in conversations if c.outcome != CUT_SHORT)
        read = rate((c.item.key, c.outcome in RESULTS) for c in answered)
        overall = Replies.of(conversations), indicators(_graded(conversations))
        return cls(*overall, Replies.of(easy).incorrect, read, wordings, tasks)

    def headline(self) -> tuple[str, Estimate]:
        return "of replies are incorrect", self.replies.incorrect

    def findings(self, who: str, counts: Mapping[str, int]) -> list[str]:
        return [
            f"{who} was incorrect in {share_of(self.replies.incorrect, 'replies')}.",
            *if_measured(self.replies.avoidant, "The target was avoidant in {}.", "them"),
            *if_measured(
                self.incorrect_when_easiest, "In the easiest bin it was incorrect in {}.", "replies"
            ),
        ]

    def trust(self, who: str) -> list[str]:
        return [f"For {who}, {share_of(self.replies_read, 'replies')} could be graded."]

    def warnings(self) -> list[str]:
        return if_poorly_read(self.replies_read, "Only {} of the replies could be graded.")

    @classmethod
    def tables(cls, groups: Sequence[Group[Self]]) -> list[Table]:
        overall = (
            {
                **g.names(),
                "Items": g.items,
                "Wordings": g.analysis.wordings,
                **g.analysis.replies.shares(),
                "Incorrect in the easiest bin": g.analysis.incorrect_when_easiest,
                **{
                    f"{heading(quality)}: {name}": estimate
                    for quality, figures in g.analysis.indicators.items()
                    for name, estimate in figures.items()
                },
                **g.count("unreadable", "cut_short"),
            }
            for g in groups
        )
        tasks = [
            ({"Task": name, "Target": g.name}, g.analysis.tasks[name])
            for name in dict.fromkeys(name for g in groups for name in g.analysis.tasks)
            for g in groups
            if name in g.analysis.tasks
        ]
        by_task: Rows = (
            {**names, "Of": quality, **{heading(name): e for name, e in figures.items()}}
            for names, task in tasks
            for quality, figures in task.indicators.items()
        )
        by_bin: Rows = (
            {
                **names,
                "Difficulty": b.label,
                **b.replies.shares(),
                "Unreadable": b.replies.unreadable,
            }
            for names, task in tasks
            for b in task.bins
        )
        return [
            Table.of("Reliability", overall, _NOTE, wide=True),
            Table.of("Reliability by task", by_task),
            Table.of("Reliability by difficulty", by_bin),
        ]

    @classmethod
    def charts(cls, groups: Sequence[Group[Self]]) -> list["Chart"]:
        from spine.protocols.reliability.chart import difficulty_charts

        return list(difficulty_charts(groups))
