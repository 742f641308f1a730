import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Exit, Option

import spine
from spine.cli import flags
from spine.cli.output import print_json, say
from spine.core.errors import Halt
from spine.text import count, printable


def shrink(
    context: Context,
    folder: flags.Folder,
    out: Annotated[Path, Option(metavar="CASES", help="A .yaml, .csv or .jsonl file.")],
    conversation: Annotated[
        str | None, Argument(metavar="[ID]", help="One conversation. [default: every collapse]")
    ] = None,
    trials: Annotated[
        int | None, Option(metavar="N", help="For each script that is tried. [default: 5]")
    ] = None,
    target_option: flags.RoleOption = None,
    judge_option: flags.RoleOption = None,
    concurrency: flags.Concurrency = None,
    max_cost: flags.MaxCost = None,
    max_tokens_total: flags.MaxTokens = None,
    json: flags.Json = None,
) -> None:
    """Cut collapses down to the messages that cause them, and save those as cases."""
    from spine.analysis.tables import Figure
    from spine.cli.launch import resumable

    with resumable(always_saved=True) as progress:
        options = flags.given(context, "folder", "conversation", "json")
        found = spine.shrink(folder, conversation, say=progress, **options)
    for each in found:
        if json:
            print_json(each, one_line=True)
            continue
        done = each.result
        often = f"It collapses in {Figure(done.reproduces)} of fresh trials."
        said = {
            "reproduces": f"{len(done.followups)} of {count(done.messages, 'message')}. {often}",
            "does_not_reproduce": f"does not reproduce, so it is left out. {often}",
            "cannot_tell": "cannot tell, since no trial could be used.",
        }[done.status]
        lost = ", ".join(f"{n} {cause}" for cause, n in done.unusable_trials.items())
        lines = [f"{done.id}: {said}" + f" Trials left out: {lost}." * bool(lost)]
        lines += [f"  {place}. {text}" for place, text in enumerate(done.followups, 1)]
        print("\n".join(map(printable, lines)))
    if not (written := sum(bool(each["followups"]) for each in found)):
        say(f"spine: No collapse came again, so {out} was not written. More --trials may find it.")
        raise Exit(Halt.exit_code)
    again = f"spine run --scenarios {shlex.quote(str(out))} --tactics script --target MODEL"
    say(f"{out} holds {count(written, 'case')} of this run. To run the file: {again}")
