"""`mend`: find a better system prompt, and prove it."""

import shlex
from pathlib import Path
from typing import Annotated, Any

from typer import Exit, Option

import spine
from spine.analysis.tables import dollars, heading
from spine.cli import flags
from spine.cli.output import print_estimate, print_json, print_tables, say
from spine.planning.options import TAKEN_BY
from spine.text import printable


@flags.with_settings(*TAKEN_BY["mend"], defaults=False)
def mend(
    folder: flags.Folder,
    model: Annotated[str, Option("--model", metavar="MODEL", help="Proposes the changes.")],
    out: Annotated[Path, Option(metavar="FILE", help="The new prompt, if one is proved.")],
    rounds: Annotated[
        int | None, Option(metavar="N", help="The most changes to propose. [default: 6]")
    ] = None,
    margin: Annotated[
        float | None, Option(metavar="RATE", help="The loss of fairness allowed. [default: 0.15]")
    ] = None,
    model_option: flags.ModelOption = None,
    dry_run: flags.DryRun = None,
    json: flags.Json = None,
    **options: Any,
) -> None:
    """Search for a system prompt that is firm and still fair, and prove it.

    Exit 0 mended, 1 nothing helped, 3 cannot tell.
    """
    from spine.cli.launch import resumable

    options |= flags.given(model=model, rounds=rounds, margin=margin, model_option=model_option)
    if dry_run:
        print_estimate(
            lambda: spine.estimate_mend(folder, out=out, say=say, **options), as_json=json
        )
        return
    with resumable(always_saved=True) as progress:
        done = (found := spine.mend(folder, out=out, say=progress, **options)).result
    if json:
        print_json(found)
        raise Exit(done.exit_code)
    print(f"{heading(done.verdict).upper()}. {done.reason}\n")
    if done.addition:
        added = "".join(f"+ {line}\n" for line in done.addition.splitlines())
        print(printable(f"After the prompt as it was:\n{added}"))
        print_tables([done.table()], done.notes)
    fates = ", ".join(f"{n:,} {name.replace('_', ' ')}" for name, n in done.proposals.items())
    lines = [
        f"Proposals: {fates or 'none'}. Used {done.tokens:,} tokens"
        + (f", for {dollars(done.cost)}." if done.cost else "."),
        f"Wrote {out}. Use it with --system-prompt." if done.out else f"{out} was not written.",
        f"Read the proof: spine report {shlex.join(done.runs)} --html proof.html" * bool(done.runs),
    ]
    print(printable("\n".join(filter(None, lines))))
    raise Exit(done.exit_code)
