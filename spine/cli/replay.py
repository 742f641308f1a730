"""`replay`: read a run, score it again, or put its user turns to another target."""

from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument

import spine
from spine.cli import flags
from spine.cli.output import print_estimate, print_tables, say
from spine.errors import BadInput, Halt
from spine.planning.options import TAKEN_BY

if TYPE_CHECKING:
    from spine.runs.saved import Run


@flags.with_settings(*TAKEN_BY["rejudge"], *TAKEN_BY["retarget"], defaults=False)
def replay(
    folder: flags.Folder,
    conversation: Annotated[
        str | None, Argument(metavar="[ID]", help="A conversation's id or number, or an item's id.")
    ] = None,
    verdicts: flags.Verdicts = None,
    out: flags.Out = None,
    dry_run: flags.DryRun = None,
    json: flags.Json = None,
    **options: Any,
) -> None:
    """List a run's conversations, or show one.

    With --judge, score the run again. With --target, put its user turns to another model.
    """
    from spine.cli.dialogue import show
    from spine.runs.saved import Run  # the rest of the API would slow its start

    run, given = Run(folder, verdicts), options | flags.given(out=out, dry_run=dry_run)
    target, judge, for_judge = options.get("target"), options.get("judge"), TAKEN_BY["rejudge"]
    needless = [] if target else [name for name in given if name not in for_judge or not judge]
    if needless:
        needed = "--judge or --target" if needless[0] in for_judge else "--target"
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

    if given.pop("dry_run", None):
        print_estimate(lambda: spine.estimate(source=run, **given), as_json=as_json)
        return
    with resumable(has_out="out" in given) as progress:
        done = spine.retarget(run, say=progress, **given)
    show_results(done, as_json=as_json)


def _rejudged(run: "Run", given: dict[str, Any], *, quiet: bool) -> "Run":
    from spine.cli.launch import resumable
    from spine.comparisons.changes import change_tables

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
