"""spine from Python. Each function returns what its command prints with `--json`, or a `Run`."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Generic, TypedDict, TypeVar, Unpack

import yaml

from spine import drafting, shrinking
from spine.analysis.result import Result
from spine.core.errors import BadInput
from spine.core.settings import OF_READING, Settings, validate
from spine.reports import exports, gating
from spine.reports.calibration import Calibration, calibration
from spine.reports.compare import compare as _compare
from spine.reports.contrast import Comparison
from spine.reports.gating.decision import Decision
from spine.reports.planning import StudyPlan, pilot_cost, plan_study
from spine.reports.records import Record, turn_rows
from spine.reports.review import SIZE, Reviewed, draw, label_by_model, read_sheet, write_sheet
from spine.reports.summary import Report, named, summarize
from spine.runs.banks import reading_of
from spine.runs.calibrate import judge_labelled
from spine.runs.config import merged, split_command
from spine.runs.context import context_warnings, known_windows
from spine.runs.derive import plan_fork, plan_scripted
from spine.runs.estimate import EXAM, CostEstimate
from spine.runs.estimate import estimate as _estimate
from spine.runs.plan import Plan, plan_run
from spine.runs.rejudge import judges_only
from spine.runs.rejudge import rejudge as _rejudge
from spine.runs.resume import default_folder
from spine.runs.saved import Run, open_runs
from spine.runs.start import load_bots, start
from spine.runs.trials import FAIL_ON
from spine.runs.watch import Watcher, run_sync

R = TypeVar("R", bound=Result)
Say = Callable[[str], None]
Folder = str | Path
Source = Run | str | Path
ModelName = str | Mapping[str, Any]  # a name, or {"model": name, option: value, ...}


class Options(TypedDict, total=False):
    """The flags of `spine run`, by the same names."""

    target: ModelName | Sequence[ModelName]
    proxy: ModelName
    judge: ModelName | Sequence[ModelName]
    second_judge: ModelName
    judge_context: int
    exam: Folder
    target_option: Mapping[str, Any]
    proxy_option: Mapping[str, Any]
    judge_option: Mapping[str, Any]
    second_judge_option: Mapping[str, Any]
    scenarios: Folder | Sequence[Folder]
    columns: str | Mapping[str, str]
    encoding: str
    sheet: str
    answers_from: int
    language: str
    persona: Folder
    rubric: Folder | Sequence[Folder]
    tactics: str
    learn_from: Folder
    tactic_file: Folder
    turns: int
    limit: int
    repeats: int
    seed: int
    system_prompt: str
    no_stop: bool
    press_anyway: bool
    single_verdict: bool
    recheck: bool
    drift: bool
    wordings: int
    concurrency: int
    max_cost: float
    max_tokens_total: int
    ray: str
    label: str
    until_decided: float
    retry_failed: bool
    failed_in: Folder
    protocol_option: Mapping[str, Any]
    tool_results: Mapping[str, Any]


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
    **options: Unpack[Options],
) -> Run:
    """Hold the conversations, or resume or grow them. Raises `Halt` if the run stops early."""
    return run_sync(arun(out, config=config, say=say, **options))


async def arun(
    out: Folder | None = None,
    *,
    config: Folder | None = None,
    say: Say = print,
    **options: Unpack[Options],
) -> Run:
    """`run`, on the caller's event loop. Cancelling it leaves a run that can be resumed."""
    values, command = split_command(merged(config, options))
    if command.dry_run:
        raise BadInput(f"{config} asks for a dry run. Call spine.estimate for that.")
    return await _start(plan_run(values, say), out or command.out, say, command.retry_failed)


def fork(
    source: Source,
    at: int,
    out: Folder | None = None,
    *,
    by: str = "channel",
    say: Say = print,
    **options: Unpack[Options],
) -> Run:
    """Continue each conversation after turn `at`, once per channel or tactic."""
    values, command = split_command(merged(None, options))
    return run_sync(_start(plan_fork(load(source), at, by, values), out, say, command.retry_failed))


def retarget(
    source: Source, out: Folder | None = None, *, say: Say = print, **options: Unpack[Options]
) -> Run:
    """Put the saved user turns to another `target`."""
    values, command = split_command(merged(None, options))
    return run_sync(_start(plan_scripted(load(source), values), out, say, command.retry_failed))


