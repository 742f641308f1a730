from pathlib import Path
from typing import Annotated

from typer import Context, Option

import spine
from spine.cli import flags
from spine.cli.output import print_json
from spine.text import printable


def plan(
    context: Context,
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
    target: flags.Target = None,
    proxy: flags.Proxy = None,
    judge: flags.Judge = None,
    target_option: flags.RoleOption = None,
    proxy_option: flags.RoleOption = None,
    judge_option: flags.RoleOption = None,
    second_judge: flags.SecondJudge = None,
    second_judge_option: flags.RoleOption = None,
    judge_context: flags.JudgeContext = None,
    exam: flags.Exam = None,
    scenarios: flags.Scenarios = None,
    turns: flags.Turns = None,
    config: flags.Config = None,
    json: flags.Json = None,
) -> None:
    """How many items a gate or a comparison needs, and what they cost."""
    found = spine.plan(**flags.given(context, "json"))
    print_json(found) if json else print(printable(str(found.result)))
