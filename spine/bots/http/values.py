"""Walk parsed JSON, and find the keys in it."""

import json
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from spine.text.redaction import HIDDEN, redact

Place = tuple[str | int, ...]
SECRET_NAME = re.compile(r"auth(?!or$)|key|token|secret|passw|pwd|jwt|cookie", re.I)
_KEY_LIKE = re.compile(r"(?:\w+ )?(\S{8,})")
_SHOWN = 40
SLOT = re.compile(r'\{\{\s*([^{}"]*?)\s*\}\}')


def leaves(value: Any, place: Place = ()) -> Iterator[tuple[Place, Any]]:
    if value and isinstance(value, dict | list):
        for step, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(inner, (*place, step))
    else:
        yield place, value


def slots_in(value: Any) -> set[str]:
    return set(SLOT.findall(json.dumps(value, ensure_ascii=False, default=str)))


def names_in(place: Place) -> list[str]:
    return [step for step in place if isinstance(step, str)]


def map_text(value: Any, change: Callable[[str], Any]) -> Any:
    """Change each string inside parsed JSON. Text put in this way cannot alter the structure."""
    if isinstance(value, dict):
        return {name: map_text(inner, change) for name, inner in value.items()}
    if isinstance(value, list):
        return [map_text(inner, change) for inner in value]
    return change(value) if isinstance(value, str) else value


def named_as_secret(place: Place) -> bool:
    return any(map(SECRET_NAME.search, names_in(place)[-1:]))


def key_at(place: Place, value: Any) -> str | None:
    """The secret in this value, if any. It must look like one, as `token` can also mean a word."""
    found = isinstance(value, str) and named_as_secret(place) and _KEY_LIKE.fullmatch(value)
    return found[1] if found else None


def path_of(place: Place) -> str:
    """The place as a bot's file would name it."""
    path = ""
    for step in place:
        if isinstance(step, int):
            path += f"[{step}]"
        else:
            path += f".{step if step.isidentifier() and step.isascii() else json.dumps(step)}"
    return path.removeprefix(".") or "@"


def shape(events: Sequence[Any]) -> list[str]:
    """Each path that the answer has, with the start of its value."""
    found: dict[str, Any] = {}
    for event in events:
        for place, value in leaves(event):
            path = path_of(place)
            found[path] = found.get(path) or (HIDDEN if key_at(place, value) else value)
    return [f"{redact(path)} = {_start_of(value)}" for path, value in found.items()]


def _start_of(value: Any) -> str:
    if isinstance(value, str) and len(value := redact(value)) > _SHOWN:
        value = f"{value[:_SHOWN]}..."
    return json.dumps(value, ensure_ascii=False)
