"""A sheet of an Excel workbook."""

import io
import warnings
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from spine.errors import BadInput
from spine.readers import limits
from spine.readers.cells import shown
from spine.readers.problems import Problems, bad_line
from spine.readers.row import Row, column_name
from spine.readers.table import Record, header_fit, require_header_on_top, table_rows
from spine.readers.text import unix_newlines

WORKBOOKS = (".xlsx", ".xlsm")
Place = tuple[int, int]  # a row and a column, from 1


def sheet_rows(
    path: Path, data: bytes, sheet: str | None, required: Sequence[str], problems: Problems
) -> Iterator[Row]:
    import openpyxl
    from openpyxl.utils.escape import unescape

    try:
        require_small_archive(path, data)
        with warnings.catch_warnings(action="ignore"):  # they are about formatting
            book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
            records = [
                (line, [unix_newlines(unescape(cell)) for cell in cells])
                for line, cells in _records(
                    path, data, _chosen(path, book.worksheets, sheet), problems
                )
            ]
    except BadInput:
        raise
    except Exception:  # a damaged workbook fails in many ways
        cause = "not an Excel workbook, or it is damaged or has a password; save it again as .xlsx"
        raise BadInput(f"{path}: {cause}") from None
    top = [r for r in records[: limits.MAX_TITLE_ROWS + 1] if any(map(column_name, r[1]))]
    if top:
        header = max(top, key=lambda record: header_fit(record, required))
        below = records[records.index(header) + 1 :]
        require_header_on_top(path, header, below, required)
        yield from table_rows(path, header, below, problems, "name the extra column")


def require_small_archive(path: Path, data: bytes) -> None:
    if sum(part.file_size for part in ZipFile(io.BytesIO(data)).infolist()) > limits.MAX_UNPACKED:
        raise BadInput(f"{path}: {limits.TOO_BIG_UNPACKED}")


def _chosen(path: Path, sheets: Sequence[Any], wanted: str | None) -> Any:
    for sheet in sheets:
        sheet.reset_dimensions()  # some programs state a wrong size, and rows would be lost
    if wanted is None:
        tops = ((s, islice(s.values, 1000)) for s in sheets if s.sheet_state == "visible")
        found = [s for s, rows in tops if any(c is not None for row in rows for c in row)]
        found = found or [*sheets[:1]]
    else:
        found = [s for s in sheets if s.title.strip().casefold() == wanted.strip().casefold()]
    if len(found) != 1:
        titles = ", ".join(repr(sheet.title) for sheet in sheets)
        cause = "several sheets hold data" if found else f"no sheet is called {wanted!r}"
        raise BadInput(f"{path}: {cause}; choose one with --sheet, from {titles}")
    return found[0]


def _layout(data: bytes, sheet: Any) -> tuple[dict[Place, int], set[Place]]:
    """The last row of each merged cell, and the formulas without a value. openpyxl's fast mode
    gives neither."""
    from lxml import etree
    from openpyxl.utils import coordinate_to_tuple, range_boundaries

    merged, unsaved = {}, set()
    with ZipFile(io.BytesIO(data)).open(sheet._worksheet_path) as part:
        element: Any
        for _, element in etree.iterparse(
            part, tag=("{*}c", "{*}mergeCell"), resolve_entities=False
        ):
            if span := element.get("ref"):
                column, top, _, bottom = range_boundaries(span)
                merged[top, column] = bottom
            elif element.find("{*}f") is not None and element.get("r"):
                saved = element.findtext("{*}v")
                if saved is None or not (saved or element.get("t") == "str"):
                    unsaved.add(coordinate_to_tuple(element.get("r")))
            element.clear()
    return merged, unsaved


def _records(path: Path, data: bytes, sheet: Any, problems: Problems) -> Iterator[Record]:
    merged, unsaved = _layout(data, sheet)
    for line, _ in unsaved:
        problems.add(path, line, "a formula has no saved value; open the file in Excel and save it")
    above: dict[int, tuple[str, int]] = {}  # by column: a merged cell's text, and its last row
    filled = size = 0
    for line, row in enumerate(sheet.iter_rows(max_col=limits.MAX_COLUMNS + 1), 1):
        if line > limits.MAX_SHEET_LINES or filled > limits.MAX_ROWS:
            raise bad_line(path, line, limits.TOO_MANY_ROWS)
        try:
            cells = {n: shown(cell) for n, cell in enumerate(row) if cell.value is not None}
        except ValueError as form:
            problems.add(path, line, f"a number has the format {form}; store it as text")
            continue
        if not (cells := {n: text for n, text in cells.items() if text.strip()}):
            continue
        broken = [row[n] for n in cells if row[n].data_type == "e"]
        above |= {n: (cells[n], merged[line, n + 1]) for n in cells if (line, n + 1) in merged}
        cells |= {n: text for n, (text, last) in above.items() if line <= last}
        filled, size = filled + 1, size + sum(map(len, cells.values()))
        if size > limits.MAX_BYTES:  # many cells can share one long text
            raise bad_line(path, line, limits.TOO_MUCH_TEXT)
        if broken:
            problems.add(path, line, f"{broken[0].coordinate} holds the error {broken[0].value}")
        elif max(map(len, cells.values())) > limits.MAX_FIELD:
            problems.add(path, line, limits.TOO_LONG)
        else:
            yield line, [cells.get(n, "") for n in range(max(cells) + 1)]
