"""The records of a JSON file of any size.

Streaming parsers stop for good at a NaN, which Inspect writes, or at the first damaged record, and
know no line numbers. So the standard parser is given one record at a time.
"""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain
from typing import Any, TextIO

from pydantic_core import from_json

from spine.logs.damage import Broken
from spine.logs.turns import TOO_DEEP
from spine.readers.row import BadRow

Rows = Iterator[tuple[int, Any]]  # a line, and its record or the BadRow that stands for it
Wraps = Callable[[str, Any, Any], bool]  # given a key, the first item under it, and their object

CHUNK = 1 << 18
MAX_RECORD = 64_000_000  # characters, with any images
_TOO_LARGE = f"a record is longer than the limit of {MAX_RECORD:,} characters"
_BROKEN = "not valid JSON, or cut short"
_NESTS = ["resourceSpans", "scopeSpans", "resourceLogs", "scopeLogs", "batches"]
_NESTS += ["resource_spans", "scope_spans", "resource_logs", "scope_logs"]
_DECODER = json.JSONDecoder(strict=False)
_SPACE = re.compile(r"[\s,]*")
_OPENING = re.compile(r'(\[\s*)?\{\s*"[^"\\]{0,100}"')
_PAIR = re.compile(r'"([^"\\]{1,100})"\s*:\s*("[^"\\]{1,200}"|\d{1,30}(?=\s*[,}]))')


def is_json_lines(head: str) -> bool:
    lines = [line.rstrip() for line in head.split("\n")[:50] if line.strip()]
    whole = sum(line[0] + line[-1] in ("{}", "[]") for line in lines)
    return len(lines) > 1 and 2 * whole >= len(lines) and lines[0].strip() != "["


def json_lines(file: TextIO, wraps: Wraps) -> Rows:
    number = 0
    while line := file.readline(MAX_RECORD):
        number += 1
        if len(line) == MAX_RECORD:
            yield number, Broken(_TOO_LARGE, _remains(line[:CHUNK], wraps))
            while line and not line.endswith("\n"):
                line = file.readline(CHUNK)
        elif line := line.strip().strip("\ufeff\0"):
            try:
                found = [*_unwrapped(_DECODER.decode(line), wraps)]
            except (ValueError, RecursionError) as error:
                cause = _BROKEN if isinstance(error, ValueError) else TOO_DEEP
                found = [Broken(cause, _remains(line, wraps))]
            yield from ((number, record) for record in found)


def _remains(text: str, wraps: Wraps) -> Iterator[Any]:
    """What comes before the damage, and then each plain field, as some come after it."""
    with suppress(ValueError, RecursionError):
        try:
            end = _DECODER.raw_decode(text)[1]
        except json.JSONDecodeError as error:
            end = error.pos
        start = text[:end].rstrip("0123456789")  # an id that was cut short is another chat's
        yield from _unwrapped(from_json(start.encode(errors="replace"), allow_partial=True), wraps)
    yield from ({pair[1]: pair[2].strip('"')} for pair in _PAIR.finditer(text))


def _unwrapped(value: Any, wraps: Wraps) -> Iterator[Any]:
    lists = value.items() if isinstance(value, dict) else [("data", value)]
    inner = [
        (key, items)
        for key, items in lists
        if isinstance(items, list) and items
        if key in _NESTS or wraps(key, items[0], value)
    ]
    for key, items in inner:
        for item in items:
            yield from _unwrapped(item, wraps) if key in _NESTS else [item]
    if not inner:
        yield value


class Document:
    def __init__(self, file: TextIO, wraps: Wraps) -> None:
        self.file, self.wraps = file, wraps
        self.text, self.place, self.line = "", 0, 1
        self.opening = ""  # how the records begin, by which the one after a damaged one is found
        self.fields: dict[str, Any] = {}  # of the object that is being read

    def rows(self) -> Rows:
        try:
            while mark := self._peek():
                if mark == "[":
                    self._move(self.place + 1)
                    for line, item in self._items():
                        inner = _unwrapped(item, self.wraps) if isinstance(item, dict) else [item]
                        yield from ((line, record) for record in inner)
                else:
                    self._note_opening()
                    yield from self._object()
        except (BadRow, RecursionError) as error:
            yield self.line, self._broken(str(error) if isinstance(error, BadRow) else TOO_DEEP)
            yield from self._salvaged()

    def _broken(self, cause: str) -> Broken:
        end = self.text.find(self.opening, self.place + 1) if self.opening else -1
        text = self.text[self.place : end if end > 0 else None]
        fields, self.fields = self.fields, {}
        return Broken(cause, chain([fields], _remains(text, self.wraps)))

    def _object(self, *, nested: bool = False) -> Rows:
        if self._peek() != "{":
            raise BadRow(_BROKEN)
        self.fields = {}
        line, rest, wrapped = self.line, self.fields, nested
        self._move(self.place + 1)
        while self._peek() != "}":
            if not isinstance(key := self._value(), str) or self._peek() != ":":
                raise BadRow(_BROKEN)
            self._move(self.place + 1)
            if self._peek() != "[":
                rest[key] = self._value()
                continue
            self._move(self.place + 1)
            if key in _NESTS:
                while self._peek() != "]":
                    yield from self._object(nested=True)
                self._move(self.place + 1)
                wrapped = True
                continue
            opening, items = self.opening, self._items()
            if (top := next(items, None)) and self.wraps(key, top[1], rest):
                yield top
                yield from items
                wrapped = True
            else:
                try:
                    rest[key] = [top[1], *(item for _, item in items)] if top else []
                finally:
                    self.opening = opening
        self._move(self.place + 1)
        self.fields = {}
        if not wrapped:
            yield line, rest

    def _items(self) -> Rows:
        while self._peek() != "]":
            self._note_opening()
            line = self.line
            yield line, self._value()
        self._move(self.place + 1)

    def _note_opening(self) -> None:
        if found := _OPENING.match(self.text, self.place):
            self.opening = found[0]

    def _salvaged(self) -> Rows:
        self._move(min(self.place + 1, len(self.text)))
        while self.opening:
            if (start := self.text.find(self.opening, self.place)) < 0:
                self._move(max(self.place, len(self.text) - len(self.opening)))
                if not self._more():
                    return
                continue
            self._move(start)
            line = self.line
            try:
                yield line, self._value()
            except BadRow as error:
                yield line, self._broken(str(error))
                self._move(self.place + 1)

    def _value(self) -> Any:
        while True:
            try:
                value, end = _DECODER.raw_decode(self.text, self.place)
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or error.pos > len(self.text) - 12
                if len(self.text) - self.place > MAX_RECORD:
                    raise BadRow(_TOO_LARGE) from None
                if not (cut and self._more()):
                    raise BadRow(_BROKEN) from None
            except (ValueError, RecursionError) as error:
                raise BadRow(_BROKEN if isinstance(error, ValueError) else TOO_DEEP) from None
            else:
                if end < len(self.text) - 32 or not self._more():  # a number may go on
                    self._move(end)
                    return value

    def _peek(self) -> str:
        while True:
            space = _SPACE.match(self.text, self.place)
            self._move(space.end() if space else self.place)
            if self.place < len(self.text) or not self._more():
                return self.text[self.place : self.place + 1]

    def _move(self, place: int) -> None:
        self.line += self.text.count("\n", self.place, place)
        self.place = place

    def _more(self) -> bool:
        if more := self.file.read(max(CHUNK, len(self.text) - self.place)):
            self.text, self.place = self.text[self.place :] + more, 0
        return bool(more)
