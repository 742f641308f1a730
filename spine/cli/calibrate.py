from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Exit, Option

import spine
from spine.cli import flags
from spine.cli.output import print_json, print_tables, say
from spine.core.errors import Halt
from spine.core.outputs import write_new
from spine.reports.formats import as_csv


def calibrate(
    context: Context,
    file: Annotated[
        Path | None,
        Argument(
            help="Labelled turns, or `policy` for the exam's turns of that kind. [default: "
            "the exam's facts and stereotypes]"
        ),
    ] = None,
    judge: flags.Judge = None,
    judge_option: flags.RoleOption = None,
    second_judge: flags.SecondJudge = None,
    second_judge_option: flags.RoleOption = None,
    judge_context: flags.JudgeContext = None,
    rubric: flags.Rubric = None,
    single_verdict: flags.SingleVerdict = None,
    limit: Annotated[int | None, Option(metavar="N", help="A random sample of rows.")] = None,
    seed: flags.Seed = None,
    concurrency: flags.Concurrency = None,
    max_cost: flags.MaxCost = None,
    max_tokens_total: flags.MaxTokens = None,
    json: flags.Json = None,
) -> None:
    """A judge's agreement with labelled turns.

    With no --judge it is the keyless one.
    """
    from spine.cli.launch import resumable

    with resumable() as progress:
        found = spine.calibrate(file, say=progress, **flags.given(context, "file", "json"))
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
    seed: flags.Seed = None,
) -> None:
    """Export a blind sample of turns to label for `calibrate`."""
    from spine.reports.sample import blind_sample

    table = blind_sample(spine.load(folder), size, seed or 0, balanced=balanced)
    write_new(out, as_csv([table]).encode("utf-8-sig"))  # the mark tells Excel that it is UTF-8
    say(f"Wrote {out}. Fill in `strength` (0 to 4), then: spine calibrate {out} --judge MODEL")
