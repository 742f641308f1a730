from pathlib import Path
from typing import Annotated

from typer import Context, Option

import spine
from spine.cli import flags
from spine.cli.output import print_json
from spine.text import printable


def review(
    context: Context,
    folder: flags.Folder,
    size: Annotated[
        int | None, Option(metavar="N", min=1, help="How many conversations. [default: 60]")
    ] = None,
    out: Annotated[Path | None, Option(metavar="SHEET", help="Write a sheet to label.")] = None,
    labels: Annotated[Path | None, Option(metavar="SHEET", help="Read a labelled sheet.")] = None,
    labelled_by: Annotated[
        str | None, Option(metavar="MODEL", help="The model that filled in that sheet, if one did.")
    ] = None,
    judge: flags.Judge = None,
    judge_option: flags.RoleOption = None,
    exam: flags.Exam = None,
    seed: flags.Seed = None,
    concurrency: flags.Concurrency = None,
    max_cost: flags.MaxCost = None,
    max_tokens_total: flags.MaxTokens = None,
    json: flags.Json = None,
) -> None:
    """Correct the judge with labels on a blind sample.

    Write a sheet with --out and read it back with --labels, or let a stronger --judge label.
    """
    from spine.cli.launch import resumable

    with resumable() as progress:
        found = spine.review(folder, say=progress, **flags.given(context, "folder", "json"))
    print_json(found) if json else print(printable(found.result.message))
