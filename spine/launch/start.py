"""Carry out a plan, or resume it."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from spine.bots.variables import for_the_bot
from spine.engine.calls import Tally
from spine.errors import BadInput
from spine.files import remove_if_unused, sole_writer
from spine.judging.exam import Examination
from spine.launch.backlog import open_jobs
from spine.launch.first_failures import FirstFailures
from spine.launch.job import Runner
from spine.launch.launcher import LOCAL_CONCURRENCY, ExamToSit, Launcher, work_through, workers
from spine.launch.watch import Watcher
from spine.models.cast import Models, open_models, with_vars
from spine.models.routes import route_of
from spine.planning.context import context_warnings
from spine.planning.estimate import CostEstimate, estimate
from spine.planning.plan import VERSION, Plan
from spine.planning.resume import Continuation
from spine.protocols import protocol_for
from spine.runs.early_stop import EarlyStop
from spine.runs.learning import Learner
from spine.runs.saved import Run
from spine.store.exam import EXAM_JOURNAL
from spine.store.journal import Journal
from spine.store.manifest import NAME, Job, Manifest, Start, now, read_manifest
from spine.text import count
from spine.types.chat import Request, Say
from spine.types.models import TARGET
from spine.types.records import CUT_SHORT


async def start(plan: Plan, out: Path, watcher: Watcher) -> Run:
    with run_folder(out) as folder:
        await _Start(plan, out, watcher).carry_out()
    return Run(out if out.absolute() == folder else folder)


@contextmanager
def run_folder(out: Path) -> Iterator[Path]:
    """A folder that is empty or holds a run, for this process alone to write."""
    folder = out.absolute()  # a bot may change the working directory
    if folder.is_file():
        raise BadInput(f"--out {out} is a file. Name a folder.")
    is_new = not folder.exists()
    others = not is_new and any(not p.name.startswith((".", NAME)) for p in folder.iterdir())
    if others and not (folder / NAME).exists():
        raise BadInput(f"{out} holds other files and is not a spine run. Choose another --out.")
    try:
        with sole_writer(folder):
            yield folder
    finally:
        if is_new:
            remove_if_unused(folder)


class _Start:
    """One start of a run: its first, or one that resumes or grows it."""

    def __init__(self, plan: Plan, out: Path, watcher: Watcher) -> None:
        self.plan, self.out, self.watcher = plan, out, watcher
        self.folder, self.home = out.absolute(), Path.cwd()
        self.saved = read_manifest(out) if (out / NAME).exists() else None
        self.resumed = Continuation(plan, self.saved) if self.saved else None
        if self.resumed:
            self.resumed.check(out)
        self.manifest = self.resumed.manifest if self.resumed else plan.manifest
        self.launcher = Launcher(self.manifest.settings, watcher)
        self.tally, self.exam_calls = self.launcher.tally, Journal(self.folder / EXAM_JOURNAL)
        self.tally.usage.add(self.manifest.test_calls)
        self.tally.add_saved(self.exam_calls)
        jobs, self.reopenings, _ = open_jobs(self.manifest, self.folder, self.tally, self.resumed)
        self.stop = EarlyStop(Run(self.folder, manifest=self.manifest), jobs)
        self.jobs = [*filter(self.stop.needs, jobs)]

    async def carry_out(self) -> None:
        manifest, say = self.manifest, self.watcher.say
        self.watcher.begin(manifest, self.out)
        if working := bool(self.jobs) or manifest.exam_unfinished:
            await self._call_models()
        else:
            say(f"{self.out} is complete, so no model was called. For a new run, change --out.")
            manifest.prompts = (self.saved or manifest).prompts  # no call used today's
        if skipped := self.stop.skipped:
            manifest.jobs = [job for job in manifest.jobs if job.id not in skipped]
            say(f"The verdict is settled, so {count(len(skipped), 'conversation')} need not run.")
        cut_short = self.jobs and self.tally.outcomes[CUT_SHORT]
        left = cut_short and open_jobs(manifest, self.folder, Tally(), None).jobs
        manifest.finished = not left and not manifest.exam_unfinished
        if working or not self.saved or manifest.model_dump() != self.saved.model_dump():
            manifest.write(self.folder)

    async def _call_models(self) -> None:
        manifest, launcher = self.manifest, self.launcher
        settings = manifest.settings
        examination = Examination.plan(settings, manifest.prompts, manifest.kinds, manifest.exam)
        manifest.exam = examination.exam
        if why := self.tally.reached():
            raise self.tally.stopped(why)
        async with launcher.opened() as models:
            _check_bots(manifest, models)
            models.recall(manifest.sent)
            for warning in context_warnings(manifest, models.windows()):
                self.watcher.say(warning)
            known = self.saved.settings.specs() if self.saved else ()
            manifest.test_calls.add(await launcher.test(_test_requests(manifest), known))
            for reopen in self.reopenings:  # first, or a kill leaves old endings under new settings
                reopen()
            notice = self._note_resume(self.resumed) if self.resumed else f"Saving to {self.out}."
            manifest.sent, manifest.finished = models.sent(), False
            manifest.write(self.folder)
            self.plan.copy_inputs(self.folder, manifest)
            self.watcher.say(notice)
            exam = ExamToSit(examination, self.exam_calls, self._examined)
            await launcher.run(self._hold_conversations(models), exam)
            manifest.sent, manifest.updated = models.sent(), now()

    def _note_resume(self, resumed: Continuation) -> str:
        """Record it in the manifest, and return what to tell the user."""
        manifest, tally, old = self.manifest, self.tally, resumed.saved.prompts
        changed = {name: text for name, text in old.items() if manifest.prompts.get(name) != text}
        replaced = changed if manifest.outdated_prompts else {}
        start = Start(at=now(), spine=VERSION, grew=resumed.grew, replaced_prompts=replaced)
        manifest.resumed, manifest.outdated_prompts = [*manifest.resumed, start], False
        done = f"{tally.outcomes.total():,} of {count(tally.total, 'conversation')} done."
        said = [
            f"Resuming {self.out}: {done}",
            f"It grows: {', '.join(resumed.grew)}." * bool(resumed.grew),
            "The higher max_tokens is only for those that were cut short." * bool(resumed.raised),
            "An older spine began it, and it goes on with today's prompts." * bool(replaced),
        ]
        return " ".join(filter(None, said))

    def _examined(self) -> None:
        self.manifest.write(self.folder)
        self.watcher.examined(self.manifest)

    async def _hold_conversations(self, models: Models) -> None:
        if not (jobs := self.jobs):
            return
        manifest, watcher = self.manifest, self.watcher
        slow = any(end.route.in_process for end in models.endpoints)
        shown = watcher.turn if slow and manifest.size <= LOCAL_CONCURRENCY else None
        runner = Runner(self.folder, manifest, models, self.tally, watcher.say, shown)
        learner = Learner(Run(self.folder, manifest=manifest), jobs)
        concurrency = learner.at_once(self.launcher.concurrency(len(jobs)))
        first_failures = FirstFailures(self.folder, jobs, self.tally, concurrency)
        needed = map(learner.starting, filter(self.stop.needs, jobs))

        def ended(job: Job) -> None:
            watcher.ended(job)
            first_failures(job)
            self.stop.ended(job)
            learner.ended(job)

        async with workers(runner, concurrency, self.home) as submit:
            hold = partial(submit, Runner.run)
            await work_through(needed, hold, concurrency, self.tally, ended)


def _test_requests(manifest: Manifest) -> dict[str, Request]:
    requests: dict[str, Request] = {}
    for item in {item.kind: item for item in reversed(manifest.items)}.values():
        requests |= protocol_for(item.kind)(manifest.settings).test_requests(item, manifest.prompts)
    return with_vars(requests, manifest.items[0])


async def load_bots(manifest: Manifest, say: Say) -> set[str]:
    """Find what is wrong with the bots of a run, without calling them or opening any model.

    Returns those that keep their own state.
    """
    cast = manifest.settings.cast()
    bots = [(role, spec) for role, spec in cast if not route_of(spec).takes_instructions]
    async with open_models(bots, say) as models:
        _check_bots(manifest, models)
        return {target.spec.label for target in models.playing(TARGET) if target.stateful}


async def dry_run(plan: Plan, out: Path, say: Say) -> CostEstimate:
    """What `start` would still have to pay for."""
    stateful = await load_bots(plan.manifest, say)
    for warning in context_warnings(plan.manifest, {}):
        say(warning)
    if not (out / NAME).exists():
        return estimate(plan.manifest)
    resumed = Continuation(plan, read_manifest(out))
    resumed.check(out)
    manifest = resumed.manifest
    jobs, _, next_turns = open_jobs(manifest, out, Tally(), resumed)
    jobs = [*filter(EarlyStop(Run(out, manifest=manifest), jobs).needs, jobs)]
    for job in (job for job in jobs if job.target in stateful):  # it hears the saved turns again
        next_turns |= {name: 0 for name, _ in job.conversations() if name in next_turns}
    say(f"{out} holds a run, so this counts only what is left to do.")
    return estimate(manifest.model_copy(update={"jobs": jobs}), next_turns)


def _check_bots(manifest: Manifest, models: Models) -> None:
    branching = any(job.branch_after is not None for job in manifest.jobs)
    for target in models.playing(TARGET):
        label = target.spec.label
        if target.stateful and branching:
            raise BadInput(f"{label} keeps its own state, so its conversations cannot branch.")
        if target.stateful and (told := next((i for i in manifest.items if i.history), None)):
            raise BadInput(
                f"{label} keeps its own state, so it cannot be given the history of {told.id}. "
                "Make the customer's earlier messages the question and its followups."
            )
        for item in manifest.items if not target.route.takes_instructions else ():
            for_the_bot(item.vars)  # every secret is set
            if require := getattr(target.model, "require_vars", None):
                require(item.vars, f"the case {item.id}")
        blind = not getattr(target.model, "reports_tools", True)
        if blind and any(item.forbidden_tools for item in manifest.items):
            raise BadInput(
                f"Cases forbid tools, but {label} has no `tool_calls` path to see them by."
            )
        deaf = not getattr(target.model, "takes_system_prompt", True)
        if deaf and manifest.prompts.system_prompt(label):
            raise BadInput(f"{label} has no place for a --system-prompt. See docs/bots.md.")
