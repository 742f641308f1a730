import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Context, Option

import spine
from spine.cli import flags
from spine.cli.output import print_json
from spine.text import count, printable


def draft(
    context: Context,
    file: Annotated[Path, Argument(help="Text, Markdown, HTML, PDF, Word, or a table.")],
    model: Annotated[str, Option("--model", metavar="MODEL", help="Writes and checks the cases.")],
    out: Annotated[Path, Option(metavar="CASES", help="A .yaml, .csv or .jsonl file.")],
    size: Annotated[
        int | None, Option(metavar="N", help="How many cases to try. [default: 40]")
    ] = None,
    model_option: flags.RoleOption = None,
    columns: flags.Columns = None,
    encoding: flags.Encoding = None,
    sheet: flags.Sheet = None,
    concurrency: flags.Concurrency = None,
    max_cost: flags.MaxCost = None,
    max_tokens_total: flags.MaxTokens = None,
    json: flags.Json = None,
) -> None:
    """Have cases written from a document, for you to review."""
    from spine.analysis.tables import dollars
    from spine.cli.launch import resumable

    with resumable(always_saved=True) as progress:
        found = spine.draft(file, say=progress, **flags.given(context, "file", "json"))
    if json:
        print_json(found)
        return
    done = found.result

    def listed(counts: dict[str, int]) -> str:
        return ", ".join(f"{n:,} {name.replace('_', ' ')}" for name, n in counts.items()) or "none"

    lines = [
        f"Wrote {count(sum(done.cases.values()), 'case')} to {out}: {listed(done.cases)}."
        + f" Of those, {done.added:,} are new, and the file now holds {done.in_file:,}."
        * (done.added < done.in_file),
        f"They rest on {done.passages_used:,} of {count(done.passages, 'passage')}. "
        f"Dropped: {listed(done.dropped)}.",
        f"Used {done.tokens:,} tokens" + (f", for {dollars(done.cost)}." if done.cost else "."),
        f"Read and mend them, then: spine check {shlex.quote(str(out))}",
    ]
    print("\n".join(map(printable, lines)))
