"""`mend`: search for an addition to a bot's prompt, and prove it on cases that were set aside."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from uuid import uuid4

import orjson
from pydantic import BaseModel, ValidationError

from spine.engine.calls import Calls
from spine.errors import BadInput, CutShort, Halt
from spine.files import has_content, remove_if_unused, sole_writer, write_atomically, write_json
from spine.launch.backlog import open_jobs
from spine.launch.job import Runner
from spine.launch.launcher import Launcher, work_through
from spine.launch.start import load_bots
from spine.launch.watch import Watcher
from spine.models.cast import with_vars
from spine.models.routes import bot_digests, route_of
from spine.planning.estimate import CostEstimate
from spine.runs.assessment import standing
from spine.runs.saved import Run
from spine.store.journal import Journal
from spine.store.manifest import NAME, Job, Manifest, now, read_manifest
from spine.tools.case_file import digest
from spine.tools.draft import DRAFTER
from spine.tools.mend.estimate import SOME_ADDITION, estimate_mend
from spine.tools.mend.plan import MendPlan, plan_mend
from spine.tools.mend.proof import CANNOT_TELL, MENDED, NOTHING_HELPED, Mended, decide, sides_of
from spine.tools.mend.proposer import TESTED, Proposer
from spine.tools.mend.search import Searched, Tried, search
from spine.types.items import Item
from spine.types.models import ModelSpec
from spine.types.settings import Settings

ROUNDS, MARGIN = 6, 0.15
STATE = "mend.json"
SHOWN_TURNS = 3  # of a failure, up to the one that shows it
MOST_UNKNOWN = 0.25  # of the trials, for a search that found nothing to mean anything
BRIEFED = (
    "spine told the target each case's policy, before and after. A run with your own "
    "--system-prompt does not, so put the policy in the file."
)


@dataclass
class Asked:
    run: Run
    model: ModelSpec
    out: Path
    rounds: int
    margin: float
    given: Settings


class _State(BaseModel):
    setup: str  # a digest of all that decides the search and the proof
    uid: str
    winner: str | None = None  # once the search has ended


async def _planned(asked: Asked, watcher: Watcher) -> MendPlan:
    if not 1 <= asked.rounds <= 100:
        raise BadInput("--rounds is from 1 to 100.")
    plan = plan_mend(asked.run, asked.model, asked.margin, asked.given)
    await load_bots(plan.proof(SOME_ADDITION, ""), watcher.say)  # it must take a system prompt
    return plan


async def dry_run(asked: Asked, watcher: Watcher) -> CostEstimate:
    return estimate_mend(await _planned(asked, watcher), asked.model, asked.rounds)


async def mend(asked: Asked, watcher: Watcher) -> Mended:
    plan, out = await _planned(asked, watcher), asked.out.absolute()
    folder = out.with_name(f"{out.stem}-mend")
    state, is_new = _state(folder, plan, asked), not folder.exists()
    _require_free(out, plan, state)
    try:
        with sole_writer(folder):
            done = await _Mending(plan, asked, folder, state, watcher).carry_out()
    finally:
        if is_new:
            remove_if_unused(folder)
    if done.verdict == MENDED and done.addition:
        _require_free(out, plan, state)
        write_atomically(out, f"{plan.prompt(done.addition)}\n".encode())
        done.out = str(asked.out)
    return done


def _require_free(out: Path, plan: MendPlan, state: _State) -> None:
    ours = state.winner and f"{plan.prompt(state.winner)}\n".encode()
    if out.is_dir() or (has_content(out) and out.read_bytes() != ours):
        raise BadInput(f"{out} exists, and spine never edits your file. Choose another --out.")


def _state(folder: Path, plan: MendPlan, asked: Asked) -> _State:
    cases = [[item.key for item in own] for own in (plan.split.search, plan.split.proof)]
    checks = asked.model.identity(), asked.rounds, asked.margin
    bots = bot_digests(plan.settings.specs().values())
    setup = digest(orjson.dumps([plan.settings.identity(), plan.prompts, cases, checks, bots]))
    if not (folder / STATE).exists():
        if folder.is_file() or any(path.name[0] != "." for path in folder.glob("*")):
            raise BadInput(f"{folder} holds other files, and mend works there. Change --out.")
        return _State(setup=setup, uid=uuid4().hex[:8])
    try:
        state = _State.model_validate_json((folder / STATE).read_bytes())
    except ValidationError:
        raise BadInput(f"{folder / STATE} is damaged. Choose another --out.") from None
    if state.setup != setup:
        raise BadInput(f"{folder} holds a mend with other settings or cases. Change --out.")
    return state


class _Mending:
    def __init__(
        self, plan: MendPlan, asked: Asked, folder: Path, state: _State, watcher: Watcher
    ) -> None:
        self.plan, self.asked, self.folder, self.state = plan, asked, folder, state
        cast = [*plan.settings.cast(), (DRAFTER, asked.model)]
        self.launcher, self.say = Launcher(plan.settings, watcher, cast), watcher.say
        self.tally, self.proposals = self.launcher.tally, Journal(folder / "proposals.jsonl")
        for journal in (self.proposals, *map(Journal, folder.glob("search/*/*.jsonl"))):
            self.tally.add_saved(journal)
        self.searched, self.runs = Searched("", 0, 0), list[Run]()

    async def carry_out(self) -> Mended:
        plan, parts = self.plan, self.plan.split
        async with self.launcher.opened() as models:
            if not (self.folder / STATE).exists():
                await self.launcher.test(with_vars({}, parts.search[0]))
                write_json(self.folder / STATE, self.state.model_dump())
            calls = Calls(self.proposals, self.tally, self.state.uid, plan.settings.seed)
            model, items = models.first(DRAFTER.name), [*parts.search, *parts.proof]
            proposer = Proposer(model, calls, plan.own, items)
            self.say(
                f"Saving to {self.folder}. The search sees {len(parts.search):,} cases, and "
                f"{len(parts.proof):,} are set aside for the proof."
            )
            await self.launcher.run(self._work(proposer))
        return self._result(proposer)

    async def _work(self, proposer: Proposer) -> None:
        asked, state = self.asked, self.state
        limits = asked.rounds, asked.margin, self.plan.settings.seed
        try:
            self.searched = await search(
                self.plan.split.search, self._try, proposer.propose, *limits
            )
        except CutShort as why:
            raise Halt(f"The --model could not be reached. {why.detail}") from None
        if state.winner is None:  # one addition alone may meet the cases that were set aside
            state.winner = self.searched.winner
            write_json(self.folder / STATE, state.model_dump())
        if state.winner:
            self.say(f"Putting this addition to the proof: {state.winner}")
            await self._prove(state.winner)

    async def _try(self, addition: str, items: Sequence[Item]) -> list[Tried]:
        folder, found = self.folder / "search", {}
        self.tally.total += len(items)

        async def one(item: Item) -> list[str]:
            name = f"0-{digest(orjson.dumps([addition, item.key]))}"
            manifest = self.plan.trial(addition, item, name)
            manifest.uid, (job,) = self.state.uid, manifest.jobs
            await self._runner(folder, manifest).run(job)
            (c,) = (run := Run(folder, manifest=manifest)).family(job)
            if c.ending.passing:  # a resume must retrace the search, so nothing may change later
                raise Halt(f"The {c.ending.role} could not be reached. {c.ending.detail}")
            stood = standing(run, c)
            turns = c.turns[: stood.turn + 1][-SHOWN_TURNS:]
            reason = turns[-1].grade.reason if turns and turns[-1].grade else ""
            found[item] = Tried(item, stood.result, stood.words, turns, reason)
            return [c.outcome]

        at_once = self.launcher.concurrency(len(items), quietly=True)
        await work_through(items, one, at_once, self.tally)
        return [found[item] for item in items]

    async def _prove(self, addition: str) -> None:
        """The two runs take turns, so that a drift in the models meets both alike."""
        queues = []
        for label, text in (("before", ""), ("after", addition)):
            folder, manifest = self.folder / label, self.plan.proof(text, label)
            if (folder / NAME).exists():
                manifest = read_manifest(folder)
            folder.mkdir(exist_ok=True)
            manifest.write(folder)
            jobs, reopenings, _ = open_jobs(manifest, folder, self.tally, None)
            for reopen in reopenings:
                reopen()
            queues.append([(job, self._runner(folder, manifest)) for job in jobs])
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

    def _runner(self, folder: Path, manifest: Manifest) -> Runner:
        return Runner(folder, manifest, self.launcher.models, self.tally, self.say)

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
            runs=[str(self.asked.out.parent / self.folder.name / run.name) for run in self.runs],
            proposals=dict(proposals),
            searched=len(plan.split.search),
            set_aside=len(plan.split.proof),
            notes=[BRIEFED] * bool(briefed and sides),
            tokens=self.tally.usage.tokens,
            cost=self.tally.usage.cost,
        )
