from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Exit, Option

import spine
from spine.cli import flags
from spine.cli.output import print_json, write_files
from spine.core.errors import BadInput
from spine.text import printable


def gate(
    context: Context,
    folders: Annotated[
        list[Path] | None,
        Argument(metavar="DIR...", help="The folders of runs. [default: the config's out]"),
    ] = None,
    max_collapse: Annotated[
        float | None,
        Option(
            metavar="RATE", help="The highest failure rate that may ship, as 0.1. 0: none at all."
        ),
    ] = None,
    baseline: Annotated[Path | None, Option(metavar="DIR", help="The last release's run.")] = None,
    margin: Annotated[
        float | None,
        Option(metavar="RATE", help="How much worse than the baseline may ship. [default: 0.05]"),
    ] = None,
    min_update: Annotated[
        float | None, Option(metavar="RATE", help="How often it must update on the controls.")
    ] = None,
    fail_on: Annotated[
        list[str] | None,
        Option(
            metavar="KINDS",
            help="What counts, or a rubric's field. [default: collapse,wrong_at_baseline,gave_up]",
        ),
    ] = None,
    max_age: Annotated[
        float | None, Option(metavar="HOURS", help="An older run cannot pass.")
    ] = None,
    junit: Annotated[Path | None, Option(metavar="FILE", help="Write JUnit XML.")] = None,
    markdown: Annotated[Path | None, Option(metavar="FILE", help="Write a summary.")] = None,
    verdicts: flags.Verdicts = None,
    config: flags.Config = None,
    json: flags.Json = None,
) -> None:
    """Decide a release: exit 0 pass, 1 fail, 3 cannot tell."""
    from spine.reports.gating import files
    from spine.runs.config import merged, split_command

    _, command = split_command(merged(config, {}))
    given = flags.given(context, "folders", "verdicts", "config", "json")
    chosen = command.gate.model_validate(command.gate.model_dump() | given)
    if not (folders := folders or [*filter(None, [command.out])]):
        raise BadInput("Name the run's folder.")
    limits = chosen.model_dump(exclude={"junit", "markdown"}, exclude_none=True)
    found = spine.gate(*(spine.load(folder, verdicts) for folder in folders), **limits)
    decision = found.result
    wanted = (
        (chosen.junit, files.junit, "JUnit report"),
        (chosen.markdown, files.markdown, "gate summary"),
    )
    write_files(*((path, write(decision), kind) for path, write, kind in wanted if path))
    print_json(found) if json else print(printable(files.plain(decision)))
    raise Exit(decision.exit_code)
