"""One row of a table, whatever the file's format."""

import ast
import hashlib
import re
import unicodedata
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import lru_cache

from spine.readers import limits
from spine.readers.text import unix_newlines


@dataclass(frozen=True)
class Row:
    line: int
    values: dict[str, str | list[str]]
    header_line: int = 0  # where the columns are named: the header, or the record itself
    # The columns left out of `values`, being neither text nor a list of text.
    nested: dict[str, object] = field(default_factory=dict)

    @property
    def columns(self) -> list[str]:
        return [*self.values, *self.nested]


class BadRow(Exception):
    """Why one row cannot be read. The rows after it still can."""


@lru_cache(maxsize=1024)
def column_name(text: str) -> str:
    if own := re.fullmatch(r"\s*vars\s*\.\s*(\S.*?)\s*", text, re.I):
        return f"vars.{own[1]}"  # a bot reads it as it is spelt
    return re.sub(r"[\W_]+", "_", text.casefold()).strip("_")


def column_names(texts: Iterable[str]) -> list[str]:
    names = [column_name(text) for text in texts]
    named = [name for name in names if name]
    if len(named) > limits.MAX_COLUMNS:
        raise BadRow(limits.TOO_MANY_COLUMNS)
    if len(set(named)) < len(named):
        twice = sorted({name for name in named if named.count(name) > 1})
        raise BadRow(f"duplicate column: {', '.join(twice)}")
    return names


def record_row(line: int, record: object) -> Row:
    """A row from a JSON object or a YAML mapping."""
    if not isinstance(record, dict):
        raise BadRow("expected a record of names and values, such as question: ...")
    values: dict[str, str | list[str]] = {}
    nested = {}
    for name, value in zip(column_names(map(str, record)), record.values(), strict=True):
        if _is_scalar(value):
            values[name] = _text(value)
        elif isinstance(value, list) and all(map(_is_scalar, value)):
            values[name] = [_text(part) for part in value]
        else:
            _check_depth(value, 2)
            nested[name] = value
    return Row(line, values, line, nested)


def text_of(row: Row, name: str, complain: Callable[[str], None]) -> str:
    value = row.values.get(name, "")
    if isinstance(value, str) and name not in row.nested:
        return value.strip()
    complain(f"{name} must be text; if it holds ': ' or brackets, put the text in quotes")
    return ""


def plain_text(value: object, name: str) -> str:
    """A value from inside a nested column."""
    if not _is_scalar(value):
        raise BadRow(f"{name} must be text; if it holds ': ' or brackets, put the text in quotes")
    return _text(value).strip()


def cell_list(cell: str) -> object:
    """A list or mapping as JSON or Python writes it. Anything else comes back as it is."""
    if re.search(r"'\s+'", cell):  # NumPy's form, whose texts Python would join
        return cell
    try:
        parts = ast.literal_eval(cell.strip())
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return cell
    return parts if isinstance(parts, list | dict) else cell


def made_id(*texts: str) -> str:
    """An id that depends on the texts alone: their first words and a digest."""
    whole = " ".join(unicodedata.normalize("NFC", " ".join(texts)).split())
    digest = hashlib.sha256(whole.encode()).hexdigest()[:8]
    words = re.findall("[a-z0-9]+", whole.lower())[:5]
    return "-".join([*(word[:12] for word in words), digest])


def wrapped_records(record: object) -> bool:
    """Whether this is the whole list under one name, as in {"cases": [{...}, ...]}."""
    if not isinstance(record, dict) or len(record) != 1:
        return False
    (inner,) = record.values()
    return isinstance(inner, list) and any(isinstance(part, dict) for part in inner)


def _is_scalar(value: object) -> bool:
    return not isinstance(value, dict | list)


def _text(value: object) -> str:
    if value is None:
        return ""
    text = str(value).lower() if isinstance(value, bool) else str(value)
    if len(text) > limits.MAX_FIELD:
        raise BadRow(limits.TOO_LONG)
    try:
        text.encode()
    except UnicodeEncodeError:
        raise BadRow("a \\u escape holds half of a character (a lone surrogate)") from None
    return unix_newlines(text)


def _check_depth(value: object, depth: int) -> None:
    if isinstance(value, dict | list):
        if depth > limits.MAX_DEPTH:
            raise BadRow(limits.TOO_DEEP)
        for part in value.values() if isinstance(value, dict) else value:
            _check_depth(part, depth + 1)
