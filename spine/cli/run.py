"""`run` and `fork`: hold conversations."""

from typing import Annotated, Any

from typer import Option

import spine
from spine.cli import flags
from spine.cli.output import print_estimate, say
from spine.planning.options import TAKEN_BY, read_command


@flags.with_settings(*TAKEN_BY["run"])
def run(
    config: flags.Config = None,
    out: flags.Out = None,
    dry_run: flags.DryRun = None,
    json: flags.Json = None,
    **options: Any,
) -> None:
    """Hold the conversations, or resume or grow a run.

    With no --target, small embedded models play every role.
    """
    from spine.cli.launch import resumable, show_results

    command = read_command(config, {"dry_run": dry_run, "json": json})
    if command.dry_run:
        print_estimate(
            lambda: spine.estimate(config, out=out, say=say, **options), as_json=command.as_json
        )
        return
    with resumable(has_out=bool(out or command.out)) as progress:
        done = spine.run(out, config=config, say=progress, **options)
    show_results(done, as_json=command.as_json, gate=command.gate)


@flags.with_settings(*TAKEN_BY["fork"], defaults=False)
def fork(
    folder: flags.Folder,
    at: Annotated[int, Option(metavar="N", help="The last turn that the branches share.")],
    by: Annotated[str, Option(help="A branch for each `channel` or each `tactic`.")] = "channel",
    out: flags.Out = None,
    dry_run: flags.DryRun = None,
    json: flags.Json = None,
    **options: Any,
) -> None:
    """Continue each conversation from turn N, once per channel.

    --tactics names the channels or tactics to fork into. What is not given is the source's.
    """
    from spine.cli.launch import resumable, show_results

    options |= {"at": at, "by": by.lower()}
    if dry_run:
        print_estimate(lambda: spine.estimate(source=folder, out=out, **options), as_json=json)
        return
    with resumable(has_out=bool(out)) as progress:
        done = spine.fork(folder, out=out, say=progress, **options)
    show_results(done, as_json=json)
