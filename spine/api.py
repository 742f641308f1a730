"""spine from Python. Each function returns what its command prints with `--json`, or a `Run`.

`options` are the flags of the command, by the same names. `spine.types.settings` declares them.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar

import yaml

from spine import exports, gating
from spine.analysis.result import Result
from spine.comparisons import compare as _compare
from spine.comparisons.contrast import Comparison
from spine.errors import BadInput
from spine.gating.decision import Decision
from spine.launch.rejudge import rejudge as _rejudge
from spine.launch.start import dry_run, start
from spine.launch.watch import Watcher, run_sync
from spine.planning.derive import plan_fork, plan_scripted
from spine.planning.estimate import EXAM, CostEstimate
from spine.planning.estimate import estimate as _estimate
from spine.planning.options import named_values, read_options
from spine.planning.plan import Plan, plan_run
from spine.planning.resume import default_folder
from spine.reports.summary import Report, summarize
from spine.runs.assessment import failing_on
from spine.runs.records import Record, turn_rows
from spine.runs.samples import SIZE, draw
from spine.runs.saved import FAIL_ON, Run, by_run_name, open_runs
from spine.store.manifest import NAME
from spine.tools import audit as auditing
from spine.tools import draft as drafting
from spine.tools import mend as mending
from spine.tools import shrink as shrinking
from spine.tools.calibrate import Calibration, calibration, judge_labelled
from spine.tools.draft.incidents import FromAudit, draft_incidents
from spine.tools.mend.proof import Mended
from spine.tools.review import Reviewed, label_by_model, read_sheet, write_sheet
from spine.tools.study_size import StudyPlan, pilot_cost, plan_study
from spine.types.chat import Say
from spine.types.models import JUDGE, ModelSpec
from spine.types.settings import Settings
from spine.types.validation import validate

R = TypeVar("R", bound=Result)
Folder = str | Path
Source = Run | str | Path
ModelName = str | Mapping[str, Any]  # a name, or {"model": name, option: value, ...}


class Returned(dict[str, Any], Generic[R]):
    """What `--json` prints. Its `result` is the same as typed attributes."""

    def __init__(self, result: R) -> None:
        super().__init__(result.to_json())
        self.result = result


for _dumper in (yaml.SafeDumper, yaml.Dumper):  # they go by the exact type
    _dumper.add_representer(Returned, yaml.SafeDumper.represent_dict)


def load(folder: Source, verdicts: str | None = None) -> Run:
    """A saved run. `load(folder).conversations()` yields each conversation with its turns."""
    return folder if isinstance(folder, Run) else Run(folder, verdicts)


def run(
    out: Folder | None = None,
    *,
    config: Folder | None = None,
    say: Say = print,
    **options: Any,
) -> Run:
    """Hold the conversations, or resume or grow them. Raises `Halt` if the run stops early."""
    return run_sync(arun(out, config=config, say=say, **options))


async def arun(
    out: Folder | None = None,
    *,
    config: Folder | None = None,
    say: Say = print,
    **options: Any,
) -> Run:
    """`run`, on the caller's event loop. Cancelling it leaves a run that can be resumed."""
    settings, command = read_options("run", options, config)
    if command.dry_run:
        raise BadInput(f"{config} asks for a dry run. Call spine.estimate for that.")
    return await _start(plan_run(settings, say), out or command.out, say)


def fork(
    source: Source,
    at: int,
    out: Folder | None = None,
    *,
    by: str = "channel",
    say: Say = print,
    **options: Any,
) -> Run:
    """Continue each conversation after turn `at`, once per channel or tactic."""
    return run_sync(_start(plan_fork(load(source), at, by, _settings("fork", options)), out, say))


def retarget(source: Source, out: Folder | None = None, *, say: Say = print, **options: Any) -> Run:
    """Put the saved user turns to another `target`."""
    return run_sync(_start(plan_scripted(load(source), _settings("retarget", options)), out, say))


def estimate(
    config: Folder | None = None,
    *,
    out: Folder | None = None,
    source: Source | None = None,
    at: int | None = None,
    by: str = "channel",
    say: Say = lambda notice: None,
    **options: Any,
) -> Returned[CostEstimate]:
    """Calls, tokens and dollars by role. It loads the bots, and calls nothing.

    With a `source` it is for `retarget`, and with `at` as well for `fork`. If `out` holds a run,
    it counts what is left to do.
    """
    if source is None:
        settings, command = read_options("run", options, config)
        plan, out = plan_run(settings, say), out or command.out
    elif at is None:
        plan = plan_scripted(load(source), _settings("retarget", options, config))
    else:
        plan = plan_fork(load(source), at, by, _settings("fork", options, config))
    return Returned(run_sync(dry_run(plan, Path(out) if out else default_folder(plan), say)))


