"""Rows from delimited text, a workbook, JSON, YAML or Parquet."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from spine.errors import BadInput
from spine.readers.csv_rows import csv_rows, csv_table
from spine.readers.json_rows import json_records
from spine.readers.limits import MAX_BYTES, MAX_ROWS, TOO_MANY_ROWS
from spine.readers.parquet import parquet_records
from spine.readers.problems import Problems, bad_line
from spine.readers.reading import AS_USUAL, Reading, columns_found, columns_of
from spine.readers.row import BadRow, Row, column_name, record_row
from spine.readers.text import read_bytes, read_text
from spine.readers.workbook import WORKBOOKS, sheet_rows
from spine.readers.yaml import yaml_records

__all__ = ["FORMATS", "Row", "missing_columns", "read_rows", "read_table", "scan_rows", "unpacked"]

_DELIMITED = (".csv", ".tsv", ".txt")
_RECORDS = {
    ".jsonl": json_records,
    ".ndjson": json_records,
    ".json": json_records,
    ".yaml": yaml_records,
    ".yml": yaml_records,
}
FORMATS = (*_DELIMITED, *WORKBOOKS, *_RECORDS, ".parquet")
_FENCED = re.compile(r"(\s*)```\w*[ \t]*(\n.*\n)```\s*", re.DOTALL)


def read_rows(path: Path, required: Sequence[str], *, limit: int = MAX_BYTES) -> list[Row]:
    """At least one row, each with every required column, though its value may be empty."""
    problems = Problems()
    rows = scan_rows(path, required, problems, limit=limit)
    if rows and not set(required) & {*columns_of(rows)}:
        cause = f"no header row names {', '.join(required)}; {columns_found(columns_of(rows))}"
        raise bad_line(path, rows[0].header_line, cause)
    for row in rows:
        for cause in missing_columns(row, required):
            problems.add(path, row.header_line, cause)
    problems.raise_any()
    return rows


def read_table(path: Path) -> list[tuple[int, list[str]]]:
    """The line and cells of each row of a CSV file that has no header."""
    problems = Problems()
    table = csv_table(path, read_text(path), problems)
    problems.raise_any()
    return table


def scan_rows(
    path: Path,
    required: Sequence[str],
    problems: Problems,
    reading: Reading = AS_USUAL,
    *,
    limit: int = MAX_BYTES,
) -> list[Row]:
    """The rows that can be read. What stands in the way of the others goes to `problems`."""
    rows: list[Row] = []
    before = len(problems)
    with problems.reading(path):
        found = list(_rows(path, reading.in_file(required), problems, reading, limit))
        found = _unwrapped(path, found, reading.in_file(required), problems)
        rows = reading.renamed(path, reading.chosen(path, found))
    if not rows and len(problems) == before:
        problems.add(path, 1, "the file has no rows")
    return rows


def _unwrapped(
    path: Path, rows: list[Row], required: Sequence[str], problems: Problems
) -> list[Row]:
    """A file's one object may be no row, but hold the rows beside such keys as a description."""
    if len(rows) != 1 or not set(required).isdisjoint(rows[0].columns):
        return rows
    lists = {
        name: value
        for name, value in rows[0].nested.items()
        if isinstance(value, list) and all(isinstance(each, dict) for each in value)
        if any(column_name(str(key)) in required for key in value[0])
    }
    if len(lists) > 1:
        raise bad_line(path, rows[0].line, f"{' and '.join(lists)} each hold rows; keep one")
    inner = ((rows[0].line, record) for records in lists.values() for record in records)
    return [*_record_rows(path, inner, problems)] if lists else rows


def missing_columns(row: Row, required: Sequence[str]) -> Iterator[str]:
    for name in required:
        if name in row.nested:
            yield f"{name} must be text; if it holds ': ' or braces, put the text in quotes"
        elif name not in row.values:
            yield f"{name} is missing"


def unpacked(path: Path) -> Path:
    return path.with_suffix("") if path.suffix.lower() == ".gz" else path


def _rows(
    path: Path, required: Sequence[str], problems: Problems, reading: Reading, limit: int
) -> Iterable[Row]:
    suffix = unpacked(path).suffix.lower()
    if suffix in WORKBOOKS:
        return sheet_rows(path, read_bytes(path, limit), reading.sheet, required, problems)
    if suffix == ".parquet":
        return _record_rows(path, parquet_records(path, read_bytes(path, limit)), problems)
    text = read_text(path, limit, reading.encoding)
    if suffix not in FORMATS:
        raise BadInput(f"{path}: unknown format; the name must end in one of {' '.join(FORMATS)}")
    if fenced := _FENCED.fullmatch(text):
        text = fenced[1] + fenced[2]
    if not text or text.isspace():
        return []
    if suffix in _DELIMITED:
        return csv_rows(path, text, required, problems)
    return _record_rows(path, _RECORDS[suffix](path, text, problems), problems)


def _record_rows(
    path: Path, records: Iterable[tuple[int, object]], problems: Problems
) -> Iterator[Row]:
    for count, (line, record) in enumerate(records, 1):
        if count > MAX_ROWS:
            raise bad_line(path, line, TOO_MANY_ROWS)
        try:
            if record is not None and record != {}:
                yield record_row(line, record)
        except BadRow as error:
            problems.add(path, line, str(error))
