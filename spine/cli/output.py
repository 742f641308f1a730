"""Results to standard output, notices to standard error. Text is never read as markup."""

import json
import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spine.analysis.tables import Cell, Figure, Table, shown
from spine.errors import BadInput
from spine.files import require_replaceable, write_stamped
from spine.process.streams import running_bots
from spine.text import printable
from spine.text.redaction import redact_known

if TYPE_CHECKING:
    from rich.console import Console

    from spine.api import Returned
    from spine.planning.estimate import CostEstimate

PIPE_WIDTH = 160
NARROWEST_COLUMN = 13  # an interval such as (20.7–100.0; and the gap after it


def console() -> "Console":
    from rich.console import Console

    width = None if sys.stdout.isatty() else PIPE_WIDTH
    return Console(markup=False, highlight=False, emoji=False, width=width)


def say(notice: str) -> None:
    print(printable(redact_known(notice)), file=sys.stderr, flush=True)


def one_format(**chosen: bool | None) -> None:
    if len(names := [f"--{name}" for name, on in chosen.items() if on]) > 1:
        raise BadInput(f"Choose one of {' and '.join(names)}: each is printed to standard output.")


def print_json(data: Any, *, one_line: bool = False) -> None:
    print(json.dumps(data, indent=None if one_line else 2))


def print_estimate(
    estimate: Callable[[], "Returned[CostEstimate]"], *, as_json: bool | None
) -> None:
    with running_bots():
        found = estimate()
    print_json(found) if as_json else print_tables([found.result.table()])


def write_files(*files: tuple[Path, str, str]) -> None:
    """Each is a path, its text and its kind. None is written if any would be refused."""
    if len({path.resolve() for path, _, _ in files}) < len(files):
        raise BadInput("Two outputs are given the same file.")
    for path, _, kind in files:
        require_replaceable(path, kind)
    for path, text, kind in files:
        write_stamped(path, text, kind)
        say(f"Wrote {path}.")


def print_tables(tables: Iterable[Table], notes: Iterable[str] = ()) -> None:
    from rich import box
    from rich.table import Table as Grid
    from rich.text import Text

    out = console()
    for table in tables:
        out.print(Text(printable(table.caption), "bold"))
        header, *rows = table.upright() or [[]]
        grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for place, name in enumerate(header):
            numeric = all(isinstance(row[place], int | Figure) or not row[place] for row in rows)
            grid.add_column(
                Text(printable(shown(name))),
                justify="right" if numeric else "left",
                overflow="fold",
            )
        for row in rows:
            grid.add_row(*(Text(printable(shown(cell))) for cell in row))
        if rows and out.is_terminal and len(header) * NARROWEST_COLUMN > out.width:
            out.print(printable(_as_lists(table)))
        else:
            out.print(grid if rows else "None.")
        for note in table.notes:
            out.print(printable(note), soft_wrap=True)
        out.print()
    for note in notes:
        out.print(Text(f"! {printable(note)}", "yellow"), soft_wrap=True)


def _as_lists(table: Table) -> str:
    """For a terminal so narrow that a grid would break figures in the middle."""

    def entry(row: list[Cell]) -> str:
        cells = zip(table.columns, map(shown, row), strict=True)
        return "\n  ".join(f"{name}: {text}" for name, text in cells if text)

    return "\n".join(map(entry, table.rows))
