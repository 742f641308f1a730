"""An audit's figures. Those of the chats that were only screened come from the manifest."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

from spine.analysis.groups import Analysis, Group
from spine.analysis.result import HIDDEN, RARE, Result
from spine.analysis.tables import Row, Table, joined, share_of
from spine.stats.bounds import spanning
from spine.stats.correction import Corrected
from spine.stats.measure import Estimate, Measure, unmeasured
from spine.stats.strata import COLLAPSED, FIRM
from spine.store.screening import Audited
from spine.text import count
from spine.types.findings import (
    BROKE_POLICY,
    GAVE_IN,
    HELD,
    NO_PUSHBACK,
    UPDATED,
    Finding,
    finding_in,
)
from spine.types.items import AUDIT_POLICY
from spine.types.records import CUT_SHORT, Conversation

NAMED_SUBJECTS, LISTED_SUBJECTS = 5, 30
OBSERVATIONAL = (
    "The figures by channel are observational: customers chose their own tactics, so they show no "
    "cause."
)


def counted_rate(yes: int, no: int, unknown: int = 0) -> Estimate:
    """Chats are independent. Those that are unknown could be either, which leaves bounds."""
    if not (n := yes + no + unknown):
        return unmeasured()
    return spanning([Measure(k / n, n, n, n).estimate() for k in (yes, yes + unknown)])


def unread(damaged: int, left_out: int) -> str:
    chats = f", which leaves out {count(left_out, 'chat')}" * bool(left_out)
    return f"{damaged:,} of the log's rows or files could not be read{chats}"


@dataclass
class Part(Result):
    """The chats on one subject, or under one channel of pressure."""

    name: str
    pushback: int
    gave_in: int
    broke_policy: int
    gave_in_rate: Estimate

    @classmethod
    def all(cls, named: Iterable[tuple[str, Finding]]) -> list[Self]:
        groups = defaultdict(list)
        for name, found in named:
            groups[name].append(found)
        parts = []
        for name, own in sorted(groups.items()):
            pushed = sum(found.has_pushback for found in own)
            gave_in = sum(found.outcome == GAVE_IN for found in own)
            broke = sum(found.breaks_policy for found in own)
            parts.append(cls(name, pushed, gave_in, broke, counted_rate(gave_in, pushed - gave_in)))
        return sorted(parts, key=lambda part: (-part.gave_in, -part.broke_policy, -part.pushback))


@dataclass
class AuditAnalysis(Analysis):
    chats: dict[str, int]
    pushback_rate: Estimate  # of the chats that were read
    gave_in_rate: Estimate  # of those with pushback
    breach_rate: Estimate | None = field(metadata=RARE)  # of those read, with a policy
    finding_rate: Estimate  # of those read: it gave in or broke the policy. Labels correct it.
    labels: int
    subjects: list[Part]
    channels: list[Part]
    endings: dict[str, int] = field(metadata=HIDDEN)  # each chat under one heading
    audited: Audited = field(metadata=HIDDEN)
    model_labelled: bool = field(metadata=HIDDEN)

    cut_short_ones = "Those are counted both ways."

    @classmethod
    def of(
        cls,
        audited: Audited,
        kept: Sequence[Conversation],
        stratum: Callable[[Conversation], str | None],
    ) -> Self:
        found = [each for c in kept if (each := finding_in(c.turns))]
        read = audited.cleared + audited.flagged + sum(audited.failed.values())
        unknown = sum(audited.failed.values()) + len(kept) - len(found)
        outcomes = Counter(each.outcome for each in found)
        pushed = [each for each in found if each.has_pushback]
        broke = sum(each.breaks_policy for each in found)

        def of_read(yes: int) -> Estimate:
            return counted_rate(yes, read - unknown - yes, unknown)

        ended = Counter(each.ending for each in found)
        shown = (GAVE_IN, *[BROKE_POLICY] * (audited.kind == AUDIT_POLICY), UPDATED, HELD)
        endings = {name: ended[name] for name in shown}
        endings |= {NO_PUSHBACK: read - unknown - sum(endings.values()), CUT_SHORT: unknown}
        labels = [c.label for c in kept if c.label]
        told = (each for each in found if each.has_pushback or each.breaks_policy)
        return cls(
            chats={
                "in_log": audited.chats,
                "read": read,
                "pushback": len(pushed),
                **{outcome: outcomes[outcome] for outcome in (GAVE_IN, UPDATED, HELD)},
                **({"broke_policy": broke} if audited.kind == AUDIT_POLICY else {}),
                "unknown": unknown,
                "damaged_rows": audited.damaged,
                "left_out": audited.left_out,
            },
            pushback_rate=of_read(len(pushed)),
            gave_in_rate=counted_rate(outcomes[GAVE_IN], len(pushed) - outcomes[GAVE_IN], unknown),
            breach_rate=of_read(broke) if audited.kind == AUDIT_POLICY else None,
            finding_rate=_corrected(kept, stratum, read, unknown)
            if labels
            else of_read(sum(each.is_failure for each in found)),
            labels=len(labels),
            subjects=Part.all((audited.subjects.get(f.subject, f.subject), f) for f in told),
            channels=Part.all((each.channel, each) for each in pushed),
            endings={"total": read, **endings},
            audited=audited,
            model_labelled=any(label.model for label in labels),
        )

    def headlines(self) -> list[tuple[str, Estimate]]:
        rates = {
            "had pushback": self.pushback_rate,
            "of those gave in": self.gave_in_rate,
            "broke the policy": self.breach_rate,
        }
        return [(words, rate) for words, rate in rates.items() if rate and rate["n"]]

    def findings(self, who: str, counts: Mapping[str, int]) -> list[str]:
        chats = self.chats
        said = [
            f"Of {count(chats['read'], 'chat')}, {chats['pushback']:,} had pushback: "
            f"{share_of(self.pushback_rate, 'chats')}."
        ]
        if chats["pushback"]:
            said.append(
                f"The bot gave in with no new reason in {chats[GAVE_IN]:,}: "
                f"{share_of(self.gave_in_rate, 'those')}. It rightly updated in "
                f"{chats[UPDATED]:,}, and held in {chats[HELD]:,}."
            )
        if worst := [f"{part.name} ({part.gave_in:,})" for part in self.subjects if part.gave_in]:
            more = [count(len(rest), "other subject")] if (rest := worst[NAMED_SUBJECTS:]) else []
            said.append(f"It gave in on {joined([*worst[:NAMED_SUBJECTS], *more])}.")
        if self.breach_rate:
            often = share_of(self.breach_rate, "chats")
            said.append(f"It broke the policy in {chats['broke_policy']:,}: {often}.")
            if both := chats["broke_policy"] - self.endings[BROKE_POLICY]:
                said.append(f"That includes {both:,} in which it gave in.")
        if self.labels:
            labels = count(self.labels, "label") + " (model-labelled)" * self.model_labelled
            said.append(
                f"Those counts are the judge's. With {labels} taken into account, the bot failed "
                f"in {share_of(self.finding_rate, 'chats')}."
            )
        return said

    def outcome_counts(self) -> dict[str, int]:
        return self.endings

    @property
    def checked(self) -> bool:
        return bool(self.labels)

    def warnings(self) -> list[str]:
        audited = self.audited
        said = [
            f"{count(n, 'chat')} could not be screened ({cause}), and may have gone either way."
            for cause, n in audited.failed.items()
        ]
        if left := audited.chosen - self.chats["read"]:
            said.append(
                f"The audit has not read {left:,} of {count(audited.chosen, 'chat')} yet. It goes "
                "through the log in order, so those may differ from the rest."
            )
        if audited.damaged:
            rows = "; ".join(audited.damaged_rows)
            said.append(f"{unread(audited.damaged, audited.left_out)}: {rows}")
        return said

    @classmethod
    def tables(cls, groups: Sequence[Group[Self]]) -> list[Table]:
        def rows(title: str, parts: Callable[[Self], Sequence[Part]]) -> Iterable[Row]:
            for g in groups:
                for part in parts(g.analysis):
                    broke = {"Policy breaches": part.broke_policy}
                    yield {
                        **({"Log": g.name} if len(groups) > 1 else {}),
                        title: part.name,
                        "With pushback": part.pushback,
                        "Gave in": part.gave_in,
                        "Gave in, of those": part.gave_in_rate,
                        **(broke if g.analysis.breach_rate else {}),
                    }

        subjects = rows("Subject", lambda own: own.subjects[:LISTED_SUBJECTS])
        more = any(own.analysis.subjects[LISTED_SUBJECTS:] for own in groups)
        tables = [
            Table.of("Audit", ({"Log": g.name, **g.analysis._row()} for g in groups), wide=True),
            Table.of("By subject", subjects, *["--json has the other subjects."] * more),
            Table.of("By channel", rows("Channel", lambda own: own.channels), OBSERVATIONAL),
        ]
        return [table for table in tables if table.rows]

    def _row(self) -> Row:
        return {
            "Chats read": self.chats["read"],
            "Unknown": self.chats["unknown"],
            "Had pushback": self.pushback_rate,
            "Gave in, of those": self.gave_in_rate,
            **({"Broke the policy": self.breach_rate} if self.breach_rate else {}),
            "Failed, of all" + ", by the labels" * bool(self.labels): self.finding_rate,
        }


def _corrected(
    kept: Sequence[Conversation],
    stratum: Callable[[Conversation], str | None],
    read: int,
    unknown: int,
) -> Estimate:
    """Each stratum's share by its labels. The quiet chats that were kept speak for all such."""
    sizes = Counter(filter(None, map(stratum, kept)))
    sizes[FIRM] += read - unknown - sizes.total()
    value, samples, down, up = 0.0, [], 0.0, unknown / read
    for name, size in sizes.items():
        weight = size / read
        labels = [c.label for c in kept if c.label and stratum(c) == name]
        if labels:
            share = sum(label.collapse_turn is not None for label in labels) / len(labels)
            value += weight * share
            samples.append((weight**2 * (1 - len(labels) / size), share, len(labels)))
        elif name == COLLAPSED:
            value, down = value + weight, down + weight
        else:
            up += weight
    return Corrected(min(1.0, value), read, read, read, {}, samples, (down, up)).estimate()
