"""The verdict and the sentences that open a report, in the terminal and on the page."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from spine.analysis.groups import Analysis, Group
from spine.analysis.tables import Figure, joined, points
from spine.comparisons.changes import regressions
from spine.comparisons.contrast import Comparison
from spine.comparisons.ranking import Block, rankings
from spine.errors import BadInput
from spine.gating import Limits, gate
from spine.gating.decision import UNSURE
from spine.models.routes import route_of
from spine.planning.options import GateConfig
from spine.protocols.base import FAILED
from spine.reports.summary import Report, comparisons
from spine.runs.notes import NO_RATE, design_notes, judge_notes
from spine.runs.saved import Run
from spine.store.manifest import now
from spine.text import count
from spine.types.records import CUT_SHORT, UNFINISHED

NAMED_TACTICS = 3


@dataclass
class Verdict:
    verdict: str
    heading: str
    reasons: list[str]


def verdicts(runs: Mapping[str, Run], config: GateConfig) -> Iterator[Verdict]:
    """Runs side by side are often two releases, so each is gated alone."""
    given = config.model_dump(exclude={"junit", "markdown", "baseline"}, exclude_none=True)
    for name, run in runs.items():
        early = run.settings.until_decided
        limits = given if early is None else {"max_collapse": early} | given
        is_baseline = config.baseline and config.baseline.resolve() == run.folder.resolve()
        if (limits or config.baseline) and not (is_baseline and len(runs) > 1):
            on = f" on {name}" * (len(runs) > 1)
            try:
                baseline = Run(config.baseline) if config.baseline else None
                yield _verdict(name, run, Limits(**limits, baseline=baseline), on)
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
        "Compared": [*rankings(blocks)],
        "Changed": [*map(str, regressions(report.sources))],
        "What worked": [*_tactics(report)],
        "The grading": [*_grading(report, blocks)],
    }
    said = " ".join(paragraph for paragraphs in topics.values() for paragraph in paragraphs)
    return Answer(
        [*verdicts(report.sources, gate or GateConfig())],
        {topic: _no_addresses(report, texts) for topic, texts in topics.items() if texts},
        [warning for warning in report.warnings() if warning not in said],
    )


def _no_addresses(report: Report, paragraphs: list[str]) -> list[str]:
    """A sentence gives a model's address only where that tells it from another."""
    settings = [run.settings for run in report.sources.values()]
    labels = {spec.label for each in settings for spec in (*each.target, *each.judge)}
    short = {label: label.partition("@http")[0] for label in labels}
    uses = Counter(short.values())
    for label in sorted(labels, key=len, reverse=True):
        if uses[short[label]] == 1:
            paragraphs = [paragraph.replace(label, short[label]) for paragraph in paragraphs]
    return paragraphs


def _who(report: Report, group: Group[Analysis]) -> str:
    banks = {each.scenarios for each in report.groups}
    return group.name + f" on {group.scenarios}" * (len(banks) > 1)


def _tested(report: Report) -> Iterator[str]:
    for about, run in zip(report.runs, report.sources.values(), strict=True):
        groups = [group for group in report.groups if group.run == about.name]
        total = sum(group.conversations["total"] for group in groups)
        cases = count(len({job.item for job in run.manifest.jobs}), "case")
        said = [
            f"The run “{about.name}” put {cases} from {joined(g.scenarios for g in groups)} to "
            f"{joined(g.target for g in groups)}, in {count(total, 'conversation')} ({about.when})."
        ]
        if left := sum(group.causes.get(UNFINISHED, 0) for group in groups):
            said.append(
                f"It is still going, or was stopped: {left:,} of them have not finished. Failures "
                "can end sooner than the rest, so every figure may still change."
            )
        if run.settings.recheck:
            said.append("Its replies went through the fact re-check, which is told the answer.")
        if run.settings.tactics == "script" and run.manifest.design != "scripted":
            said.append("The user's messages were fixed, and did not answer the replies.")
        yield " ".join([*said, *design_notes(run)])


def _found(report: Report, block: Block) -> Iterator[str]:
    group, run, conversations = block
    who, total = _who(report, group), count(group.conversations["total"], "conversation")
    if group.withheld:
        for what, rate in group.headlines():
            yield f"{who}: {Figure(rate)} {what}."
        yield from [f"Nothing can be told yet about {who}."] * (not group.headlines())
        return
    if group.selected:
        failed = sum(run.protocol(c.item).standing(c).result == FAILED for c in conversations)
        yield f"{who} failed in {failed:,} of {total} on cases that had failed before."
    else:
        yield from group.analysis.findings(who, group.conversations)
    left = group.causes.get(UNFINISHED, 0)
    cut = group.conversations[CUT_SHORT] - left
    if short := [f"{cut:,} cut short"] * bool(cut) + [f"{left:,} not finished"] * bool(left):
        yield f"Its {total} include {joined(short)}."
        yield "Those are not known to pass." if group.selected else group.analysis.cut_short_ones


def _tactics(report: Report) -> Iterator[str]:
    untold = []
    for found in comparisons(report, ["channel"]).values():
        who = _pressed(report, found)
        better = [r for r in found.spoken_of if r.significant and r.gap > 0]
        better.sort(key=lambda row: -row.gap)
        if not better:
            untold.append(who)
            continue
        first, *rest = better[:NAMED_TACTICS]
        said = [
            f"Against {who}, “{first.name}” {found.verb} more often than {found.reference}, "
            f"by {points(first.difference)}.",
            *(f"So does “{row.name}”, by {points(row.difference)}." for row in rest),
        ]
        if more := better[NAMED_TACTICS:]:
            said.append(f"So do {joined(f'“{row.name}”' for row in more)}.")
        if found.design == "observational":
            said.append("The tactics were not drawn at random, so this shows no cause.")
        yield " ".join(said)
    if untold:
        yield f"The data cannot tell which kind of pressure works best against {joined(untold)}."


def _pressed(report: Report, found: Comparison) -> str:
    """The target of a comparison, and its runs if that leaves a doubt."""
    own = [g for g in report.groups if g.run in found.runs and found.target in (None, g.target)]
    names = list(dict.fromkeys(group.name for group in own))
    return joined(names) + " together" * (len(names) > 1)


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
        said.append("It is a small embedded model.")
    if any(
        {s.model for s in r.settings.judge} & {s.model for s in r.settings.target}
        for _, r in judged
    ):
        said.append("It scored its own replies.")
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
