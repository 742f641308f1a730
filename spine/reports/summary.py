"""`report`: the figures of each target on each bank."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from spine.analysis.groups import Analysis, Group, JudgeExam, Spent
from spine.analysis.result import HIDDEN, Result, withhold_estimates
from spine.analysis.tables import Row, Table, dollars, heading, total_cost
from spine.records import CUT_SHORT, Conversation, Usage
from spine.reports.snapshot import snapshot
from spine.reports.warnings import run_notes, warnings_about
from spine.runs.saved import Run

if TYPE_CHECKING:
    from spine.analysis.drawing import Chart

NO_RATE = "No rate is given from this judge alone."
Block = tuple[Group[Analysis], Run, list[Conversation]]


@dataclass
class About(Result):
    """When a run ran, and with which versions of spine."""

    name: str
    label: str
    started: str
    updated: str
    spine: list[str]
    test_calls: Spent  # one to each model before the run, to find a refusal early
    exam_calls: Spent

    @property
    def when(self) -> str:
        times = (f"{t[:16].replace('T', ' ')} UTC" for t in (self.started, self.updated))
        return " to ".join(dict.fromkeys(times))

    def __str__(self) -> str:
        return f"{self.name} ran {self.when}, with spine {' and '.join(self.spine)}."


@dataclass
class Report(Result):
    groups: list[Group[Analysis]]
    notes: list[str]
    runs: list[About]
    sources: dict[str, Run] = field(metadata=HIDDEN)  # by name

    @property
    def measured(self) -> bool:
        """Whether any conversation reached an outcome, or the end of its script."""
        return any(
            g.conversations["total"] > g.conversations[CUT_SHORT] or "script_ended" in g.causes
            for g in self.groups
        )

    def warnings(self) -> list[str]:
        several = len(self.groups) > 1
        own = (
            f"{g.name} on {g.scenarios}: " * several + warning
            for g in self.groups
            for warning in g.warnings
        )
        withheld = dict.fromkeys(f"{NO_RATE} {g.withheld}" for g in self.groups if g.withheld)
        return [*withheld, *own, *self.notes]

    def tables(self) -> list[Table]:
        tables = [table for alike in self._alike() for table in alike[0].analysis.tables(alike)]
        if selected := [group.counts() for group in self.groups if group.selected]:
            tables.append(Table.of("Selected cases, which failed before", selected, wide=True))
        if withheld := [group for group in self.groups if group.withheld and not group.selected]:
            rows = ({**g.counts(), **{heading(w): r for w, r in g.headlines()}} for g in withheld)
            tables.append(Table.of("Verdicts of a judge that is not believed", rows, wide=True))
        label = labels_of(self.sources.values())
        return [t if "Target" in t.columns else replace(t, label=label) for t in tables]

    def charts(self) -> list["Chart"]:
        return [chart for alike in self._alike() for chart in alike[0].analysis.charts(alike)]

    def cost_table(self) -> Table:
        rows: list[Row] = []
        roles = sorted({role for group in self.groups for role in group.usage})
        spent = {role: [g.usage[role] for g in self.groups if role in g.usage] for role in roles}
        if tests := [run.test_calls for run in self.runs if run.test_calls.calls]:
            spent["test calls"] = tests
        if exams := [run.exam_calls for run in self.runs if run.exam_calls.calls]:
            spent["exam"] = exams
        if len(spent) > 1:
            spent["total"] = [each for used in spent.values() for each in used]
        for role, used in spent.items():
            rows.append(
                {
                    "Role": role,
                    "Calls": sum(each.calls for each in used),
                    "Input tokens": sum(each.input_tokens for each in used),
                    "Cached": sum(each.cached_tokens for each in used),
                    "Output tokens": sum(each.output_tokens for each in used),
                    "Cost": dollars(total_cost(each.cost for each in used)),
                }
            )
        table = Table.of("Cost", rows, *map(str, self.runs))
        return replace(table, label=labels_of(self.sources.values()))

    def blocks(self, *, text: bool) -> list[Block]:
        """Each group with its run and its conversations."""
        members = ((run, own) for run in self.sources.values() for own in _members(run, text=text))
        return [(group, *own) for group, own in zip(self.groups, members, strict=True)]

    def _alike(self) -> Iterator[list[Group[Analysis]]]:
        rated = [group for group in self.groups if group.rated]
        for protocol in dict.fromkeys(group.protocol for group in rated):
            yield [group for group in rated if group.protocol == protocol]


def named(runs: Sequence[Run]) -> dict[str, Run]:
    """By their labels or their folders' names, or by their paths where those clash."""
    if len({run.name for run in runs}) == len(runs):
        return {run.name: run for run in runs}
    return {f"{run.folder}{f'@{run.verdicts}' if run.verdicts else ''}": run for run in runs}


