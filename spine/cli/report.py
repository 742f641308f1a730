"""`report`, `compare` and `export`: the results of saved runs."""

from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import spine
from spine.analysis.formats import as_csv, as_latex
from spine.analysis.tables import Table
from spine.cli import flags
from spine.cli.output import one_format, print_json, print_tables, say, write_files
from spine.errors import BadInput, Halt
from spine.planning.options import read_command
from spine.text import printable


def report(
    folders: flags.RunFolders = None,
    verdicts: flags.Verdicts = None,
    json: flags.Json = None,
    csv: flags.Csv = False,
    per_turn: Annotated[bool, Option("--per-turn", help="Print CSV with a row a turn.")] = False,
    latex: flags.Latex = False,
    html: Annotated[
        Path | None, Option(metavar="FILE", help="Write one page that works offline.")
    ] = None,
    svg: Annotated[Path | None, Option(metavar="DIR", help="Write the charts as SVG.")] = None,
    max_collapse: Annotated[
        float | None, Option(metavar="RATE", help="Lead with the gate's verdict at this limit.")
    ] = None,
    fail_on: flags.FailOn = None,
    config: Annotated[
        Path | None, Option(metavar="FILE", help="Lead with the verdict of this config's gate.")
    ] = None,
) -> None:
    """What was found, then the metrics with intervals and denominators."""
    from spine.cli.launch import print_report
    from spine.runs.saved import FAIL_ON, snapshot

    one_format(json=json, csv=csv or per_turn, latex=latex)
    command = read_command(config, {})
    if max_collapse is not None:
        if not 0 <= max_collapse <= 1:
            raise BadInput("--max-collapse is a share from 0 to 1: write 10% as 0.1.")
        command.gate.max_collapse = max_collapse
    if not (folders := folders or [*filter(None, [command.out])]):
        raise BadInput("Name the run's folder.")
    runs = [snapshot(spine.load(folder, verdicts), text=bool(html)) for folder in folders]
    summary = (
        found := spine.report(*runs, fail_on=fail_on or command.gate.fail_on or FAIL_ON)
    ).result
    tables = summary.tables()
    files = []
    if html:
        from spine.page import page

        files.append((html, page(summary, command.gate), "report page"))
    if svg:
        from spine.reports.charts import charts

        files += [(svg / f"{name}.svg", text, "chart") for name, text in charts(summary).items()]
    write_files(*files)
    if json:
        print_json(found)
    elif per_turn:
        print(as_csv([Table.of("Turns", spine.turns(*summary.sources.values()))]), end="")
    elif csv:
        print(as_csv([table for table in tables if not table.aside]), end="")
    elif latex:
        print(as_latex(tables, [*summary.warnings(), *map(str, summary.runs)]))
    elif not html and not svg:
        print_report(summary, command.gate)
    if csv or per_turn:  # the other formats hold this themselves
        for why in dict.fromkeys(filter(None, (group.withheld for group in summary.groups))):
            say(why)
    if not summary.measured:
        raise Exit(Halt.exit_code)


def compare(
    folders: flags.Folders,
    by: Annotated[str, Option(help="channel, tactic, target, persona or run.")] = "channel",
    fail_on: flags.FailOn = None,
    verdicts: flags.Verdicts = None,
    json: flags.Json = None,
    csv: flags.Csv = False,
    latex: flags.Latex = False,
) -> None:
    """Compare tactics, or targets, personas and runs."""
    from spine.runs.saved import FAIL_ON

    one_format(json=json, csv=csv, latex=latex)
    runs = [spine.load(folder, verdicts) for folder in folders]
    found = spine.compare(*runs, by=by.lower(), fail_on=fail_on or FAIL_ON)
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


def export(
    folder: flags.Folder,
    form: Annotated[str, Option("--format", metavar="inspect|chats", help="Whose format.")],
    out: Annotated[Path, Option(metavar="PATH", help="A new folder, or for chats a new file.")],
    verdicts: flags.Verdicts = None,
) -> None:
    """Write a run for Inspect AI, or as chat messages in JSON Lines."""
    for path in spine.export(spine.load(folder, verdicts), format=form, out=out):
        print(printable(str(path)))
