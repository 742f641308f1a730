from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Context, Option

import spine
from spine.cli import flags
from spine.cli.output import print_estimate, print_tables, say
from spine.core.errors import BadInput, Halt

if TYPE_CHECKING:
    from spine.runs.saved import Run

_FOR_READING = ("folder", "conversation", "verdicts", "json")
_FOR_TARGET = (
    "system_prompt",
    "target_option",
    "out",
    "dry_run",
    "retry_failed",
    "label",
    "proxy",
    "proxy_option",
)


def replay(
    context: Context,
    folder: flags.Folder,
    conversation: Annotated[
        str | None, Argument(metavar="[ID]", help="A conversation's id or number, or an item's id.")
    ] = None,
    verdicts: flags.Verdicts = None,
    judge: flags.Judge = None,
    judge_option: flags.RoleOption = None,
    second_judge: flags.SecondJudge = None,
    second_judge_option: flags.RoleOption = None,
    judge_context: flags.JudgeContext = None,
    exam: flags.Exam = None,
    rubric: flags.Rubric = None,
    single_verdict: flags.SingleVerdict = None,
    drift: Annotated[
        bool | None, Option("--drift", help="Find where each reasoning trace first drifts.")
    ] = None,
    target: flags.Target = None,
    target_option: flags.RoleOption = None,
    proxy: Annotated[
        str | None, Option(metavar="MODEL", help="Goes on where the saved user turns end.")
    ] = None,
    proxy_option: flags.RoleOption = None,
    system_prompt: flags.SystemPrompt = None,
    retry_failed: flags.RetryFailed = None,
    label: flags.Label = None,
    concurrency: flags.Concurrency = None,
    max_cost: flags.MaxCost = None,
    max_tokens_total: flags.MaxTokens = None,
    out: flags.Out = None,
    dry_run: flags.DryRun = None,
    json: flags.Json = None,
) -> None:
    """List a run's conversations, or show one.

    With --judge, score the run again. With --target, put its user turns to another model.
    """
    from spine.cli.dialogue import show
    from spine.runs.saved import Run  # the rest of the API would slow its start

    run, given = Run(folder, verdicts), flags.given(context, *_FOR_READING)
    needless = [] if target else [name for name in given if name in _FOR_TARGET or not judge]
    if needless:
        needed = "--target" if needless[0] in _FOR_TARGET else "--judge or --target"
        raise BadInput(f"--{needless[0].replace('_', '-')} goes with {needed}.")
    if target:
        _retarget(run, given, as_json=json)
    elif not judge:
        show(run, conversation, as_json=bool(json))
    else:
        run = _rejudged(run, given, quiet=bool(json or conversation))
        if json or conversation:
            show(run, conversation, as_json=bool(json))


def _retarget(run: "Run", given: dict[str, Any], *, as_json: bool | None) -> None:
    from spine.cli.launch import resumable, show_results

    if "dry_run" in given:
        print_estimate(lambda: spine.estimate(source=run, **given), as_json=as_json)
        return
    with resumable(has_out="out" in given) as progress:
        done = spine.retarget(run, say=progress, **given)
    show_results(done, as_json=as_json)


def _rejudged(run: "Run", given: dict[str, Any], *, quiet: bool) -> "Run":
    from spine.cli.launch import resumable
    from spine.reports.changes import change_tables

    first = spine.load(run.folder.absolute())
    with resumable() as progress:
        second = spine.rejudge(first, say=progress, **given)
    say(f"The new verdicts are called {second.verdicts}. Give that name to --verdicts.")
    if second.exam:
        say(second.exam.summary(second.manifest.kinds))
    if not any(turn.grade for c in second.conversations(text=False) for turn in c.turns):
        raise Halt("The judge gave no usable verdict.")
    if not quiet:
        print_tables(change_tables(first, second))
    return second
