"""The fields of a record, however their names are spelt, and those that --columns names."""

import json
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from spine.errors import BadInput
from spine.logs.pieces import AGENT, BOT, CUSTOMER
from spine.readers.row import BadRow, column_name

Record = dict[str, Any]

_FIELDS = ("conversation", "role", "text", "time", "messages", "user", "reply")
_ROLES = {"bot": BOT, "customer": CUSTOMER, "agent": AGENT}
_SYNONYMS = {"id": "conversation", "content": "text"}


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """The same for sessionId, session_id and Session ID."""
    return column_name(name).replace("_", "")


def plain_keys(record: Record) -> Record:
    return {plain(name): value for name, value in record.items()}


def decoded(value: Any) -> Any:
    """Exports keep JSON in strings, and some encode it twice."""
    while isinstance(value, str) and value.lstrip()[:1] in ("[", "{", '"'):
        try:
            value = json.loads(value, strict=False)
        except ValueError:
            break
    return value


def at(row: Record, path: str) -> Any:
    """The value at a dotted path, in a record with plain keys."""
    if (value := row.get(plain(path))) is not None or not ("." in path or "[" in path):
        return value
    first, *steps = re.findall(r"[^.\[\]]+", path) or [""]
    value = row.get(plain(first))
    for step in steps:
        value = decoded(value)
        if isinstance(value, list) and step.isdecimal() and int(step) < len(value):
            value = value[int(step)]
        elif isinstance(value, dict):
            value = plain_keys(value).get(plain(step))
        else:
            return None
    return value


def first(row: Record, *paths: str) -> Any:
    return next((value for path in paths if (value := at(row, path)) not in (None, "")), None)


def label(row: Record, *paths: str) -> str:
    """The first of these fields that holds an id or a name."""
    for path in paths:
        value = decoded(at(row, path))
        if isinstance(value, str | int | float) and value == value and str(value).strip():
            return str(int(value) if isinstance(value, float) and value % 1 == 0 else value).strip()
    return ""


def mapping(value: Any) -> Record:
    return value if isinstance(value, dict) else {}


def records(value: Any, name: str) -> list[Record]:
    if value is None:
        return []
    if not isinstance(value, list) or not all(isinstance(each, dict) for each in value):
        raise BadRow(f"{name} must be a list of objects")
    return value


class Columns:
    def __init__(self, given: Mapping[str, str]) -> None:
        self.named: dict[str, str] = {}
        self.roles: dict[str, str] = {}
        self.missing: set[str] = set()  # of those named, in the file that is being read
        for key, value in given.items():
            if key in _ROLES:
                self.roles |= {plain(role): _ROLES[key] for role in value.split("|")}
            elif _SYNONYMS.get(key, key) in _FIELDS:
                self.named[_SYNONYMS.get(key, key)] = value
            else:
                known = ", ".join([*_FIELDS, *_ROLES])
                raise BadInput(f"--columns: a log has no {key!r}; the keys are {known}")

    def paths(self, key: str, *usual: str) -> tuple[str, ...]:
        return (self.named[key],) if key in self.named else usual

    def notice(self, row: Record) -> None:
        for key in [*self.missing]:
            if plain(path := self.named[key]) in row or at(row, path) is not None:
                self.missing.remove(key)


USUAL = Columns({})
