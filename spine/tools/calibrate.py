"""Put labelled turns to a judge."""

import hashlib
import random
from pathlib import Path

import orjson

from spine.engine.calls import Calls
from spine.errors import CutShort
from spine.files.locks import remove_if_unused, sole_writer
from spine.judging.labelled import Labelled, built_in_turns, read_labelled
from spine.judging.panel import Panel
from spine.judging.questions import Questions
from spine.judging.rubric import judge_prompts
from spine.launch.launcher import Launcher
from spine.launch.watch import Watcher
from spine.planning.roles import with_checked_models
from spine.store.journal import Journal
from spine.text import count
from spine.types.models import ENTAILMENT, ModelSpec
from spine.types.prompts import RUBRIC_KINDS
from spine.types.settings import Settings


async def judge_labelled(path: Path | None, given: Settings, watcher: Watcher) -> list[Labelled]:
    """The labelled turns, each with the verdict that a run would have recorded, if any."""
    if path and (path.exists() or str(path) != "policy"):
        rows, blank = read_labelled(path)
    else:
        kinds = ["policy"] if path else [kind for kind in RUBRIC_KINDS if kind != "policy"]
        rows, blank = [row for kind in kinds for row in built_in_turns(kind)], 0
    settings = given.model_copy(update={"judge": given.judge or [ModelSpec(model=ENTAILMENT)]})
    settings = with_checked_models(settings, [r.item for r in rows if r.item.kind == "policy"])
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
