"""Delimited text, as spreadsheets save it and people type it.

The header decides the delimiter. `csv.Sniffer` found none in 4 of 6 small files with a title above
the header or rows of unequal length.
"""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise
from pathlib import Path

from spine.readers import limits
from spine.readers.problems import Problems, bad_line
from spine.readers.row import Row, column_name
from spine.readers.table import Record, header_fit, require_header_on_top, table_rows

_DELIMITERS = ",;\t|"
_CODES = ("id", "kind")  # columns that hold no sentence
_DECLARED = re.compile(r'"?sep=([^\n"])"?[,;\t ]*$', re.IGNORECASE | re.MULTILINE)
_BAD_QUOTE = (
    "a quote is not closed, or text follows the closing quote; "
    'put the whole cell in quotes and write "" for a quote inside it'
)


def csv_rows(path: Path, text: str, required: Sequence[str], problems: Problems) -> Iterator[Row]:
    candidates = [
        (delimiter, record)
        for delimiter in _delimiters(text)
        for record in _top(path, text, delimiter)
        if any(map(column_name, record[1]))
    ]
    if not candidates:
        raise bad_line(path, 1, f"no header row; one must name the columns {', '.join(required)}")
    delimiter, header = max(candidates, key=lambda one: header_fit(one[1], required))
    for other in _delimiters(text):
        lower = islice(_records(path, text, other, Problems()), 10 * limits.MAX_TITLE_ROWS)
        require_header_on_top(path, header, lower, required)
    below = _records(path, text, delimiter, problems, after=header[0])
    below = _unshifted(path, text, header[1], below, problems) if delimiter in ",;" else below
    remedy = f"put quotes around a cell that holds {delimiter!r}, or name the extra column"
    yield from table_rows(path, header, below, problems, remedy)


def _unshifted(
    path: Path, text: str, header: list[str], records: Iterator[Record], problems: Problems
) -> Iterator[Record]:
    """A space after only some delimiters of a row shows one that was meant as punctuation."""
    lines = text.split("\n")
    prose = [column_name(name) not in _CODES for name in header]
    for line, cells in records:
        split = [
            cell
            for (before, cell), in_prose in zip(pairwise(cells), prose, strict=False)
            if in_prose and re.search(r"[^\s.?!]$", before) and re.match(r" [^\s=+@-]", cell)
            if f'"{cell[:2]}' not in lines[line - 1]
        ]
        uneven = any(cell[:1].strip() for cell in cells[1:]) and not header[-1].startswith(" ")
        if split and uneven and len(cells) <= len(header):
            cause = f"a space before {split[0].strip()[:30]!r} suggests a cell that was split"
            problems.add(path, line, f"{cause}; put quotes around that cell, or delete the space")
        else:
            yield line, cells


def csv_table(path: Path, text: str, problems: Problems) -> list[Record]:
    """Every row that is not empty, less the columns at the right that are empty throughout."""
    delimiter = max(_delimiters(text), key=lambda option: _regularity(_top(path, text, option)))
    records = list(_records(path, text, delimiter, problems))
    filled = (index for _, cells in records for index, cell in enumerate(cells, 1) if cell.strip())
    width = max(filled, default=0)
    return [(line, cells[:width]) for line, cells in records]


def _regularity(records: list[Record]) -> tuple[int, int]:
    """How many rows split into the same number of cells, and that number."""
    widths = Counter(len(cells) for _, cells in records if len(cells) > 1)
    return max(((count, width) for width, count in widths.items()), default=(0, 0))


def _delimiters(text: str) -> str:
    declared = _DECLARED.match(text)
    return declared[1] if declared else _DELIMITERS


def _top(path: Path, text: str, delimiter: str) -> list[Record]:
    """The first rows that can be read with this delimiter."""
    found: list[Record] = []
    ignored = Problems()
    with ignored.reading(path):
        records = _records(path, text[: 5 * limits.MAX_FIELD], delimiter, ignored)
        found.extend(islice(records, limits.MAX_TITLE_ROWS + 1))
    return found


def _records(
    path: Path, text: str, delimiter: str, problems: Problems, after: int = 0
) -> Iterator[Record]:
    after = max(after, 1 if _DECLARED.match(text) else 0)
    spaced_quotes = re.search(re.escape(delimiter) + ' +"[^"]', text) is not None
    reader = csv.reader(
        io.StringIO(text), delimiter=delimiter, skipinitialspace=spaced_quotes, strict=True
    )
    count = 0
    while count <= limits.MAX_ROWS:
        line = reader.line_num + 1
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            if "field limit" in str(error):
                raise bad_line(path, line, f"{limits.TOO_LONG}, or a quote is not closed") from None
            if line > after:
                count += 1
                problems.add(path, line, _BAD_QUOTE)
            continue
        if line > after and cells and any(map(str.strip, cells)):
            count += 1
            if max(map(len, cells)) > limits.MAX_FIELD:
                problems.add(path, line, limits.TOO_LONG)
            else:
                yield line, cells
    raise bad_line(path, reader.line_num, limits.TOO_MANY_ROWS)
