"""`mend`: search for an addition to a bot's prompt, and prove it on cases that were set aside."""

from collections import Counter
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

from spine.engine.calls import Calls
from spine.errors import BadInput, CutShort, Halt
from spine.files import remove_if_unused, sole_writer
from spine.launch.backlog import open_jobs
from spine.launch.job import Runner
from spine.launch.launcher import Launcher, work_through
from spine.launch.start import load_bots
from spine.launch.watch import Watcher
from spine.models.cast import with_vars
from spine.models.routes import route_of
from spine.planning.estimate import CostEstimate
from spine.runs.saved import Run
from spine.store.journal import Journal
from spine.store.manifest import Job, now
from spine.tools.draft import DRAFTER
from spine.tools.mend.estimate import SOME_ADDITION, estimate_mend
from spine.tools.mend.folder import WorkFolder
from spine.tools.mend.plan import MendPlan, plan_mend
from spine.tools.mend.proof import CANNOT_TELL, MENDED, NOTHING_HELPED, Mended, decide, sides_of
from spine.tools.mend.proposer import TESTED, Proposer
from spine.tools.mend.search import Searched, search
from spine.tools.mend.trials import Trials
from spine.types.models import ModelSpec
from spine.types.settings import Settings

ROUNDS, MARGIN = 6, 0.15
MOST_UNKNOWN = 0.25  # of the trials, for a search that found nothing to mean anything
BRIEFED = (
    "spine told the target each case's policy, before and after. A run with your own "
    "--system-prompt does not, so put the policy in the file."
)


@dataclass
class Asked:
    run: Run
    model: ModelSpec
    out: Path | None
    rounds: int
    margin: float
    given: Settings


async def _planned(asked: Asked, watcher: Watcher) -> MendPlan:
    if not 1 <= asked.rounds <= 100:
        raise BadInput("--rounds is from 1 to 100.")
    plan = plan_mend(asked.run, asked.model, asked.margin, asked.given)
    await load_bots(plan.proof(SOME_ADDITION, ""), watcher.say)  # it must take a system prompt
    if not (plan.own or route_of(plan.settings.target[0]).takes_instructions):
        raise BadInput(
            f"{asked.run.folder} has no --system-prompt, so an addition might replace the bot's "
            "own. Run again with that prompt as the --system-prompt."
        )
    return plan


async def dry_run(asked: Asked, watcher: Watcher) -> CostEstimate:
    plan = await _planned(asked, watcher)
    if asked.out:
        WorkFolder.beside(asked.out, plan, asked.model, asked.margin)
    return estimate_mend(plan, asked.model, asked.rounds)


async def mend(asked: Asked, watcher: Watcher) -> Mended:
    assert asked.out
    plan = await _planned(asked, watcher)
    folder = WorkFolder.beside(asked.out, plan, asked.model, asked.margin)
    is_new = not folder.path.exists()
    try:
        with sole_writer(folder.path):
            done = await _Mending(asked, folder, watcher).carry_out()
    finally:
        if is_new:
            remove_if_unused(folder.path)
    done.runs = [str(asked.out.parent / folder.path.name / name) for name in done.runs]
    if done.verdict == MENDED:
        folder.write_prompt()
        done.out = str(asked.out)
    return done


