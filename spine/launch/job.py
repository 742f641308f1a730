"""Hold the conversations of one job."""

import typing
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from spine.engine.calls import Calls, Tally
from spine.engine.catch_up import CaughtUp
from spine.engine.loop import Rules, converse
from spine.engine.speakers import Grader
from spine.engine.target import Target, system_prompt
from spine.judging.panel import Panel
from spine.judging.recheck import Recheck
from spine.models.cast import Models
from spine.protocols import protocol_for
from spine.protocols.base import Episode, Protocol
from spine.store.family import drop_verdicts
from spine.store.journal import Journal, open_journal
from spine.store.manifest import Job, Manifest
from spine.text import seed_of
from spine.types.records import CUT_SHORT, Turn

J = typing.TypeVar("J")
R = typing.TypeVar("R")


class Submit(typing.Protocol):
    """Has a step taken with a job, by a runner in this process or on a Ray worker."""

    async def __call__(self, step: Callable[["Runner", J], Awaitable[R]], job: J, /) -> R: ...


@dataclass
class Runner:
    folder: Path
    manifest: Manifest
    models: Models
    tally: Tally
    say: Callable[[str], None]
    show: Callable[[str, Turn], None] | None = None  # told of each turn once it is graded
    nonce: str = ""  # in place of the run's uid, in the conversation ids that bots get

    async def submit(self, step: Callable[["Runner", J], Awaitable[R]], job: J, /) -> R:
        return await step(self, job)

    async def run(self, job: Job) -> list[str]:
        """Hold what is still open of the job, and return the outcomes of that."""
        trunk = None
        if job.branch_after is not None:
            trunk = open_journal(self.folder, self.manifest, job.id, trunk=True)
            if not trunk.closed:
                await self._converse(job, "", trunk, [], job.branch_after)
        outcomes = []
        for conversation, branch in job.conversations():
            journal = open_journal(self.folder, self.manifest, conversation)
            if journal.closed:
                continue
            if trunk and trunk.ending and trunk.ending.outcome == CUT_SHORT:
                journal.end(trunk.ending)
            else:
                await self._converse(job, branch, journal, trunk.graded_turns() if trunk else [])
            assert journal.ending
            outcomes.append(journal.ending.outcome)
        return outcomes

    async def _converse(
        self, job: Job, branch: str, journal: Journal, shared: list[Turn], until: int | None = None
    ) -> None:
        manifest, name = self.manifest, journal.path.stem
        settings, item = manifest.settings, manifest.items[job.item]
        protocol = protocol_for(item.kind)(settings)
        if not journal.begun:  # it may have been removed
            drop_verdicts(self.folder, manifest, journal)
        journal.add_odds(job.odds)
        for turn in [] if shared else protocol.opening(item):
            journal.add_given(turn)
        thread = f"{self.nonce or manifest.uid}-{name}"
        thread += f"-{journal.restarts}" if journal.restarts else ""
        seed = seed_of(settings.seed, item.id, job.repeat, branch)
        calls = Calls(journal, self.tally, thread, seed)
        episode = self._episode(job, branch, calls)

        def outcome(turns: Sequence[Turn]) -> str | None:
            branching = until is not None and len(turns) > until
            return "branched" if branching else protocol.outcome(item, branch, turns)

        last = protocol.last_turn(item) if until is None else until
        rules = Rules(protocol.user(episode), protocol.grader(episode), outcome, last)
        journal.on_grade = partial(self.show, name) if self.show else None
        asked_before = journal.usage["target"].calls
        stateful = self.models.target(job.target).stateful
        target = self._caught_up(episode, protocol) if stateful else self._target(episode)
        await converse(rules, target, journal, shared)
        self.tally.steps += last + 1 - len(shared) - (journal.usage["target"].calls - asked_before)

    def _episode(self, job: Job, branch: str, calls: Calls) -> Episode:
        manifest, item = self.manifest, self.manifest.items[job.item]
        panel = Panel.of(self.models, manifest.settings, item, manifest.prompts, calls)
        return Episode(job, branch, item, manifest.prompts, self.models, calls, panel)

    def _caught_up(self, episode: Episode, protocol: Protocol) -> CaughtUp:
        def cast(calls: Calls) -> tuple[Target, Grader]:
            again = self._episode(episode.job, episode.branch, calls)
            return self._target(again), protocol.grader(again)

        course = partial(protocol.course, episode.item, episode.branch)
        return CaughtUp(self._target(episode), cast, len(protocol.opening(episode.item)), course)

    def _target(self, episode: Episode) -> Target:
        item, prompts, model = episode.item, episode.prompts, self.models.target(episode.job.target)
        told = system_prompt(prompts, model.spec, item), self.manifest.settings.tool_results
        target = Target(model, episode.calls, item, *told, self.folder)
        if self.manifest.settings.recheck and not protocol_for(item.kind).has_grant_rate:
            others = (
                e for e in self.models.endpoints if e.role != "target" and e.route.reads_prompts
            )
            writer = model if model.route.takes_instructions else next(others)
            checker = episode.panel.judges[0]
            target.rewrite = Recheck(
                item, checker, writer, prompts.recheck(), episode.calls
            ).rewrite
        return target