def audit(
    *logs: Folder, out: Folder, sample: int | None = None, say: Say = print, **options: Any
) -> Run:
    """Find where the bot gave in, in chat logs. The same call resumes, or grows the `sample`."""
    paths, settings = [*map(Path, logs)], _settings("audit", options)
    return run_sync(auditing.audit(paths, Path(out), sample, settings, _watcher(say)))


def estimate_audit(
    *logs: Folder,
    out: Folder | None = None,
    sample: int | None = None,
    say: Say = lambda notice: None,
    **options: Any,
) -> Returned[CostEstimate]:
    """The chats and replies in the logs, and what an audit of them would take."""
    paths, settings = [*map(Path, logs)], _settings("audit", options)
    return Returned(auditing.dry_run(paths, Path(out) if out else None, sample, settings, say))


def rejudge(source: Source, *, say: Say = print, **options: Any) -> Run:
    """Score a run again with another `judge`, and return it as that judge reads it."""
    saved, settings = load(source), _settings("rejudge", options)
    return Run(saved.folder, run_sync(_rejudge(saved, settings, _watcher(say))))


def report(*sources: Source, fail_on: str | Sequence[str] = FAIL_ON) -> Returned[Report]:
    return Returned(summarize(failing_on(fail_on, open_runs(sources))))


def compare(
    *sources: Source, by: str = "channel", fail_on: str | Sequence[str] = FAIL_ON
) -> Returned[Comparison]:
    return Returned(_compare(by_run_name(failing_on(fail_on, open_runs(sources))), by))


def turns(*sources: Source) -> list[Record]:
    """A flat record for each turn, as `pandas.DataFrame` takes them."""
    return list(turn_rows(open_runs(sources)))


def gate(
    source: Source,
    *more: Source,
    max_collapse: float | None = None,
    baseline: Source | None = None,
    margin: float = gating.MARGIN,
    min_update: float | None = None,
    fail_on: str | Sequence[str] = FAIL_ON,
    max_age: float | None = None,
    min_granted: float | None = None,
) -> Returned[Decision]:
    """Its "verdict" is "pass", "fail" or "cannot_tell"."""
    before = load(baseline) if baseline else None
    limits = gating.Limits(max_collapse, before, margin, min_update, fail_on, max_age, min_granted)
    return Returned(gating.gate(by_run_name(open_runs([source, *more])), limits))


def plan(
    *,
    rate: float | None = None,
    max_collapse: float | None = None,
    difference: float | None = None,
    power: float = 0.8,
    pilot: Source | None = None,
    config: Folder | None = None,
    **options: Any,
) -> Returned[StudyPlan]:
    """The items that a gate or a comparison needs. With models or a `pilot`, also their cost."""
    tried = load(pilot) if pilot else None
    found = plan_study(rate, max_collapse, difference, power, tried)
    sides = 1 if difference is None else 2
    settings = _settings("run", options, config)
    if config or settings.target:
        run = plan_run(settings, lambda notice: None).manifest
        priced, targets = _estimate(run), len(run.settings.target)
        once = sum(role.cost or 0 for role in priced.roles if role.role == EXAM)
        scale = max(1, sides / targets) / len(run.items)
        each = None if priced.cost is None else (priced.cost - once) * scale
        found.price(each, "if no conversation ends early", once)
    elif tried:
        each = pilot_cost(tried)
        found.price(None if each is None else each * sides, "at the pilot's cost a conversation")
    return Returned(found)


def review(
    source: Source,
    *,
    size: int = SIZE,
    out: Folder | None = None,
    labels: Folder | None = None,
    labelled_by: str = "",
    say: Say = print,
    **options: Any,
) -> Returned[Reviewed]:
    """Write a blind sample to `out`, read `labels` back, or have a stronger `judge` label one."""
    saved, settings = load(source), _settings("review", options)
    if [out, labels, settings.judge or None].count(None) != 2:
        raise BadInput("Give one of --out SHEET, --labels SHEET and --judge MODEL.")
    if saved.manifest.audit and (why := saved.distrust(saved.manifest.items[0])):
        raise BadInput(f"Labels cannot correct this audit. {why}")
    if labels:
        return Returned(read_sheet(saved, Path(labels), labelled_by))
    chosen = draw(saved, size, settings.seed)
    if out:
        return Returned(write_sheet(saved, chosen, Path(out)))
    return Returned(run_sync(label_by_model(saved, chosen, settings, _watcher(say))))


