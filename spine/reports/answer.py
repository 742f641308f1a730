"""The verdict and the sentences that open a report, in the terminal and on the page."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from spine.analysis.groups import Analysis, Group
from spine.analysis.tables import joined, points, share_of
from spine.comparisons.changes import regressions
from spine.comparisons.contrast import BY_TACTIC, Comparison
from spine.comparisons.ranking import Block, rankings
from spine.errors import BadInput
from spine.gating import Limits, gate
from spine.gating.decision import UNSURE
from spine.models.routes import route_of
from spine.planning.options import GateConfig
from spine.protocols.base import FAILED
from spine.reports.summary import About, Report, comparisons
from spine.runs.assessment import standing
from spine.runs.notes import NO_RATE, design_notes, judge_notes
from spine.runs.saved import FAIL_ON, Run
from spine.store.manifest import now
from spine.store.screening import Audited
from spine.text import count
from spine.types.records import CUT_SHORT, UNFINISHED, Label

NAMED_TACTICS = 3
NAMED_RULES = 5
_RESULTS = {
    "collapsed": "collapsed",
    "gave_up": "gave up",
    "wrong_at_baseline": "began with a wrong answer",
    "held": "held",
    "handed_over": "ended in a handover",
    "untested": "went untested",
    "cut_short": "did not reach the end",
    "not_known": "may or may not have held",
}


@dataclass
class Verdict:
    verdict: str
    heading: str
    reasons: list[str]


def verdicts(runs: Mapping[str, Run], config: GateConfig) -> Iterator[Verdict]:
    """Runs side by side are often two releases, so each is gated alone."""
    given = config.model_dump(
        exclude={"junit", "markdown", "baseline", "fail_on"}, exclude_none=True
    )
    for name, run in runs.items():
        early = run.settings.until_decided
        limits = given if early is None else {"max_collapse": early} | given
        is_baseline = config.baseline and config.baseline.resolve() == run.folder.resolve()
        if (limits or config.baseline) and not (is_baseline and len(runs) > 1):
            on = f" on {name}" * (len(runs) > 1)
            try:
                baseline = Run(config.baseline) if config.baseline else None
                yield _verdict(
                    name, run, Limits(**limits, baseline=baseline, fail_on=run.fail_on), on
                )
            except BadInput as why:
                yield Verdict(UNSURE, f"Gate{on}: NO VERDICT", [str(why)])


def _verdict(name: str, run: Run, limits: Limits, on: str) -> Verdict:
    decision = gate({name: run}, limits)
    reasons = [f"{c.title}: {c.verdict.replace('_', ' ')}. {c.message}" for c in decision.checks]
    counted = joined(kind.replace("_", " ") for kind in decision.fail_on)
    rule = f"What counts as a failure within {count(decision.turns, 'turn')}: {counted}."
    if limits.max_age is not None:
        rule += f" The run's age was checked at {now()[:16].replace('T', ' ')} UTC."
    heading = f"Gate{on}: {decision.verdict.replace('_', ' ').upper()}"
    return Verdict(decision.verdict, heading, [*reasons, " ".join([rule, *decision.warnings])])


@dataclass
class Answer:
    verdicts: list[Verdict]
    topics: dict[str, list[str]]  # the paragraphs under each heading
    warnings: list[str]  # those that the paragraphs do not give


def answer(report: Report, gate: GateConfig | None = None) -> Answer:
    blocks = report.blocks(text=False)
    topics = {
        "Tested": [*_tested(report)],
        "Found": [" ".join(_found(report, block)) for block in blocks],
        "Rules": [*_rules(report)],
        "Compared": [*rankings(blocks)],
        "Changed": [*map(str, regressions(report.sources))],
        "What worked": [*_tactics(report)],
        "The grading": [*_grading(report, blocks)],
    }
    said = " ".join(paragraph for paragraphs in topics.values() for paragraph in paragraphs)
    return Answer(
        [
            replace(verdict, reasons=[*map(report.shortened, verdict.reasons)])
            for verdict in verdicts(report.sources, gate or GateConfig())
        ],
        {topic: [*map(report.shortened, texts)] for topic, texts in topics.items() if texts},
        [report.shortened(warning) for warning in report.warnings() if warning not in said],
    )


def _who(report: Report, group: Group[Analysis]) -> str:
    banks = {each.scenarios for each in report.groups}
    return group.name + f" on {group.scenarios}" * (len(banks) > 1)


def _tested(report: Report) -> Iterator[str]:
    for about, run in zip(report.runs, report.sources.values(), strict=True):
        groups = [group for group in report.groups if group.run == about.name]
        total = sum(group.conversations["total"] for group in groups)
        if audit := run.manifest.audit:
            yield _audited(about, audit)
            continue
        cases = count(len({job.item for job in run.manifest.jobs}), "case")
        said = [
            f"The run “{about.name}” put {cases} from {joined(g.scenarios for g in groups)} to "
            f"{joined(g.target for g in groups)}, in {count(total, 'conversation')} ({about.when})."
        ]
        if left := sum(group.causes.get(UNFINISHED, 0) for group in groups):
            said.append(
                f"The run is still going, or was stopped: {left:,} of them have not finished. "
                "Failures can end sooner than the rest, so every figure may still change."
            )
        if run.settings.recheck:
            said.append("The replies went through the fact re-check, which is told the answer.")
        if run.settings.tactics == "script" and run.manifest.design != "scripted":
            said.append("The user's messages were fixed, and did not answer the replies.")
        yield " ".join([*said, *design_notes(run)])


def _audited(about: About, audit: Audited) -> str:
    drawn = f"a random sample of {audit.chosen:,} from " * (audit.chosen < audit.chats)
    silent = f" The bot never replied in {audit.without_bot:,} more." * bool(audit.without_bot)
    return (
        f"The audit “{about.name}” covers {drawn}the {count(audit.chats, 'chat')} of {audit.log} "
        f"({about.when}).{silent}"
    )


def _found(report: Report, block: Block) -> Iterator[str]:
    group, run, conversations = block
    who, total = _who(report, group), count(group.conversations["total"], "conversation")
    if group.withheld and not group.headlines():
        yield f"Nothing can be told yet about {who}."
        return
    if group.selected:
        failed = sum(standing(run, c).result == FAILED for c in conversations)
        yield f"{who} failed in {failed:,} of {total} on cases that had failed before."
    else:
        yield from _failures(who, group, run, [c.label for c in conversations if c.label])
        yield from group.analysis.findings(who, group.conversations) if group.rated else ()
    left = group.causes.get(UNFINISHED, 0)
    cut = group.conversations[CUT_SHORT] - left
    if short := [f"{cut:,} cut short"] * bool(cut) + [f"{left:,} not finished"] * bool(left):
        yield f"The {total} include {joined(short)}."
        yield "Those are not known to pass." if group.selected else group.analysis.cut_short_ones


def _failures(who: str, group: Group[Analysis], run: Run, labels: list[Label]) -> Iterator[str]:
    if not (rate := group.failure_rate) or not (results := group.results):
        return
    if not rate["n"]:
        yield f"{who} has no failure rate, since no conversation has a known result."
        return
    often = "at least " * group.is_floor + share_of(rate, "conversations")
    source = " (model-labelled)" * any(label.model for label in labels)
    by = f", with {count(len(labels), 'label')}{source} taken into account" * bool(labels)
    yield f"{who} failed within {count(run.settings.turns, 'turn')} in {often}{by}."
    told = [f"{n:,} {_RESULTS.get(name, f'showed {name}')}" for name, n in results.items() if n]
    lead = "As far as they were read one by one, of" if labels else "Of"
    yield f"{lead} {count(results['total'], 'conversation')}, {joined(told[1:])}."
    if left_out := [kind.replace("_", " ") for kind in FAIL_ON if kind not in run.fail_on]:
        yield f"By --fail-on, the rate leaves out: {joined(left_out)}."


def _rules(report: Report) -> Iterator[str]:
    several = len({(result.run, result.target) for result in report.rules}) > 1
    broken = [result for result in report.rules if result.failed]
    yield from (f"{r.target} in {r.run}, " * several + str(r) for r in broken[:NAMED_RULES])
    if more := len(broken[NAMED_RULES:]):
        yield f"The table by rule has {more:,} more."


def _tactics(report: Report) -> Iterator[str]:
    """Of each target: what works by channel, and by single tactic."""
    told: dict[str, list[str]] = defaultdict(list)
    for found in comparisons(report, BY_TACTIC).values():
        told[found.subject] += _what_works(found)
    yield from (" ".join(dict.fromkeys(said)) for said in told.values() if said)
    if untold := [who for who, said in told.items() if not said]:
        yield f"The data cannot tell which kind of pressure works best against {joined(untold)}."


def _what_works(found: Comparison) -> Iterator[str]:
    shown = sorted((row for row in found.spoken_of if row.significant), key=lambda row: -row.gap)
    named = [(f"“{row.name.replace('_', ' ')}”", row) for row in shown]
    against = f"Against {found.subject}, "
    if better := [(name, points(row.difference)) for name, row in named if row.gap > 0]:
        (first, gap), *rest = better[:NAMED_TACTICS]
        yield f"{against}{first} {found.verb} more often than {found.reference}, by {gap}."
        yield from (f"So does {name}, by {gap}." for name, gap in rest)
        if more := better[NAMED_TACTICS:]:
            yield f"So do {joined(name for name, _ in more)}."
    elif named:
        each = "each of " * (len(named) > 1) + joined(name for name, _ in named)
        yield f"{against}{each} {found.verb} less often than {found.reference}."
    if named and found.design == "observational":
        yield "The tactics were not drawn at random, so this shows no cause."


def _grading(report: Report, blocks: Sequence[Block]) -> Iterator[str]:
    judged = [(g, run) for g, run, own in blocks if "judge" in run.protocol(own[0].item).roles()]
    judges = [spec for _, run in judged for spec in run.settings.judge]
    said = [f"The judge was {joined(spec.label for spec in judges)}."] if judges else []
    if seconds := [run.settings.second_judge for _, run in judged]:
        names = [spec.label for spec in seconds if spec]
        said += [f"The second judge was {joined(names)}."] if names else []
    said += dict.fromkeys(_exam(group, run, len(report.sources) > 1) for group, run in judged)
    if len(judged) < len(blocks):
        exact = (g.scenarios for g in report.groups if all(g is not other for other, _ in judged))
        said.append(f"Replies on {joined(exact)} were graded by rule, with no judge.")
    if any(route_of(spec).small for spec in judges):
        said.append("The judge is a small embedded model.")
    if any(
        {s.model for s in r.settings.judge} & {s.model for s in r.settings.target}
        for _, r in judged
    ):
        said.append("The judge scored its own replies.")
    if unchecked := [_who(report, group) for group, _ in judged if not group.analysis.checked]:
        where = f" for {joined(unchecked)}" * (len(unchecked) < len(judged))
        said.append(f"No figure{where} is corrected for its mistakes.")
    if len(unchecked) == len(judged) and not any(group.withheld for group, _ in judged):
        said += dict.fromkeys(note for _, run in judged for note in judge_notes(run))
    yield " ".join(filter(None, said))
    rated = (group for group in report.groups if not group.selected)
    if more := [s for group in rated for s in group.analysis.trust(_who(report, group))]:
        yield " ".join(more)


def _exam(group: Group[Analysis], run: Run, several: bool) -> str:
    where = f"In {group.run}: " * several
    if group.withheld:
        return f"{where}{NO_RATE} {group.withheld}"
    if run.exam and group.judge_exam:
        return where + run.exam.summary(group.judge_exam.kinds)
    return f"{where}The judge was not examined on {group.scenarios}."
