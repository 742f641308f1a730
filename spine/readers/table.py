"""Lines of cells under a header, from delimited text or from a sheet."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from spine.readers.limits import MAX_TITLE_ROWS
from spine.readers.problems import Problems, bad_line
from spine.readers.row import BadRow, Row, column_name, column_names

Record = tuple[int, list[str]]  # a line, and its cells


def header_fit(record: Record, required: Sequence[str]) -> tuple[int, bool, int, int]:
    """The header is the first row that names the most of the required columns."""
    line, cells = record
    names = set(map(column_name, cells)) - {""}
    return len(names.intersection(required)), len(names) > 1, -line, len(names)


def require_header_on_top(
    path: Path, header: Record, below: Iterable[Record], required: Sequence[str]
) -> None:
    """`header` is the best of the first rows. If it names no column, the true one may be lower."""
    if not header_fit(header, required)[0]:
        for line, _ in (record for record in below if header_fit(record, required)[0] > 1):
            limit = f"more than {MAX_TITLE_ROWS} rows above the header, which is the limit"
            raise bad_line(path, line, f"{limit}; delete some")


def table_rows(
    path: Path, top: Record, below: Iterable[Record], problems: Problems, remedy: str
) -> Iterator[Row]:
    header_line, header = top
    try:
        names = column_names(header)
    except BadRow as error:
        raise bad_line(path, header_line, str(error)) from None
    named = max(index for index, name in enumerate(names, 1) if name)
    records = [
        (line, cells)
        for line, cells in below
        if cells != header and not (len(cells) == 1 < named and cells[0].startswith("# "))
    ]
    # A spare empty cell in only some rows may be a column pushed right by an unquoted delimiter.
    padded = len(records) > 1 and len({len(cells) for _, cells in records}) == 1
    for line, cells in records:
        if any(map(str.strip, cells[named:])) or (len(cells) > len(names) and not padded):
            cause = f"{len(cells)} cells, but the header names {named} columns; {remedy}"
            problems.add(path, line, cause)
        else:
            cells += [""] * (named - len(cells))
            values = zip(names, cells, strict=False)
            yield Row(line, {name: cell for name, cell in values if name}, header_line)
