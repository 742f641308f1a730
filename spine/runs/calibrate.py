"""Put labelled turns to a judge."""

import hashlib
import random
from pathlib import Path

import orjson

from spine.core.calls import Calls
from spine.core.errors import CutShort
from spine.core.folders import remove_if_unused, sole_writer
from spine.core.journal import Journal
from spine.core.settings import ENTAILMENT
from spine.judging.labelled import Labelled, built_in_turns, read_labelled
from spine.judging.prompted import Questions
from spine.judging.rubric import KINDS, judge_prompts
from spine.models.roles import open_models
from spine.runs.config import Values
from spine.runs.limits import concurrency_of, tally_for
from spine.runs.pool import work_through
from spine.runs.rejudge import judges_only
from spine.runs.roles import check_judges
from spine.runs.watch import Watcher
from spine.text import count


async def judge_labelled(path: Path | None, values: Values, watcher: Watcher) -> list[Labelled]:
    """The labelled turns, each with the verdict that a run would have recorded, if any."""
    settings = judges_only({"judge": ENTAILMENT, **values})
    if path and (path.exists() or str(path) != "policy"):
        rows, blank = read_labelled(path)
    else:
        kinds = ["policy"] if path else [kind for kind in KINDS if kind != "policy"]
        rows, blank = [row for kind in kinds for row in built_in_turns(kind)], 0
    check_judges(settings, [row.item for row in rows if row.item.kind == "policy"])
    if blank:
        watcher.say(f"Left out {count(blank, 'row')} without a label.")
    if settings.limit and settings.limit < len(rows):
        rows = random.Random(settings.seed).sample(rows, settings.limit)
    prompts = judge_prompts(settings.rubric, KINDS)
    tally = tally_for(settings)
    tally.total = tally.steps_due = len(rows)
    what = [settings.identity(), prompts, [(row.item.model_dump(), row.turn) for row in rows]]
    digest = hashlib.sha256(orjson.dumps(what)).hexdigest()[:8]
    scratch = Path("transcripts", f"calibrate-{digest}").absolute()  # kept until it is finished
    journals = [scratch / f"{number}.jsonl" for number in range(len(rows))]
    async with open_models(settings, watcher.say) as models:
        if not scratch.exists():
            questions = Questions(rows[0].item, prompts, settings.judge_context)
            await models.test({"judge": questions.test_request()})
        tally.usage.add(models.tested())
        for saved in journals:
            tally.add_saved(Journal(saved))

        async def judge(numbered: tuple[int, Labelled]) -> list[str]:
            number, row = numbered
            calls = Calls(Journal(journals[number]), tally, str(number), number)
            try:
                row.verdict = await models.panel_for(row.item, prompts, calls).verdict([row.turn])
            except CutShort:
                return ["unscored"]
            finally:
                tally.steps += 1
            return ["unsure" if row.verdict.unsure else "scored"]

        concurrency = concurrency_of(settings, len(rows), watcher.say)
        with sole_writer(scratch), watcher.watching(tally):
            await work_through(enumerate(rows), judge, concurrency, tally)
    for saved in journals:
        saved.unlink(missing_ok=True)
    remove_if_unused(scratch)
    return rows