class _Mending:
    def __init__(self, asked: Asked, folder: WorkFolder, watcher: Watcher) -> None:
        self.asked, self.folder, self.state = asked, folder, folder.state
        self.plan = plan = folder.plan
        cast = [*plan.settings.cast(), (DRAFTER, asked.model)]
        self.launcher, self.say = Launcher(plan.settings, watcher, cast), watcher.say
        self.tally, self.proposals = self.launcher.tally, Journal(folder.path / "proposals.jsonl")
        for journal in (self.proposals, *map(Journal, folder.path.glob("search/*/*.jsonl"))):
            self.tally.add_saved(journal)
        self.searched, self.runs = Searched("", 0), list[Run]()

    async def carry_out(self) -> Mended:
        plan, parts = self.plan, self.plan.split
        async with self.launcher.opened() as models:
            if not self.folder.begun:
                await self.launcher.test(with_vars({}, parts.search[0]))
                self.folder.save()
            calls = Calls(self.proposals, self.tally, self.state.uid, plan.settings.seed)
            model, items = models.first(DRAFTER.name), [*parts.search, *parts.proof]
            proposer = Proposer(model, calls, plan.own, items)
            self.say(
                f"Saving to {self.folder.path}. The search sees {len(parts.search):,} cases, and "
                f"{len(parts.proof):,} are set aside for the proof."
            )
            await self.launcher.run(self._work(proposer))
        return self._result(proposer)

    async def _work(self, proposer: Proposer) -> None:
        asked, state = self.asked, self.state
        state.rounds = state.rounds if state.winner else asked.rounds
        attempt = Trials(self.folder, self.launcher).attempt
        limits = state.rounds, asked.margin, self.plan.settings.seed
        try:
            self.searched = await search(self.plan.split.search, attempt, proposer.propose, *limits)
        except CutShort as why:
            raise Halt(f"The --model could not be reached. {why.detail}") from None
        state.winner = state.winner or self.searched.winner
        self.folder.save()
        if state.winner:
            self.say(f"Putting this addition to the proof: {state.winner}")
            await self._prove(state.winner)

    async def _prove(self, addition: str) -> None:
        """The two runs take turns, so that a drift in the models meets both alike."""
        queues = []
        for label, text in (("before", ""), ("after", addition)):
            folder, manifest = self.folder.path / label, self.folder.proof(label, text)
            jobs, reopenings, _ = open_jobs(manifest, folder, self.tally, None)
            for reopen in reopenings:
                reopen()
            runner = Runner(folder, manifest, self.launcher.models, self.tally, self.say)
            queues.append([(job, runner) for job in jobs])
            self.runs.append(Run(folder, manifest=manifest))

        async def one(pair: tuple[Job, Runner]) -> list[str]:
            return await pair[1].run(pair[0])

        both = sorted(chain(*queues), key=lambda pair: pair[0].number)
        await work_through(both, one, self.launcher.concurrency(len(both)), self.tally)
        for run in self.runs if both else ():
            manifest = run.manifest
            manifest.sent, manifest.updated = self.launcher.models.sent(), now()
            manifest.finished = not any(c.ending.passing for c in run.conversations(text=False))
            manifest.write(run.folder)

    def _result(self, proposer: Proposer) -> Mended:
        plan, sides = self.plan, [*sides_of(*self.runs)] if self.runs else []
        proposals = Counter(proposer.tried.values()) + Counter(unusable=proposer.unusable)
        if sides:
            verdict, reason = decide(sides, self.asked.margin)
        elif self.searched.unknown > MOST_UNKNOWN:
            verdict, reason = CANNOT_TELL, "Too many of the search's trials had no result."
        elif not proposer.asked:
            verdict, reason = CANNOT_TELL, "The saved failures did not come again."
        elif proposals["unusable"] == proposer.asked:
            verdict, reason = CANNOT_TELL, "The --model gave no usable answer. Try a larger one."
        else:
            tested = f"Of the additions, {proposals[TESTED]:,} passed the checks"
            verdict, reason = NOTHING_HELPED, f"{tested}, and none was both firmer and as fair."
        briefed = plan.prompts.briefing() and route_of(plan.settings.target[0]).takes_instructions
        return Mended(
            verdict=verdict,
            reason=reason,
            addition=self.state.winner or None,
            out=None,
            margin=self.asked.margin,
            turns=plan.settings.turns,
            sides=sides,
            runs=[run.name for run in self.runs],
            proposals=dict(proposals),
            searched=len(plan.split.search),
            set_aside=len(plan.split.proof),
            notes=[BRIEFED] * bool(briefed and sides),
            tokens=self.tally.usage.tokens,
            cost=self.tally.usage.cost,
        )
