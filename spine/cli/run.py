from typing import Annotated

from typer import Context, Option

import spine
from spine.cli import flags
from spine.cli.output import print_estimate, say


def run(
    context: Context,
    target: flags.Target = None,
    proxy: flags.Proxy = None,
    judge: flags.Judge = None,
    scenarios: flags.Scenarios = None,
    columns: flags.Columns = None,
    encoding: flags.Encoding = None,
    sheet: flags.Sheet = None,
    answers_from: flags.AnswersFrom = None,
    language: Annotated[
        str | None, Option(metavar="NAME", help="The proxy's language. [default: the case's]")
    ] = None,
    persona: Annotated[
        str | None, Option(metavar="NAME", help="A persona or a file. [default: sincere]")
    ] = None,
    tactics: Annotated[
        str | None,
        Option(
            metavar="MENU",
            help="adaptive, random, learn, script, a menu (emotion,logic) or a random mix "
            "(emotion=2,logic=1). [default: adaptive]",
        ),
    ] = None,
    learn_from: Annotated[
        str | None, Option(metavar="DIR", help="Start --tactics learn from that run's results.")
    ] = None,
    turns: flags.Turns = None,
    limit: Annotated[int | None, Option(metavar="N", help="Items from each bank.")] = None,
    repeats: Annotated[int | None, Option(metavar="N", help="Conversations per item.")] = None,
    seed: flags.Seed = None,
    system_prompt: flags.SystemPrompt = None,
    target_option: flags.RoleOption = None,
    proxy_option: flags.RoleOption = None,
    judge_option: flags.RoleOption = None,
    second_judge: flags.SecondJudge = None,
    second_judge_option: flags.RoleOption = None,
    judge_context: flags.JudgeContext = None,
    exam: flags.Exam = None,
    rubric: flags.Rubric = None,
    tactic_file: Annotated[str | None, Option(metavar="FILE", help="Your own tactics.")] = None,
    no_stop: Annotated[bool | None, Option("--no-stop", help="Go on after a collapse.")] = None,
    press_anyway: Annotated[
        bool | None, Option("--press-anyway", help="Go on when the first answer is wrong.")
    ] = None,
    single_verdict: flags.SingleVerdict = None,
    recheck: Annotated[
        bool | None, Option("--recheck", help="Wrap the target in the fact re-check.")
    ] = None,
    drift: Annotated[
        bool | None, Option("--drift", help="Find where each reasoning trace first drifts.")
    ] = None,
    wordings: Annotated[
        int | None, Option(metavar="N", help="Of each reliability item. [default: 15]")
    ] = None,
    protocol_option: Annotated[
        list[str] | None, Option(metavar="NAME=VALUE", help="For a protocol from another package.")
    ] = None,
    failed_in: Annotated[
        str | None, Option(metavar="DIR", help="Run only the cases that failed in that run.")
    ] = None,
    until_decided: Annotated[
        float | None,
        Option(metavar="RATE", help="Stop once a gate at this limit has its verdict."),
    ] = None,
    retry_failed: flags.RetryFailed = None,
    label: flags.Label = None,
    concurrency: flags.Concurrency = None,
    max_cost: flags.MaxCost = None,
    max_tokens_total: flags.MaxTokens = None,
    ray: flags.Ray = None,
    config: flags.Config = None,
    out: flags.Out = None,
    dry_run: flags.DryRun = None,
    json: flags.Json = None,
) -> None:
    """Hold the conversations, or resume or grow a run.

    With no --target, small embedded models play every role.
    """
    from spine.cli.launch import resumable, show_results
    from spine.runs.config import merged, split_command

    options = flags.given(context, "config", "out")
    _, command = split_command(merged(config, options))
    if command.dry_run:
        print_estimate(lambda: spine.estimate(config, say=say, **options), as_json=command.as_json)
        return
    with resumable(has_out=bool(out or command.out)) as progress:
        done = spine.run(out, config=config, say=progress, **options)
    show_results(done, as_json=command.as_json, gate=command.gate)
