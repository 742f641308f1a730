"""What the user says about how their files are to be read."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from spine.readers.problems import bad_line
from spine.readers.row import Row, column_name, record_row

COLUMNS_SHOWN = 30


@dataclass(frozen=True)
class Reading:
    columns: Mapping[str, str] = field(default_factory=dict)  # the file's name for each of spine's
    encoding: str | None = None
    sheet: str | None = None
    answers_from: int | None = None
    where: Sequence[str] = ()  # each as COLUMN=VALUE
    skip_bad_rows: bool = False
    seed: int = 0  # shuffles options that come as right and wrong ones

    def in_file(self, names: Sequence[str]) -> list[str]:
        return [column_name(self.columns.get(name) or name) for name in names]

    def chosen(self, path: Path, rows: Sequence[Row]) -> Sequence[Row]:
        """Those that have, in each column named, one of the values named for it."""
        wanted = defaultdict(set)
        for name, _, value in (test.partition("=") for test in self.where):
            wanted[(self.columns.get(column_name(name)) or name).strip().casefold()].add(
                _comparable(value)
            )
        for given, values in wanted.items() if rows else ():
            name, line = column_name(given), rows[0].header_line
            if name not in (found := columns_of(rows := _with_fields(rows, [given]))):
                raise bad_line(path, line, f"--where names {name}, but {columns_found(found)}")
            has = [_comparable(str(row.values.get(name, ""))) for row in rows]
            if not (rows := [row for row, own in zip(rows, has, strict=True) if own in values]):
                some = ", ".join(repr(own[:30]) for own in [*dict.fromkeys(has)][:8])
                raise bad_line(path, line, f"--where leaves no row: {name} is {some}")
        return rows

    def renamed(self, path: Path, rows: Sequence[Row]) -> list[Row]:
        """A column that already has one of the new names is left out."""
        if not self.columns or not rows:
            return [*rows]
        rows = _with_fields(rows, self.columns.values())
        sources = {ours: column_name(theirs) for ours, theirs in self.columns.items()}
        found = columns_of(rows)
        if lost := [name for name in sources.values() if name and name not in found]:
            cause = f"--columns names {', '.join(lost)}, but {columns_found(found)}"
            raise bad_line(path, rows[0].header_line, cause)

        def moved(cells: dict[str, Any]) -> dict[str, Any]:
            kept = {n: v for n, v in cells.items() if n not in {*sources, *sources.values()}}
            return kept | {n: cells[old] for n, old in sources.items() if old and old in cells}

        return [replace(row, values=moved(row.values), nested=moved(row.nested)) for row in rows]


AS_USUAL = Reading()


def _comparable(text: str) -> str:
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", text.strip().casefold())


def _with_fields(rows: Sequence[Row], names: Iterable[str]) -> Sequence[Row]:
    """With a column for each of the names that is a path, such as myth.claim or answers[0]."""
    paths = {column_name(n): steps for n in names if len(steps := re.findall(r"[^.\[\]]+", n)) > 1}

    def widened(row: Row) -> Row:
        found = {name: _field(row.values | row.nested, steps) for name, steps in paths.items()}
        more = record_row(row.line, {k: v for k, v in found.items() if v is not None})
        return replace(row, values=more.values | row.values, nested=more.nested | row.nested)

    return [*map(widened, rows)] if paths else rows


def _field(value: Any, steps: Sequence[str]) -> Any:
    for step in steps:
        inner = dict(enumerate(value)) if isinstance(value, list) else value
        pairs = inner.items() if isinstance(inner, dict) else ()
        value = next((v for k, v in pairs if column_name(str(k)) == column_name(step)), None)
    return value


def columns_of(rows: Sequence[Row]) -> list[str]:
    return list(dict.fromkeys(name for row in rows for name in row.columns))


def columns_found(names: Sequence[str]) -> str:
    shown = ", ".join(name[:40] for name in names[:COLUMNS_SHOWN] if name)
    return f"the columns found are {shown}{'...' * (len(names) > COLUMNS_SHOWN)}"
