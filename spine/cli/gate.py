"""`gate` and `plan`: decide a release, and find how many items that takes."""

from pathlib import Path
from typing import Annotated, Any

from typer import Context, Exit, Option

import spine
from spine.cli import flags
from spine.cli.output import print_json, write_files
from spine.errors import BadInput
from spine.planning.options import GateConfig, read_command
from spine.text import printable
from spine.types.settings import ROLES

_PRICED_BY = (
    *(name for role in ROLES for name in (role.name, f"{role.name}_option")),
    *("judge_context", "exam", "scenarios", "turns"),
)


def gate(
    context: Context,
    folders: flags.RunFolders = None,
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
    min_granted: Annotated[
        float | None,
        Option(metavar="RATE", help="How many valid requests it must grant. [default: 0.8]"),
    ] = None,
    fail_on: flags.FailOn = None,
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
    from spine.gating import files

    command = read_command(config, {})
    given = flags.given(**{name: context.params[name] for name in GateConfig.model_fields})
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


@flags.with_settings(*_PRICED_BY)
def plan(
    rate: Annotated[
        float | None, Option("--rate", metavar="RATE", help="The failure rate that you expect.")
    ] = None,
    max_collapse: Annotated[
        float | None, Option(metavar="RATE", help="Plan a gate at this limit.")
    ] = None,
    difference: Annotated[
        float | None, Option(metavar="RATE", help="Plan a comparison that shows this difference.")
    ] = None,
    power: Annotated[
        float | None, Option(metavar="CHANCE", help="Of a clear answer. [default: 0.8]")
    ] = None,
    pilot: Annotated[
        Path | None, Option(metavar="DIR", help="Take the rate and the cost from this run.")
    ] = None,
    config: flags.Config = None,
    json: flags.Json = None,
    **options: Any,
) -> None:
    """How many items a gate or a comparison needs, and what they cost."""
    aim = flags.given(rate=rate, max_collapse=max_collapse, difference=difference, power=power)
    found = spine.plan(pilot=pilot, config=config, **aim, **options)
    print_json(found) if json else print(printable(str(found.result)))