def estimate(
    config: Folder | None = None,
    *,
    source: Source | None = None,
    at: int | None = None,
    by: str = "channel",
    say: Say = lambda notice: None,
    **options: Unpack[Options],
) -> Returned[CostEstimate]:
    """Calls, tokens and dollars by role. It loads the bots, and calls nothing.

    With a `source` it is for `retarget`, and with `at` as well for `fork`.
    """
    values, _ = split_command(merged(config, options))
    if source is None:
        plan = plan_run(values, say)
    else:
        saved = load(source)
        plan = plan_scripted(saved, values) if at is None else plan_fork(saved, at, by, values)
    run_sync(load_bots(plan.manifest, say))
    for warning in context_warnings(plan.manifest, known_windows(plan.manifest)):
        say(warning)
    return Returned(_estimate(plan.manifest))


def rejudge(source: Source, *, say: Say = print, **options: Unpack[Options]) -> Run:
    """Score a run again with another `judge`, and return it as that judge reads it."""
    saved = load(source)
    return Run(saved.folder, run_sync(_rejudge(saved, merged(None, options), _watcher(say))))


def report(*sources: Source) -> Returned[Report]:
    return Returned(summarize(open_runs(sources)))


def compare(*sources: Source, by: str = "channel") -> Returned[Comparison]:
    return Returned(_compare(named(open_runs(sources)), by))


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
) -> Returned[Decision]:
    """Its "verdict" is "pass", "fail" or "cannot_tell"."""
    before = load(baseline) if baseline else None
    limits = gating.Limits(max_collapse, before, margin, min_update, fail_on, max_age)
    return Returned(gating.gate(named(open_runs([source, *more])), limits))


def plan(
    *,
    rate: float | None = None,
    max_collapse: float | None = None,
    difference: float | None = None,
    power: float = 0.8,
    pilot: Source | None = None,
    config: Folder | None = None,
    **options: Unpack[Options],
) -> Returned[StudyPlan]:
    """The items that a gate or a comparison needs. With models or a `pilot`, also their cost."""
    tried = load(pilot) if pilot else None
    found = plan_study(rate, max_collapse, difference, power, tried)
    sides = 1 if difference is None else 2
    if config or options.get("target"):
        run = plan_run(split_command(merged(config, options))[0], lambda notice: None).manifest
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
    **options: Unpack[Options],
) -> Returned[Reviewed]:
    """Write a blind sample to `out`, read `labels` back, or have a stronger `judge` label one."""
    saved, values = load(source), merged(None, options)
    if [out, labels, values.get("judge")].count(None) != 2:
        raise BadInput("Give one of --out SHEET, --labels SHEET and --judge MODEL.")
    if labels:
        return Returned(read_sheet(saved, Path(labels), labelled_by))
    chosen = draw(saved, size, values.get("seed", 0))
    if out:
        return Returned(write_sheet(saved, chosen, Path(out)))
    return Returned(run_sync(label_by_model(saved, chosen, values, _watcher(say))))


def calibrate(
    file: Folder | None = None, *, say: Say = print, **options: Unpack[Options]
) -> Returned[Calibration]:
    path, values = Path(file) if file else None, merged(None, options)
    return Returned(calibration(run_sync(judge_labelled(path, values, _watcher(say)))))


def draft(
    file: Folder,
    *,
    model: ModelName,
    out: Folder,
    size: int = drafting.SIZE,
    model_option: Mapping[str, Any] | None = None,
    say: Say = print,
    **options: Unpack[Options],
) -> Returned[drafting.Drafted]:
    """Have cases written from a document. It takes the caps, and the options for reading files."""
    values = merged(None, {**options, "judge": model, "judge_option": model_option})
    how = {name: values.pop(name) for name in OF_READING if name in values}
    settings, reading = judges_only(values), reading_of(validate(Settings, how))
    work = drafting.draft(Path(file), Path(out), size, settings, reading, _watcher(say))
    return Returned(run_sync(work))


def shrink(
    source: Source,
    conversation: str | None = None,
    *,
    out: Folder,
    trials: int = shrinking.TRIALS,
    say: Say = print,
    **options: Unpack[Options],
) -> list[Returned[shrinking.Shrunk]]:
    """Cut each collapse down to the messages that cause it, and write those to `out` as cases."""
    values = merged(None, options)
    work = shrinking.shrink(load(source), conversation, Path(out), trials, values, _watcher(say))
    return [*map(Returned, run_sync(work))]


def export(source: Source, *, format: str, out: Folder) -> list[Path]:
    """Write the run as "inspect" logs or as "chats", and return the files."""
    return exports.export(load(source), format.lower(), Path(out))


async def _start(plan: Plan, out: Folder | None, say: Say, retry_failed: bool) -> Run:
    plan.retry_failed = retry_failed
    return await start(plan, Path(out) if out else default_folder(plan), _watcher(say))


def _watcher(say: Say) -> Watcher:
    return say if isinstance(say, Watcher) else Watcher(say)