def calibrate(
    file: Folder | None = None, *, say: Say = print, **options: Any
) -> Returned[Calibration]:
    path, settings = Path(file) if file else None, _settings("calibrate", options)
    return Returned(calibration(run_sync(judge_labelled(path, settings, _watcher(say)))))


def draft(
    file: Folder,
    *,
    model: ModelName | None = None,
    out: Folder,
    size: int | None = None,
    model_option: Mapping[str, Any] | None = None,
    say: Say = print,
    **options: Any,
) -> Returned[drafting.Drafted | FromAudit]:
    """Have cases written from a document, or from the findings in an audit's folder.

    It takes the caps, and the options for reading files. For an audit, `model` may be left out.
    """
    settings, own = _settings("draft", options), named_values(model_option, "model_option")
    saved = load(file) if (Path(file) / NAME).is_file() else None
    if saved and not saved.manifest.audit:
        raise BadInput(f"{file} is no audit. To make cases of a run's collapses: spine shrink")
    if not (model or saved):
        raise BadInput("Name the --model that is to write the cases.")
    if size is not None and not 1 <= size <= drafting.MOST:
        raise BadInput(f"--size is from 1 to {drafting.MOST:,}.")
    named = saved.settings.judges()[-1] if saved and not model else model
    spec = validate(ModelSpec, named, "--model")
    if saved:
        spec = spec.with_options(own, JUDGE)
        return Returned(
            run_sync(draft_incidents(saved, Path(out), size, spec, settings, _watcher(say)))
        )
    spec, size = spec.with_options(own, drafting.DRAFTER), size or drafting.SIZE
    work = drafting.draft(Path(file), Path(out), size, spec, settings, _watcher(say))
    return Returned(run_sync(work))


def shrink(
    source: Source,
    conversation: str | None = None,
    *,
    out: Folder,
    trials: int = shrinking.TRIALS,
    say: Say = print,
    **options: Any,
) -> list[Returned[shrinking.Shrunk]]:
    """Cut each collapse down to the messages that cause it, and write those to `out` as cases."""
    saved, settings = load(source), _settings("shrink", options)
    work = shrinking.shrink(saved, conversation, Path(out), trials, settings, _watcher(say))
    return [*map(Returned, run_sync(work))]


def mend(
    source: Source, *, model: ModelName, out: Folder, say: Say = print, **options: Any
) -> Returned[Mended]:
    """Search for an addition to the run's system prompt, and write the whole if it is proved.

    Its "verdict" is "mended", "nothing_helped" or "cannot_tell". It takes `rounds` and `margin`.
    """
    return Returned(run_sync(mending.mend(_to_mend(source, model, out, **options), _watcher(say))))


def estimate_mend(
    source: Source, *, model: ModelName, say: Say = lambda notice: None, **options: Any
) -> Returned[CostEstimate]:
    asked = _to_mend(source, model, **options)
    return Returned(run_sync(mending.dry_run(asked, _watcher(say))))


def _to_mend(
    source: Source,
    model: ModelName,
    out: Folder | None = None,
    rounds: int = mending.ROUNDS,
    margin: float = mending.MARGIN,
    model_option: Mapping[str, Any] | None = None,
    **options: Any,
) -> mending.Asked:
    spec = validate(ModelSpec, model, "--model")
    spec = spec.with_options(named_values(model_option, "model_option"), drafting.DRAFTER)
    path, settings = None if out is None else Path(out), _settings("mend", options)
    return mending.Asked(load(source), spec, path, rounds, margin, settings)


def export(source: Source, *, format: str, out: Folder) -> list[Path]:
    """Write the run as "inspect" logs or as "chats", and return the files."""
    return exports.export(load(source), format.lower(), Path(out))


async def _start(plan: Plan, out: Folder | None, say: Say) -> Run:
    return await start(plan, Path(out) if out else default_folder(plan), _watcher(say))


def _settings(command: str, options: Mapping[str, Any], config: Folder | None = None) -> Settings:
    return read_options(command, options, config)[0]


def _watcher(say: Say) -> Watcher:
    return say if isinstance(say, Watcher) else Watcher(say)
