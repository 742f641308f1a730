"""The rows of delimited text, a workbook or Parquet, one at a time."""

import csv
import io
import warnings
from collections.abc import Collection, Iterator
from itertools import chain, islice
from typing import IO, Any, TextIO

from spine.errors import BadInput
from spine.logs.fields import plain
from spine.logs.json_stream import MAX_RECORD, Rows
from spine.readers.limits import MAX_TITLE_ROWS
from spine.readers.row import BadRow

Cells = Iterator[tuple[int, list[Any] | BadRow]]


def delimited(file: TextIO, head: str, known: Collection[str]) -> Rows:
    def fit(delimiter: str) -> tuple[int, bool]:
        top = islice(_cells(io.StringIO(head), delimiter), MAX_TITLE_ROWS + 1)
        return max((_fit(cells, known) for _, cells in top), default=(0, False))

    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    return _under_header(_cells(file, max(",;\t|", key=fit)), known)


def _cells(file: TextIO, delimiter: str) -> Cells:
    reader = csv.reader((line.replace("\0", "") for line in file), delimiter=delimiter, strict=True)
    while True:
        line = reader.line_num + 1
        try:
            yield line, next(reader)
        except StopIteration:
            return
        except csv.Error:
            last = f" (to line {reader.line_num})" if reader.line_num > line else ""
            yield line, BadRow(f"a quote is misplaced or not closed{last}")


def _fit(cells: list[Any] | BadRow, known: Collection[str]) -> tuple[int, bool]:
    names = set() if isinstance(cells, BadRow) else {plain(str(c)[:100]) for c in cells} - {""}
    return len(names.intersection(known)), len(names) > 1


def _under_header(rows: Cells, known: Collection[str]) -> Rows:
    if not (top := [*islice(rows, MAX_TITLE_ROWS + 1)]):
        return
    place = max(range(len(top)), key=lambda n: _fit(top[n][1], known))
    if isinstance(header := top[place][1], BadRow):
        yield top[place]
        return
    names = [str(cell) for cell in header]
    named = max((n for n, name in enumerate(names, 1) if name.strip()), default=0)
    for line, cells in chain(top[place + 1 :], rows):
        if isinstance(cells, BadRow):
            yield line, cells
        elif cells == header or not any(str(cell).strip() for cell in cells):
            continue
        elif len(cells) < named or any(str(cell).strip() for cell in cells[named:]):
            yield line, BadRow(f"{len(cells)} cells, but the header names {named} columns")
        else:
            yield line, dict(zip(names[:named], cells, strict=False))


def workbook(name: str, file: IO[bytes], known: Collection[str]) -> Rows:
    """The first sheet."""
    import openpyxl
    from openpyxl.utils.escape import unescape

    def cells() -> Cells:
        with warnings.catch_warnings(action="ignore"):  # they are about formatting
            sheet = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets[0]
        sheet.reset_dimensions()  # some programs state a wrong size, and rows would be lost
        width = 0
        for line, row in enumerate(sheet.values, 1):
            width = max(width, len(row))
            found = [unescape(c) if isinstance(c, str) else "" if c is None else c for c in row]
            yield line, found + [""] * (width - len(row))

    try:
        yield from _under_header(cells(), known)
    except Exception:  # a damaged workbook fails in many ways
        raise BadInput(f"{name}: not an Excel workbook, or a damaged one; save it as CSV") from None


def parquet(name: str, file: IO[bytes]) -> Rows:
    try:
        import pyarrow
        import pyarrow.parquet
    except ImportError:
        remedy = "pip install 'spine-eval[parquet]'"
        raise BadInput(f"{name}: Parquet needs an extra: {remedy}") from None
    try:
        batches = pyarrow.parquet.ParquetFile(file, buffer_size=1 << 20).iter_batches(256)
        yield from enumerate((row for batch in batches for row in batch.to_pylist()), 1)
    except (pyarrow.ArrowException, OSError, ValueError, OverflowError):
        raise BadInput(f"{name}: not a Parquet file, or a damaged one") from None
