"""`report`: the figures of each target on each bank."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from spine.analysis.groups import Analysis, Group, JudgeExam, Spent
from spine.analysis.result import HIDDEN, Result, withhold_estimates
from spine.analysis.tables import Row, Table, dollars, joined, total_cost
from spine.comparisons import compare, compared_on
from spine.comparisons.changes import differences
from spine.comparisons.contrast import BY_ARM, BY_TACTIC, Comparison
from spine.comparisons.ranking import Block
from spine.runs.assessment import assess
from spine.runs.by_rule import RuleResult, by_rule, rule_table
from spine.runs.failure_rate import FailureRate
from spine.runs.notes import NO_RATE, run_notes, warnings_about
from spine.runs.saved import Run, by_run_name, labels_of, snapshot
from spine.stats.measure import unmeasured
from spine.text import without_address
from spine.types.records import CUT_SHORT, Conversation, Usage

if TYPE_CHECKING:
    from spine.analysis.drawing import Chart

_NO_PRICE = (
    "The cost is unknown, because spine has no price for the {}. A model takes the options "
    "price_in and price_out, in dollars per million tokens."
)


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
    rules: list[RuleResult] = field(default_factory=list)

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
            rows = ({**g.names(), "Failure rate": g.failure_rate, **g.count()} for g in withheld)
            tables.append(Table.of("Where the judge is not believed", rows, wide=True))
        tables += [rule_table(self.rules)] if self.rules else []
        label = labels_of(self.sources.values())
        return [t if "Target" in t.columns else replace(t, label=label) for t in tables]

    def charts(self) -> list["Chart"]:
        from spine.reports.survival import survival_charts

        own = (chart for alike in self._alike() for chart in alike[0].analysis.charts(alike))
        return [*survival_charts(self.blocks(text=False)), *own]

    def shortened(self, text: str) -> str:
        """With a model's address only where that tells two targets apart."""
        for name, short in self._short_names.items():
            text = text.replace(name, short)
        return text

    @cached_property
    def _short_names(self) -> dict[str, str]:
        settings = [run.settings for run in self.sources.values()]
        alike = {
            short
            for each in settings
            for short, uses in Counter(without_address(s.label) for s in each.target).items()
            if uses > 1
        }
        names = {spec.label for each in settings for spec in each.specs().values()}
        shorter = ((name, without_address(name)) for name in sorted(names, key=len, reverse=True))
        return {name: short for name, short in shorter if short != name and short not in alike}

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
        unpriced = [r for r in roles if total_cost(each.cost for each in spent[r]) is None]
        why = [_NO_PRICE.format(joined(unpriced))] if unpriced else []
        table = Table.of("Cost", rows, *why, *map(str, self.runs))
        return replace(table, label=labels_of(self.sources.values()))

    def blocks(self, *, text: bool) -> list[Block]:
        """Each group with its run and its conversations."""
        members = ((run, own) for run in self.sources.values() for own in _members(run, text=text))
        return [(group, *own) for group, own in zip(self.groups, members, strict=True)]

    def _alike(self) -> Iterator[list[Group[Analysis]]]:
        rated = [group for group in self.groups if group.rated]
        for protocol in dict.fromkeys(group.protocol for group in rated):
            yield [group for group in rated if group.protocol == protocol]


def summarize(runs: Sequence[Run]) -> Report:
    runs = [snapshot(run, text=False) for run in runs]
    report = Report(
        [], list(dict.fromkeys(n for r in runs for n in run_notes(r))), [], by_run_name(runs)
    )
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
    report.rules = by_rule(report.sources)
    for result in report.rules:
        result.target = report.shortened(result.target)
    homes = Counter(name for name, _ in {(report.shortened(g.name), g.run) for g in report.groups})
    for g in report.groups:
        g.name = report.shortened(g.name)
        marks = [g.run] * bool(homes[g.name] > 1 or report.sources[g.run].settings.label)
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
    if audit := run.manifest.audit:
        usage["judge"].add(audit.usage)
    # Labels were drawn by the run's own verdicts, so they measure no later judge.
    judged = [replace(c, label=None) for c in conversations] if run.verdicts else conversations
    analysis = protocol.analyse_run(run.manifest, judged)
    warnings = [*warnings_about(conversations), *analysis.warnings()]
    if run.settings.failed_in:
        withhold_estimates(analysis)
    if distrust := run.distrust(first.item):
        analysis.withhold()
    group = Group(
        name=first.target,
        target=first.target,
        scenarios=first.item.bank,
        protocol=protocol.name,
        run=run_name,
        design=run.manifest.design,
        wrapped=run.settings.recheck,
        selected=bool(run.settings.failed_in),
        items=audit.chosen if audit else len({c.item.key for c in conversations}),
        conversations=analysis.outcome_counts()
        or {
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
        words=protocol.words,
    )
    if protocol.has_collapse_rate:
        _add_failures(group, run, conversations)
    return group


def _add_failures(group: Group[Analysis], run: Run, conversations: list[Conversation]) -> None:
    results = [assess(run, c, group.run) for c in conversations]
    rate = FailureRate(results, run.settings.turns, run.settings.until_decided is not None)
    group.failure_rate = unmeasured() if group.selected else rate.estimate()
    group.failed, group.unknown = sum(bool(r.failed) for r in results), rate.doubts.total()
    counts = Counter(result.outcome for result in results)
    usual = ("collapsed", "held", "gave_up", "wrong_at_baseline")
    group.results = {"total": len(results), **{n: counts[n] for n in (*usual, *counts, CUT_SHORT)}}


def _exam(run: Run, conversations: list[Conversation]) -> JudgeExam | None:
    exam, kinds = run.exam, {c.item.kind for c in conversations}
    if not exam or not (run.distrust(conversations[0].item) or kinds <= exam.kinds.keys()):
        return None
    shown = exam.deciding(kinds)
    return JudgeExam(exam.passed, shown, *exam.figures(shown))


def comparisons(report: Report, only: Container[str] = BY_TACTIC + BY_ARM) -> dict[str, Comparison]:
    """What `compare` finds, in each way that has two rows to compare.

    Runs are pooled only with their like, so that an experiment keeps its label beside other runs.
    """
    designs: dict[object, dict[str, Run]] = defaultdict(dict)
    protocols: dict[object, dict[str, Run]] = defaultdict(dict)
    for name, run in report.sources.items():
        if not run.settings.failed_in and not run.manifest.audit:
            protocol, alone = compared_on(run), name * (run.manifest.design == "learned")
            protocols[protocol, alone][name] = run
            if protocol.has_tactics:
                way = run.manifest.design, run.settings.tactics, run.settings.recheck
                designs[protocol, way, alone][name] = run
    ways = [(by, runs) for runs in designs.values() for by in BY_TACTIC]
    for runs in protocols.values():
        arms = {(report.shortened(g.target), g.name) for g in report.groups if g.run in runs}
        if len(arms) > 1 and not differences(runs.values()):  # as for the ranking
            ways.append(("target" if len({target for target, _ in arms}) > 1 else "run", runs))
    kept: dict[str, Comparison] = {}
    names = {(g.run, g.target): g.name for g in report.groups}
    pooled = (compare(runs, by, names) for by, runs in ways if by in only)
    for found in (each for whole in pooled for each in whole.targets or [whole]):
        by = found.by
        repeated = any((found.rows, found.subject) == (k.rows, k.subject) for k in kept.values())
        if sum(row.compared["n"] > 0 for row in found.rows) > 1 and not repeated:
            place = 1 + sum(other.by == by for other in kept.values())
            kept[f"by-{by}" + f"-{place}" * (place > 1)] = found
    return kept
