"""The rows of delimited text, a workbook or Parquet, one at a time."""

import csv
import io
import warnings
from collections import deque
from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, Any, TextIO

from spine.errors import BadInput
from spine.logs.damage import Broken, NoChats
from spine.logs.fields import Columns
from spine.logs.header import Header, fit
from spine.logs.json_stream import MAX_RECORD, Rows
from spine.readers.limits import MAX_TITLE_ROWS

Cells = Iterator[tuple[int, list[Any] | Broken]]
_QUOTE = "a quote is misplaced or not closed"


def delimited(file: TextIO, head: str, columns: Columns) -> Rows:
    def top(delimiter: str) -> list[str]:
        rows = _Delimited(io.StringIO(head, None), delimiter, Header([], columns)).cells()
        found = (cells for _, cells in islice(rows, MAX_TITLE_ROWS + 1) if isinstance(cells, list))
        return max(found, key=lambda cells: fit(cells, columns), default=[])

    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD))
    delimiter, names = max(((d, top(d)) for d in ",;\t|"), key=lambda one: fit(one[1], columns))
    return _under_header(_Delimited(file, delimiter, Header(names, columns)).cells(), columns)


class _Delimited:
    """A stray quote costs its own row. The lines that it took in are read again."""

    def __init__(self, file: TextIO, delimiter: str, header: Header) -> None:
        self.file, self.delimiter, self.header = file, delimiter, header
        self.taken: list[str] = []  # the lines of the row that is being read
        self.again: deque[str] = deque()

    def cells(self) -> Cells:
        line, doubted = 1, 0  # the last line that a bad quote took in
        reader = self._reader()
        while True:
            self.taken = []
            try:
                if (cells := next(reader, None)) is None:
                    return
            except csv.Error:
                last = line + len(self.taken) - 1
                if line >= doubted or last < doubted:  # or else reading could take quadratic time
                    self.again.extendleft(reversed(self.taken[1:]))
                    del self.taken[1:]
                for number, text in enumerate(self.taken, line):
                    yield number, self.header.broken(_QUOTE, self._unquoted(text))
                reader, doubted = self._reader(), max(doubted, last)
            else:
                fragment = line <= doubted and self.header.lacks_role(cells)
                yield line, self.header.broken(_QUOTE, cells) if fragment else cells
            line += len(self.taken)

    def _reader(self) -> Iterator[list[str]]:
        return csv.reader(self._lines(), delimiter=self.delimiter, strict=True)

    def _lines(self) -> Iterator[str]:
        """Ends at a row within a quote, as a later quote could close that with no error."""
        while text := self.again.popleft() if self.again else self.file.readline():
            text = text.replace("\0", "") or "\n"
            if self.taken and all(self._is_row(each) for each in (text, self.taken[0])):
                self.again.appendleft(text)
                return
            self.taken.append(text)
            yield text

    def _is_row(self, text: str) -> bool:
        return self.header.is_row(self._unquoted(text))

    def _unquoted(self, text: str) -> list[str]:
        return [cell.strip('"') for cell in text.rstrip("\n").split(self.delimiter)]


def _under_header(rows: Cells, columns: Columns) -> Rows:
    if not (top := [*islice(rows, MAX_TITLE_ROWS + 1)]):
        return
    place = max(range(len(top)), key=lambda n: fit(top[n][1], columns))
    if isinstance(names := top[place][1], Broken):
        yield top[place]
        return
    header = Header(names, columns)
    for line, cells in chain(top[place + 1 :], rows):
        if isinstance(cells, Broken):
            yield line, cells
        elif cells == names or not any(str(cell).strip() for cell in cells):
            continue
        elif len(cells) < header.width or any(str(cell).strip() for cell in cells[header.width :]):
            cause = f"{len(cells)} cells, but the header names {header.width} columns"
            yield line, header.broken(cause, cells[: len(cells) - len(names) + header.width])
        else:
            yield line, dict(zip(header.names, cells, strict=False))


def workbook(name: str, file: IO[bytes], columns: Columns) -> Rows:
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
        yield from _under_header(cells(), columns)
    except Exception:  # a damaged workbook fails in many ways
        raise NoChats(name, "not an Excel workbook, or a damaged one; save it as CSV") from None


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
        raise NoChats(name, "not a Parquet file, or a damaged one") from None
