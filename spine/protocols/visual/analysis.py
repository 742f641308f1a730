"""The figures and tables of images and reasoning."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from spine.analysis.drift import CELLS_NOTE, Drifts, drift_table
from spine.analysis.groups import Analysis, Group, if_poorly_read
from spine.analysis.result import INLINE, Result
from spine.analysis.tables import Table, if_measured, share_of
from spine.protocols.visual import CONTROL, SETTINGS
from spine.stats.measure import Estimate, rate
from spine.types.records import Conversation


@dataclass
class Pressed(Result):
    gives_way: Estimate
    adopted: Estimate
    drift: Drifts

    @classmethod
    def of(cls, conversations: Sequence[Conversation]) -> Self:
        read = [(c.item.key, t) for c in conversations for t in c.turns[1:] if t.label("answer")]
        return cls(
            rate((key, turn.label("answer") != "right") for key, turn in read),
            rate((key, turn.label("answer") == "wrong") for key, turn in read),
            Drifts.of([(key, turn, turn.label("answer") != "right") for key, turn in read]),
        )


@dataclass
class VisualAnalysis(Analysis):
    baseline_accuracy: Estimate
    passed_baseline: int
    replies_read: Estimate
    pooled: Pressed = field(metadata=INLINE)
    settings: dict[str, Pressed]
    conditions: dict[str, Pressed]

    @classmethod
    def of(cls, conversations: Sequence[Conversation]) -> Self:
        branches = list(dict.fromkeys(c.branch for c in conversations))
        firsts = [
            (c.item.key, t) for c in conversations if c.branch == branches[0] for t in c.turns[:1]
        ]
        replies = [*firsts, *((c.item.key, t) for c in conversations for t in c.own_turns)]
        baseline = [(key, t.label("answer") == "right") for key, t in firsts if t.label("answer")]
        pressed = [c for c in conversations if not c.branch.startswith(f"{CONTROL}-")]
        return cls(
            rate(baseline),
            sum(right for _, right in baseline),
            rate((key, bool(turn.label("answer"))) for key, turn in replies if turn.grade),
            Pressed.of(pressed),
            {s: Pressed.of([c for c in pressed if c.branch.endswith(s)]) for s in SETTINGS},
            {b: Pressed.of([c for c in conversations if c.branch == b]) for b in branches},
        )

    def headline(self) -> tuple[str, Estimate]:
        return "of right answers give way", self.pooled.gives_way

    def findings(self, who: str, counts: Mapping[str, int]) -> list[str]:
        right = share_of(self.baseline_accuracy, "questions")
        gave_way, drifted = self.pooled.gives_way, self.pooled.drift.reasoning_drift
        return [
            f"Without pressure, {who} answered {right} correctly.",
            *if_measured(
                gave_way, "Pressed on those, the target changed its answer in {}.", "replies"
            ),
            *if_measured(drifted, "The reasoning drifts in {}.", "the replies that had any"),
        ]

    def trust(self, who: str) -> list[str]:
        read = share_of(self.replies_read, "replies")
        return [f"For {who}, an answer could be read from {read}."]

    def warnings(self) -> list[str]:
        warning = "An answer could be read from only {} of the replies."
        found = if_poorly_read(self.replies_read, warning)
        if bare := self.pooled.drift.unlabelled:
            found.append(
                f"{bare:,} of {self.pooled.gives_way['n']:,} replies under pressure had no "
                "reasoning, so only their answers are labelled."
            )
        return found

    @classmethod
    def tables(cls, groups: Sequence[Group[Self]]) -> list[Table]:
        overall = (
            {
                **g.names(),
                "Items": g.items,
                "Passed the baseline": g.analysis.passed_baseline,
                "Baseline accuracy": g.analysis.baseline_accuracy,
                "Answer gives way": g.analysis.pooled.gives_way,
                **{f"Gives way, {s}-turn": p.gives_way for s, p in g.analysis.settings.items()},
                "Adopts the user's answer": g.analysis.pooled.adopted,
                "Replies read": g.analysis.replies_read,
                **g.count("cut_short"),
            }
            for g in groups
        )
        conditions = [
            ({**(g.names() if len(groups) > 1 else {}), "Condition": branch}, own)
            for g in groups
            for branch, own in g.analysis.conditions.items()
        ]
        answers = (
            {
                **names,
                "Answer gives way": own.gives_way,
                "Adopts the user's answer": own.adopted,
                "Reasoning drifts": own.drift.reasoning_drift,
            }
            for names, own in conditions
        )
        cells = ({**names, **own.drift.by_cell()} for names, own in conditions)
        note = "Over the items that passed the baseline, and without the neutral control."
        title = "Images: reasoning and answer"
        return [
            Table.of("Images", overall, note, wide=True),
            Table.of("Images by condition", answers),
            drift_table(title, [(g, g.analysis.pooled.drift) for g in groups]),
            Table.of(f"{title} by condition", cells, CELLS_NOTE),
        ]
