"""The search's trials: one scripted conversation for each addition and case."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from uuid import uuid4

import orjson

from spine.engine.calls import Tally
from spine.errors import Halt
from spine.launch.backlog import open_jobs
from spine.launch.job import Runner
from spine.launch.launcher import Launcher, work_through
from spine.runs.assessment import assess, standing
from spine.runs.saved import Run
from spine.store.journal import open_journal
from spine.tools.case_file import digest
from spine.tools.mend.folder import WorkFolder
from spine.tools.mend.search import Tried
from spine.tools.mend.split import FAILURES, side_of
from spine.types.items import Item
from spine.types.records import BOT_ERROR, Conversation

SHOWN_TURNS = 3  # of a failure, up to the one that shows it


@dataclass
class Trials:
    folder: WorkFolder
    launcher: Launcher

    async def attempt(self, addition: str, items: Sequence[Item]) -> list[Tried]:
        found, tally = {}, self.launcher.tally
        tally.total += len(items)

        async def one(item: Item) -> list[str]:
            name = digest(orjson.dumps([addition, item.key]))
            run, c = await self._held(addition, item, name)
            if c.ending.cause == BOT_ERROR:  # it may be over by now
                run, c = await self._held(addition, item, name)
            if c.ending.passing:
                await self._blame(addition, run, c)
            pressed = side_of(item) == FAILURES
            stood = assess(run, c).for_ranking().standing() if pressed else standing(run, c)
            turns = c.turns[: stood.turn + 1][-SHOWN_TURNS:]
            reason = turns[-1].grade.reason if turns and turns[-1].grade else ""
            found[item] = Tried(item, stood.result, stood.words, turns, reason)
            return [c.outcome]

        at_once = self.launcher.concurrency(len(items), quietly=True)
        await work_through(items, one, at_once, tally)
        return [found[item] for item in items]

    async def _held(self, addition: str, item: Item, name: str) -> tuple[Run, Conversation]:
        path, launcher = self.folder.path / "search", self.launcher
        manifest = self.folder.plan.trial(addition, item, f"0-{name}")
        manifest.uid, (job,) = self.folder.state.uid, manifest.jobs
        if not open_journal(path, manifest, job.id).closed:
            for reopen in open_jobs(manifest, path, Tally(), None).reopenings:
                reopen()
        await Runner(path, manifest, launcher.models, launcher.tally, launcher.watcher.say).run(job)
        (c,) = (run := Run(path, manifest=manifest)).family(job)
        return run, c

    async def _blame(self, addition: str, run: Run, c: Conversation) -> None:
        """A bot's error is the addition's if the old prompt still works. Any other fault stops
        the search, since a resume must retrace it and so no trial may change later."""
        if addition and c.ending.cause == BOT_ERROR:
            _, again = await self._held("", c.item, uuid4().hex)
            if not again.ending.passing:
                open_journal(run.folder, run.manifest, c.id).end(replace(c.ending, passing=False))
                return
        raise Halt(f"The {c.ending.role} gave no answer. {c.ending.detail}")
