from typing import Annotated

from typer import Context, Option

import spine
from spine.cli import flags
from spine.cli.output import print_estimate


def fork(
    context: Context,
    folder: flags.Folder,
    at: Annotated[int, Option(metavar="N", help="The last turn that the branches share.")],
    by: Annotated[str, Option(help="A branch for each `channel` or each `tactic`.")] = "channel",
    tactics: Annotated[
        str | None, Option(metavar="MENU", help="Only these channels or tactics.")
    ] = None,
    turns: Annotated[
        int | None, Option(metavar="N", help="The last turn. [default: the source's]")
    ] = None,
    seed: flags.Seed = None,
    exam: flags.Exam = None,
    retry_failed: flags.RetryFailed = None,
    label: flags.Label = None,
    concurrency: flags.Concurrency = None,
    max_cost: flags.MaxCost = None,
    max_tokens_total: flags.MaxTokens = None,
    ray: flags.Ray = None,
    out: flags.Out = None,
    dry_run: flags.DryRun = None,
    json: flags.Json = None,
) -> None:
    """Continue each conversation from turn N, once per channel."""
    from spine.cli.launch import resumable, show_results

    options = flags.given(context, "folder", "out")
    options["by"] = by.lower()
    if dry_run:
        print_estimate(lambda: spine.estimate(source=folder, **options), as_json=json)
        return
    with resumable(has_out=bool(out)) as progress:
        done = spine.fork(folder, out=out, say=progress, **options)
    show_results(done, as_json=json)
