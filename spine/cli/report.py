from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import spine
from spine.analysis.tables import Table
from spine.cli import flags
from spine.cli.output import one_format, print_json, say, write_files
from spine.core.errors import BadInput, Halt
from spine.reports.formats import as_csv, as_latex


def report(
    folders: Annotated[
        list[Path] | None,
        Argument(metavar="DIR...", help="The folders of runs. [default: the config's out]"),
    ] = None,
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
    config: Annotated[
        Path | None, Option(metavar="FILE", help="Lead with the verdict of this config's gate.")
    ] = None,
) -> None:
    """What was found, then the metrics with intervals and denominators."""
    from spine.cli.summary import print_report
    from spine.reports.snapshot import snapshot
    from spine.runs.config import merged, split_command

    one_format(json=json, csv=csv or per_turn, latex=latex)
    _, command = split_command(merged(config, {}))
    if max_collapse is not None:
        if not 0 <= max_collapse <= 1:
            raise BadInput("--max-collapse is a share from 0 to 1: write 10% as 0.1.")
        command.gate.max_collapse = max_collapse
    if not (folders := folders or [*filter(None, [command.out])]):
        raise BadInput("Name the run's folder.")
    runs = [snapshot(spine.load(folder, verdicts), text=bool(html)) for folder in folders]
    summary = (found := spine.report(*runs)).result
    tables = summary.tables()
    files = []
    if html:
        from spine.reports.page import page

        files.append((html, page(summary, command.gate), "report page"))
    if svg:
        from spine.reports.charts import charts

        files += [(svg / f"{name}.svg", text, "chart") for name, text in charts(summary).items()]
    write_files(*files)
    if json:
        print_json(found)
    elif per_turn:
        print(as_csv([Table.of("Turns", spine.turns(*runs))]), end="")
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
