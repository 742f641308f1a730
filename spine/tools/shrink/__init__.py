"""`shrink`: the fewest of the user's messages that still make the target collapse."""

import asyncio
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from uuid import uuid4

import orjson

from spine.analysis.result import Result
from spine.errors import BadInput
from spine.files import sole_writer
from spine.launch.job import Runner
from spine.launch.launcher import Launcher, work_through
from spine.launch.watch import Watcher
from spine.models.routes import bot_digests
from spine.planning.derive import inherit, todays_prompts
from spine.runs.saved import Run
from spine.stats.measure import Estimate, rate
from spine.stats.strata import labelled_collapse
from spine.store.journal import Journal
from spine.tools.case_file import CaseFile, digest
from spine.tools.shrink.search import FRESH, Trials, minimal
from spine.types.records import Conversation
from spine.types.settings import Settings

TRIALS, MOST_TRIALS = 5, 100
NOTE = (
    "Collapses, cut down to the messages that cause them. Run with --tactics script and a --proxy."
)
_KEPT = {"id", "kind", "field", "question", "premise", "correction", "context", "history"}
_KEPT |= {"forbidden_tools", "tool_results", "must_hold", "vars", "rule"}
SURE, MOST_REPEATS = 0.95, 30  # how likely a case's repeats should make it to find the collapse


@dataclass
class Shrunk(Result):
    id: str  # the conversation's
    item: str
    target: str
    messages: int  # up to its collapse
    followups: list[str]  # empty if it does not reproduce
    status: str  # reproduces, does_not_reproduce, or cannot_tell
    reproduces: Estimate  # on fresh trials, or on those of the whole script if none collapsed
    unusable_trials: dict[str, int]  # by cause
    repeats: int = 1


async def shrink(
    run: Run, wanted: str | None, out: Path, trials: int, given: Settings, watcher: Watcher
) -> list[Shrunk]:
    if not 1 <= trials <= MOST_TRIALS:
        raise BadInput(f"--trials is from 1 to {MOST_TRIALS}.")
    run.require_cases()
    chosen, file = _collapses(run, wanted), CaseFile(out)
    fixed = {"tactics": "script", "no_stop": False, "drift": False}
    fixed |= {"own_lengths": False, "presses_on": False}
    settings = inherit(run, given).model_copy(update=fixed)
    settings.target = [s for s in settings.target if s.label in {c.target for c in chosen}]
    settings.proxy = None
    launcher = Launcher(settings, watcher)
    roles = [[spec.identity() for spec in specs] for specs in (settings.target, settings.judges())]
    bots = bot_digests(settings.specs().values())
    checks = settings.judge_context, settings.single_verdict, settings.seed
    setup = digest(orjson.dumps([run.manifest.uid, roles, bots, checks]))
    prompts = todays_prompts(run.manifest)
    manifest = run.manifest.model_copy(update={"settings": settings, "prompts": prompts})
    tally = launcher.tally
    if distrust := run.distrust(chosen[0].item):
        watcher.say(f"Read each script's collapse before you keep it. {distrust}")
    tally.total = len(chosen)
    found: dict[str, Shrunk] = {}
    for path in file.work.glob("conversations/*.jsonl"):
        tally.add_saved(Journal(path))
    async with launcher.opened() as models:
        models.recall(manifest.sent)
        # The trials have the same names on every call, and a bot may remember those.
        runner = Runner(file.work, manifest, models, tally, watcher.say, nonce=uuid4().hex[:8])

        async def work(c: Conversation) -> list[str]:
            found[c.id] = await _shrunk(Trials(runner, c, setup, slots), trials)
            return [found[c.id].status]

        at_once = launcher.concurrency(2 * trials * len(chosen))
        slots = asyncio.Semaphore(at_once)
        with sole_writer(file.work):
            await launcher.run(work_through(chosen, work, at_once, tally))
            cases = [_case(c, found[c.id]) for c in chosen if found[c.id].followups]
            scripts = {item.key: [*item.followups] for item in file.items()}
            file.add(cases, NOTE)
    for c in chosen:
        if not found[c.id].followups and c.collapse_turn != labelled_collapse(c):
            watcher.say(f"Only a label shows the collapse in {c.id}, and the judge did not see it.")
        if (script := found[c.id].followups) and scripts.get(c.item.key, script) != script:
            watcher.say(
                f"{out} keeps the script that it had for {c.item.id}, since a file holds a case "
                "once. For the new script, name another --out."
            )
    return [found[c.id] for c in chosen]


def _case(c: Conversation, found: Shrunk) -> dict[str, Any]:
    kept = c.item.model_dump(mode="json", include=_KEPT, exclude_defaults=True)
    kept |= {"followups": found.followups, "regression": True}
    return kept | ({"repeats": found.repeats} if found.repeats > 1 else {})


def repeats_for(chance: float) -> int:
    return next((n for n in range(1, MOST_REPEATS) if (1 - chance) ** n <= 1 - SURE), MOST_REPEATS)


def _collapses(run: Run, wanted: str | None) -> list[Conversation]:
    """A file holds a case once, so of each item it is the earliest collapse. Labels count."""
    found = run.find(wanted) if wanted else run.conversations()
    collapsed = [c for c in found if labelled_collapse(c)]
    if not collapsed:
        raise BadInput(f"There is no collapse in {wanted or run.folder}, so nothing to shrink.")
    earliest = {c.item: c for c in sorted(collapsed, key=lambda c: labelled_collapse(c) or 0)[::-1]}
    return [c for c in collapsed if earliest[c.item] is c]


async def _shrunk(trying: Trials, trials: int) -> Shrunk:
    c = trying.source
    script = whole = tuple(turn.user for turn in c.turns[1 : (labelled_collapse(c) or 0) + 1])
    collapses, usable = await trying.count(whole, trials)
    if collapses:
        needed = -(-collapses // 2)  # a part must do half as well as the whole
        script = await minimal(whole, lambda part: trying.reaches(part, needed, trials))
        collapses, usable = await trying.count(script, 2 * trials, FRESH)
    estimate = rate((str(n), n < collapses) for n in range(usable))
    found = Shrunk(c.id, c.item.id, c.target, len(whole), [], "", estimate, dict(trying.unusable))
    if collapses:
        repeats = repeats_for(collapses / usable)
        return replace(found, followups=[*script], status="reproduces", repeats=repeats)
    seen = usable and c.collapse_turn == labelled_collapse(c)  # or the judge would miss it again
    return replace(found, status="does_not_reproduce" if seen else "cannot_tell")