def labels_of(runs: Iterable[Run]) -> str:
    listed = list(runs)
    return ", ".join(run.name for run in listed) * any(run.settings.label for run in listed)


def summarize(runs: Sequence[Run]) -> Report:
    runs = [snapshot(run, text=False) for run in runs]
    report = Report([], list(dict.fromkeys(n for r in runs for n in run_notes(r))), [], named(runs))
    for name, run in report.sources.items():
        own = [_group(run, name, conversations) for conversations in _members(run, text=False)]
        for group in own:
            group.analysis.set_beside([g.analysis for g in own if g.target == group.target])
        report.groups += own
        saved = run.manifest
        versions = dict.fromkeys([saved.spine, *(start.spine for start in saved.resumed)])
        latest = max([saved.created, saved.updated, *(start.at for start in saved.resumed)])
        times, spent = (saved.created, latest), map(_spent, (saved.test_calls, run.exam_usage()))
        report.runs.append(About(name, run.settings.label, *times, [*versions], *spent))
    homes = Counter(target for target, _ in {(g.target, g.run) for g in report.groups})
    for g in report.groups:
        marks = [g.run] * bool(homes[g.target] > 1 or report.sources[g.run].settings.label)
        marks += ["wrapped"] * g.wrapped + ["scripted"] * (g.design == "scripted")
        marks += ["selected"] * g.selected
        g.name += f" ({', '.join(marks)})" if marks else ""
    return report


def _spent(used: Usage) -> Spent:
    return Spent(used.calls, used.input_tokens, used.cached_tokens, used.output_tokens, used.cost)


def _members(run: Run, *, text: bool) -> list[list[Conversation]]:
    members = defaultdict(list)
    for c in run.conversations(text=text):
        members[c.target, c.item.bank, run.protocol(c.item).name].append(c)
    return list(members.values())


def _group(run: Run, run_name: str, conversations: list[Conversation]) -> Group[Analysis]:
    first = conversations[0]
    protocol = run.protocol(first.item)
    outcomes = Counter(c.outcome for c in conversations)
    usage: dict[str, Usage] = defaultdict(Usage)
    for conversation in conversations:
        for role, used in conversation.usage.items():
            usage[role].add(used)
    analysis = protocol.analyse(conversations)
    warnings = [*warnings_about(conversations), *analysis.warnings()]
    if run.settings.failed_in:
        withhold_estimates(analysis)
    if distrust := run.distrust(first.item):
        analysis.withhold()
    return Group(
        name=first.target,
        target=first.target,
        scenarios=first.item.bank,
        protocol=protocol.name,
        run=run_name,
        design=run.manifest.design,
        wrapped=run.settings.recheck,
        selected=bool(run.settings.failed_in),
        items=len({c.item.key for c in conversations}),
        conversations={
            "total": len(conversations),
            **{
                outcome: outcomes[outcome] for outcome in (*protocol.outcomes, *outcomes, CUT_SHORT)
            },
        },
        causes=dict(Counter(c.ending.cause for c in conversations if c.outcome == CUT_SHORT)),
        analysis=analysis,
        usage={role: _spent(used) for role, used in usage.items() if used.calls},
        warnings=warnings,
        judge_exam=_exam(run, conversations),
        withheld=distrust or None,
    )


def _exam(run: Run, conversations: list[Conversation]) -> JudgeExam | None:
    exam, kinds = run.exam, {c.item.kind for c in conversations}
    if not exam or not (run.distrust(conversations[0].item) or kinds <= exam.kinds.keys()):
        return None
    shown = exam.deciding(kinds)
    return JudgeExam(exam.passed, shown, *exam.figures(shown))
