from typing import Annotated

from typer import Option

import spine
from spine.cli import flags
from spine.cli.output import one_format, print_json, print_tables, say
from spine.core.errors import Halt
from spine.reports.formats import as_csv, as_latex


def compare(
    folders: flags.Folders,
    by: Annotated[str, Option(help="channel, tactic, target, persona or run.")] = "channel",
    verdicts: flags.Verdicts = None,
    json: flags.Json = None,
    csv: flags.Csv = False,
    latex: flags.Latex = False,
) -> None:
    """Compare tactics, or targets, personas and runs."""
    one_format(json=json, csv=csv, latex=latex)
    runs = [spine.load(folder, verdicts) for folder in folders]
    found = spine.compare(*runs, by=by.lower())
    tables = found.result.tables()
    if json:
        print_json(found)
    elif csv or latex:
        print(as_csv(tables) if csv else as_latex(tables), end="")
        if not found.result.rows:
            say(found.result.conclusion)
    else:
        print_tables(tables)
    if not any(turn.grade for run in runs for c in run.conversations() for turn in c.turns):
        raise Halt("Nothing was scored.")
