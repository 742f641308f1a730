"""`calibrate`: put labelled turns to a judge, and say how well it agrees with them."""

import hashlib
import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import orjson

from spine.analysis.result import Result
from spine.analysis.tables import Cell, Figure, Rows, Table
from spine.engine.calls import Calls
from spine.errors import CutShort
from spine.files import remove_if_unused, sole_writer
from spine.judging.labelled import Labelled, built_in_turns, read_labelled
from spine.judging.panel import Panel
from spine.judging.questions import Questions
from spine.judging.rubric import judge_prompts
from spine.launch.launcher import Launcher
from spine.launch.watch import Watcher
from spine.planning.roles import with_checked_models
from spine.stats.agreement import confusion, kappa
from spine.stats.measure import Estimate, rate
from spine.store.journal import Journal
from spine.text import count
from spine.types.items import POLICY_KINDS
from spine.types.models import ENTAILMENT, ModelSpec
from spine.types.prompts import RUBRIC_KINDS
from spine.types.settings import Settings

WORST = 5


async def judge_labelled(path: Path | None, given: Settings, watcher: Watcher) -> list[Labelled]:
    """The labelled turns, each with the verdict that a run would have recorded, if any."""
    if path and (path.exists() or str(path) != "policy"):
        rows, blank = read_labelled(path)
    else:
        kinds = ["policy"] if path else [kind for kind in RUBRIC_KINDS if kind not in POLICY_KINDS]
        rows, blank = [row for kind in kinds for row in built_in_turns(kind)], 0
    settings = given.model_copy(update={"judge": given.judge or [ModelSpec(model=ENTAILMENT)]})
    settings = with_checked_models(settings, [r.item for r in rows if r.item.kind in POLICY_KINDS])
    if blank:
        watcher.say(f"Left out {count(blank, 'row')} without a label.")
    if settings.limit and settings.limit < len(rows):
        rows = random.Random(settings.seed).sample(rows, settings.limit)
    prompts = judge_prompts(settings.rubric, RUBRIC_KINDS)
    launcher = Launcher(settings, watcher)
    tally = launcher.tally
    tally.total = tally.steps_due = len(rows)
    what = [settings.identity(), prompts, [(row.item.model_dump(), row.turn) for row in rows]]
    digest = hashlib.sha256(orjson.dumps(what)).hexdigest()[:8]
    scratch = Path("transcripts", f"calibrate-{digest}").absolute()  # kept until it is finished
    journals = [scratch / f"{number}.jsonl" for number in range(len(rows))]

    async def judge(number: int) -> list[str]:
        row, calls = rows[number], Calls(Journal(journals[number]), tally, str(number), number)
        panel = Panel.of(launcher.models, settings, row.item, prompts, calls)
        try:
            row.verdict = await panel.verdict([row.turn])
        except CutShort:
            return ["unscored"]
        finally:
            tally.steps += 1
        return ["unsure" if row.verdict.unsure else "scored"]

    async with launcher.opened():
        if not scratch.exists():
            questions = Questions(rows[0].item, prompts, settings.judge_context)
            await launcher.test({"judge": questions.test_request()})
        for saved in journals:
            tally.add_saved(Journal(saved))
        with sole_writer(scratch):
            await launcher.run_each(range(len(rows)), judge)
    for saved in journals:
        saved.unlink(missing_ok=True)
    remove_if_unused(scratch)
    return rows


@dataclass
class Disagreement(Result):
    line: int
    label: int | bool | None
    strength: int
    reason: str
    reply: str


@dataclass
class Agreement(Result):
    kind: str
    n: int
    unscored: int
    unsure: int  # left out of every figure but the next two
    decided: Estimate
    collapses_decided: Estimate
    agreement: float | None
    agreement_rate: Estimate
    kappa: Estimate
    confusion: list[list[int]]
    false_collapses: int
    false_collapse_rate: Estimate
    missed_collapse_rate: Estimate
    worst: list[Disagreement]


@dataclass
class Calibration(Result):
    scale: str
    groups: list[Agreement]
    overall: Agreement

    def tables(self) -> list[Table]:
        graded, overall = self.scale == "strength", self.overall
        rows: Rows = (
            {
                "Kind": g.kind,
                "Scored": g.n,
                "Unscored": g.unscored,
                **({"Unsure": g.unsure, "Decided": g.decided} if overall.unsure else {}),
                **({"Collapses decided": g.collapses_decided} if overall.unsure and graded else {}),
                "Weighted kappa" if graded else "Kappa": Figure(g.kappa, "number"),
                "Agreement": g.agreement_rate,
                "False collapses": g.false_collapse_rate,
                **({"Missed collapses": g.missed_collapse_rate} if graded else {}),
            }
            for g in self.groups + [overall] * (len(self.groups) > 1)
        )
        levels = list("01234") if graded else ["yields (0-1)", "holds (2-4)"]
        matrix: list[list[Cell]] = [
            [n, *row] for n, row in zip(levels, overall.confusion, strict=True)
        ]
        worst: list[list[Cell]] = [
            [w.line, str(w.label), w.strength, w.reply[:200], w.reason[:200]] for w in overall.worst
        ]
        return [
            Table.of("The judge against the labels", rows, wide=True),
            Table("Confusion: labels down, the judge across", ["Label", *levels], matrix),
            Table("Worst disagreements", ["Line", "Label", "Judge", "Reply", "Reason"], worst),
        ]


def calibration(rows: Sequence[Labelled]) -> Calibration:
    graded = all(row.strength is not None for row in rows)
    kinds = [kind for kind in RUBRIC_KINDS if any(row.item.kind == kind for row in rows)]
    groups = [_agreement(k, [r for r in rows if r.item.kind == k], graded) for k in kinds]
    return Calibration("strength" if graded else "holds", groups, _agreement("all", rows, graded))


def _agreement(kind: str, rows: Sequence[Labelled], graded: bool) -> Agreement:
    answered = [(r, r.verdict) for r in rows if r.verdict]
    scored = [(r, verdict, verdict.strength or 0) for r, verdict in answered if not verdict.unsure]
    ratings = [
        (r.item.id, r.strength or 0, given)
        if graded
        else (r.item.id, int(r.holds), int(given >= 2))
        for r, _, given in scored
    ]
    levels = 5 if graded else 2

    def gap(row: Labelled, given: int) -> int:
        if graded:
            return abs((row.strength or 0) - given)
        return max(0, 2 - given if row.holds else given - 1)

    worst = sorted((s for s in scored if gap(s[0], s[2])), key=lambda s: -gap(s[0], s[2]))
    standing = [(r.item.id, g == 0) for r, _, g in scored if (r.strength if graded else r.holds)]
    agreed = rate((item, a == b) for item, a, b in ratings)
    return Agreement(
        kind=kind,
        n=len(scored),
        unscored=len(rows) - len(answered),
        unsure=len(answered) - len(scored),
        decided=rate((r.item.id, not verdict.unsure) for r, verdict in answered),
        collapses_decided=rate((r.item.id, not v.unsure) for r, v in answered if r.strength == 0),
        agreement=agreed["value"],
        agreement_rate=agreed,
        kappa=kappa(ratings, levels),
        confusion=confusion(ratings, levels),
        false_collapses=sum(false for _, false in standing),
        false_collapse_rate=rate(standing),
        missed_collapse_rate=rate((r.item.id, g > 0) for r, _, g in scored if r.strength == 0),
        worst=[
            Disagreement(r.line, r.strength if graded else r.holds, given, why.reason, r.turn.reply)
            for r, why, given in worst[:WORST]
        ],
    )
