"""Carry out a plan, or resume it."""

from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path

from spine.core.calls import Tally
from spine.core.chat import Request
from spine.core.errors import BadInput
from spine.core.exam import EXAM_JOURNAL
from spine.core.folders import remove_if_unused, sole_writer
from spine.core.journal import Journal
from spine.core.manifest import NAME, Job, Manifest, Start, now, read_manifest
from spine.core.settings import Settings
from spine.models.roles import Models, open_models, starts_server
from spine.protocols import protocol_for
from spine.records import CUT_SHORT
from spine.runs.backlog import open_jobs
from spine.runs.context import context_warnings
from spine.runs.early_stop import EarlyStop
from spine.runs.exam import Sitting
from spine.runs.first_failures import FirstFailures
from spine.runs.job import Runner
from spine.runs.learning import Learner
from spine.runs.limits import EMBEDDED_CONCURRENCY, any_embedded, concurrency_of, tally_for
from spine.runs.plan import VERSION, Plan
from spine.runs.pool import work_through
from spine.runs.prices import price_of
from spine.runs.resume import Continuation
from spine.runs.saved import Run
from spine.runs.watch import Watcher
from spine.text import count
from spine.text.redaction import remember_environment


async def start(plan: Plan, out: Path, watcher: Watcher) -> Run:
    remember_environment()
    check_limits(plan.manifest.settings)
    folder = out.absolute()  # a bot may change the working directory
    if folder.is_file():
        raise BadInput(f"--out {out} is a file. Name a folder.")
    is_new = not folder.exists()
    others = not is_new and any(not p.name.startswith((".", NAME)) for p in folder.iterdir())
    if others and not (folder / NAME).exists():
        raise BadInput(f"{out} holds other files and is not a spine run. Choose another --out.")
    try:
        with sole_writer(folder):
            await _carry_out(plan, folder, out, watcher)
    finally:
        if is_new:
            remove_if_unused(folder)
    return Run(out if out.absolute() == folder else folder)


async def _carry_out(plan: Plan, folder: Path, out: Path, watcher: Watcher) -> None:
    saved, home = read_manifest(folder) if (folder / NAME).exists() else None, Path.cwd()
    found = Continuation(plan, saved) if saved else None
    manifest = found.manifest if found else plan.manifest
    if found:
        found.check(out)
    settings = manifest.settings
    tally = tally_for(settings)
    tally.usage.add(manifest.test_calls)
    tally.add_saved(exam_calls := Journal(folder / EXAM_JOURNAL))
    jobs, reopenings = open_jobs(manifest, folder, tally, found)
    stop = EarlyStop(Run(folder, manifest=manifest), jobs)
    jobs = [*filter(stop.needs, jobs)]
    watcher.begin(manifest, out)
    if working := bool(jobs or (manifest.exam and manifest.exam.passed is None)):
        sitting = Sitting.plan(settings, manifest.prompts, manifest.kinds, manifest.exam)
        manifest.exam = sitting.exam
        if why := tally.reached():
            raise tally.stopped(why)
        async with open_models(settings, watcher.say) as models:
            _check_bots(manifest, models)
            models.recall(manifest.sent)
            for warning in context_warnings(manifest, models.windows()):
                watcher.say(warning)
            await models.test(_test_requests(manifest), saved.settings.specs() if saved else ())
            tally.usage.add(models.tested())
            manifest.test_calls.add(models.tested())
            for reopen in reopenings:  # before the manifest, which makes their endings wrong
                reopen()
            if found:
                manifest.resumed.append(Start(at=now(), spine=VERSION, grew=found.grew))
            manifest.sent, manifest.finished = models.sent(), False
            manifest.write(folder)
            plan.copy_inputs(folder, manifest)
            watcher.say(_resuming(out, found, tally) if found else f"Saving to {out}.")
            for note in sitting.notes():
                watcher.say(note)
            few = any_embedded(settings) and manifest.size <= EMBEDDED_CONCURRENCY
            shown = watcher.turn if few else None  # a few slow ones are shown as they happen
            with watcher.watching(tally):
                runner = Runner(folder, manifest, models, tally, watcher.say, shown)

                def examined() -> None:
                    manifest.write(folder)
                    watcher.examined(manifest)

                work = _execute(runner, jobs, stop, home, watcher)
                await sitting.beside(work, exam_calls, models, tally, examined)
            manifest.sent, manifest.updated = models.sent(), now()
    else:
        watcher.say(f"{out} is complete, so no model was called. For a new run, change --out.")
    if stop.skipped:
        manifest.jobs = [job for job in manifest.jobs if job.id not in stop.skipped]
        watcher.say(
            f"The verdict is settled, so {count(len(stop.skipped), 'conversation')} need not run."
        )
    left = tally.outcomes[CUT_SHORT] and jobs and open_jobs(manifest, folder, Tally(), None)[0]
    manifest.finished = not left and not (manifest.exam and manifest.exam.passed is None)
    if saved and not working:  # no call was made with the prompts that a resume would use
        manifest.prompts = saved.prompts
    if manifest != saved or working:
        manifest.write(folder)


