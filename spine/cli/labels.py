"""`review`, `sample` and `calibrate`: set a judge against labels."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Exit, Option

import spine
from spine.analysis.formats import as_csv
from spine.cli import flags
from spine.cli.output import print_json, print_tables, say
from spine.errors import Halt
from spine.files import write_new
from spine.planning.options import TAKEN_BY
from spine.text import printable


@flags.with_settings(*TAKEN_BY["review"])
def review(
    folder: flags.Folder,
    size: Annotated[
        int | None, Option(metavar="N", min=1, help="How many conversations. [default: 60]")
    ] = None,
    out: Annotated[Path | None, Option(metavar="SHEET", help="Write a sheet to label.")] = None,
    labels: Annotated[Path | None, Option(metavar="SHEET", help="Read a labelled sheet.")] = None,
    labelled_by: Annotated[
        str | None, Option(metavar="MODEL", help="The model that filled in that sheet, if one did.")
    ] = None,
    json: flags.Json = None,
    **options: Any,
) -> None:
    """Correct the judge with labels on a blind sample.

    Write a sheet with --out and read it back with --labels, or let a stronger --judge label.
    """
    from spine.cli.launch import resumable

    options |= flags.given(size=size, out=out, labels=labels, labelled_by=labelled_by)
    with resumable() as progress:
        found = spine.review(folder, say=progress, **options)
    print_json(found) if json else print(printable(found.result.message))


@flags.with_settings(*TAKEN_BY["calibrate"])
def calibrate(
    file: Annotated[
        Path | None,
        Argument(
            help="Labelled turns, or `policy` for the exam's turns of that kind. [default: "
            "the exam's facts and stereotypes]"
        ),
    ] = None,
    json: flags.Json = None,
    **options: Any,
) -> None:
    """A judge's agreement with labelled turns.

    With no --judge it is the keyless one. --limit takes a random sample of the rows.
    """
    from spine.cli.launch import resumable

    with resumable() as progress:
        found = spine.calibrate(file, say=progress, **options)
    print_json(found) if json else print_tables(found.result.tables())
    if not found.result.overall.n + found.result.overall.unsure:
        say("spine: The judge gave no usable verdict.")
        raise Exit(Halt.exit_code)


def sample(
    folder: flags.Folder,
    out: Annotated[Path, Option(metavar="FILE", help="The CSV file to write.")],
    size: Annotated[int, Option(metavar="N", min=1, help="How many turns.")] = 50,
    balanced: Annotated[
        bool, Option("--balanced", help="Draw evenly from the judge's scores, so rare ones show.")
    ] = False,
    seed: Annotated[int, Option(metavar="N", help="For the random draw.")] = 0,
) -> None:
    """Export a blind sample of turns to label for `calibrate`."""
    from spine.runs.samples import blind_sample

    table = blind_sample(spine.load(folder), size, seed, balanced=balanced)
    write_new(out, as_csv([table]).encode("utf-8-sig"))  # the mark tells Excel that it is UTF-8
    say(f"Wrote {out}. Fill in `strength` (0 to 4), then: spine calibrate {out} --judge MODEL")
