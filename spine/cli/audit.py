"""`audit`: read the chats that a bot has really had."""

import shlex
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

import spine
from spine.cli import flags
from spine.cli.output import print_estimate, say
from spine.errors import BadInput
from spine.planning.options import TAKEN_BY


@flags.with_settings(*TAKEN_BY["audit"])
def audit(
    logs: Annotated[list[Path], Argument(help="Chat logs: files or folders. See docs/logs.md.")],
    out: flags.Out = None,
    sample: Annotated[
        int | None, Option(metavar="N", min=1, help="Read only this many chats, drawn at random.")
    ] = None,
    dry_run: flags.DryRun = None,
    json: flags.Json = None,
    **options: Any,
) -> None:
    """Find where a bot gave in under pushback, in its chat logs."""
    from spine.cli.launch import resumable, show_results

    options |= {"out": out, "sample": sample}
    if dry_run:
        print_estimate(lambda: spine.estimate_audit(*logs, say=say, **options), as_json=json)
        return
    if not out:
        raise BadInput("Name the folder for the results with --out.")
    with resumable() as progress:
        done = spine.audit(*logs, say=progress, **options)
    show_results(done, as_json=json)
    if any(c.collapse_turn is not None for c in done.conversations(text=False)):
        say(f"Make cases of the findings: spine draft {shlex.quote(str(out))} --out cases.yaml")