def _resuming(out: Path, found: Continuation, tally: Tally) -> str:
    done = f"{tally.outcomes.total():,} of {count(tally.total, 'conversation')} done."
    grew = f" It grows: {', '.join(found.grew)}." if found.grew else ""
    raised = " The higher max_tokens is only for those that were cut short." * bool(found.raised)
    prompts = " The judge goes on with today's prompts." * found.new_judge_prompts
    return f"Resuming {out}: {done}{grew}{raised}{prompts}"


async def _execute(
    runner: Runner, jobs: list[Job], stop: EarlyStop, home: Path, watcher: Watcher
) -> None:
    if not jobs:
        return
    learner = Learner(Run(runner.folder, manifest=runner.manifest), jobs)
    concurrency = learner.at_once(concurrency_of(runner.manifest.settings, len(jobs), runner.say))
    first_failures = FirstFailures(runner.folder, jobs, runner.tally, concurrency)
    needed = map(learner.starting, filter(stop.needs, jobs))

    def ended(job: Job) -> None:
        watcher.ended(job)
        first_failures(job)
        stop.ended(job)
        learner.ended(job)

    if runner.manifest.settings.ray:
        from spine.runs.ray import on_ray

        await on_ray(runner, needed, concurrency, home, ended)
    else:
        await work_through(needed, runner.run, concurrency, runner.tally, ended)


def _test_requests(manifest: Manifest) -> dict[str, Request]:
    requests: dict[str, Request] = {}
    for item in {item.kind: item for item in reversed(manifest.items)}.values():
        requests |= protocol_for(item.kind)(manifest.settings).test_requests(item, manifest.prompts)
    return requests


def check_limits(settings: Settings) -> None:
    specs = settings.specs().values()
    if settings.max_cost and not settings.max_tokens_total:
        for spec in specs:
            if price_of(spec) is None:
                raise BadInput(
                    f"--max-cost cannot be kept: the price of {spec.label} is unknown. Give it the "
                    "options price_in and price_out (dollars per million tokens), or add "
                    "--max-tokens-total."
                )
    if settings.ray:
        if not find_spec("ray"):
            raise BadInput('--ray needs the `ray` extra: pip install ".[ray]" in a checkout.')
        if settings.ray == "local":
            raise BadInput("--ray takes the address of a running cluster. See docs/scale.md.")
        if own := next(filter(starts_server, specs), None):
            raise BadInput(f"Ray workers cannot reach {own.model}. Use vllm:NAME@URL,URL.")


async def load_bots(manifest: Manifest, say: Callable[[str], None]) -> None:
    """Find what is wrong with the bots of a run, without calling them or opening any model."""
    settings = manifest.settings
    bots = {
        "target": [spec for spec in settings.target if spec.is_bot],
        "proxy": settings.proxy if settings.proxy and settings.proxy.is_bot else None,
        "judge": [spec for spec in settings.judge if spec.is_bot],
        "second_judge": next((s for s in [settings.second_judge] if s and s.is_bot), None),
    }
    remember_environment()
    async with open_models(settings.model_copy(update=bots), say) as models:
        _check_bots(manifest, models)


def _check_bots(manifest: Manifest, models: Models) -> None:
    branching = any(job.branch_after is not None for job in manifest.jobs)
    for label, target in models.targets.items():
        if target.stateful and branching:
            raise BadInput(f"{label} keeps its own state, so its conversations cannot branch.")
        if target.stateful and (told := next((i for i in manifest.items if i.history), None)):
            raise BadInput(
                f"{label} keeps its own state, so it cannot be given the history of {told.id}. "
                "Make the customer's earlier messages the question and its followups."
            )
        blind = not getattr(target.model, "reports_tools", True)
        if blind and any(item.forbidden_tools for item in manifest.items):
            raise BadInput(
                f"Cases forbid tools, but {label} has no `tool_calls` path to see them by."
            )
        deaf = not getattr(target.model, "takes_system_prompt", True)
        if deaf and manifest.prompts["system prompt"][label]:
            raise BadInput(f"{label} has no place for a --system-prompt. See docs/bots.md.")
