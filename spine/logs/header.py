"""A table's header, and what it tells of a line that may or may not be a row."""

import re
from collections.abc import Iterator
from typing import Any

from spine.logs import desk, shapes
from spine.logs.damage import Broken
from spine.logs.fields import Columns, plain
from spine.logs.messages import ROLES
from spine.logs.times import readings

_PROSE = (*desk.TEXT, *shapes.LISTS, *shapes.REQUESTS, *shapes.RESPONSES, "attributes")
_IDS = (*desk.TABLE_CHAT, "traceid", "id")
_KNOWN = {*map(plain, (*_PROSE, *_IDS, *desk.ROLE, *desk.TIME))}


def fit(cells: list[Any] | Broken, columns: Columns) -> tuple[int, bool]:
    """How much a row looks like the header."""
    names = set() if isinstance(cells, Broken) else {plain(str(c)[:100]) for c in cells} - {""}
    return len(names & (_KNOWN | {*map(plain, columns.named.values())})), len(names) > 1


class Header:
    def __init__(self, cells: list[Any], columns: Columns) -> None:
        names = [str(cell) for cell in cells]
        self.width = max((n for n, name in enumerate(names, 1) if name.strip()), default=0)
        self.names, self.columns = names[: self.width], columns
        places = {plain(name): place for place, name in enumerate(self.names)}

        def place(key: str, *usual: str) -> int | None:
            found = (places.get(plain(path)) for path in columns.paths(key, *usual))
            return next((each for each in found if each is not None), None)

        self.id, self.role = place("conversation", *_IDS), place("role", *desk.ROLE)
        self.time = place("time", *desk.TIME)
        named = (columns.named.get(key) for key in ("text", "messages", "user", "reply"))
        prose = {places.get(plain(name)) for name in (*_PROSE, *named) if name} - {self.id}
        self.prose = [each for each in prose if each is not None] or [0, self.width - 1]

    def broken(self, cause: str, cells: list[Any]) -> Broken:
        rows = self._aligned(cells)
        return Broken(cause, [dict(zip(self.names, row, strict=False)) for row in rows])

    def is_row(self, cells: list[str]) -> bool:
        """Whether a line has a row's id, role and time, as a line of a message hardly ever does."""
        if len(cells) < self.width:
            return False
        if self.role is not None or self.time is not None:
            return any(map(self._plausible, self._aligned(cells)))
        numbered = self.id is not None and re.fullmatch(r"[^\s\d]*\d\S*", cells[self.id])
        return bool(numbered) and len(cells) == self.width and all(c[:1].strip() for c in cells)

    def lacks_role(self, cells: list[str]) -> bool:
        if self.role is None or self.role >= len(cells):
            return False
        return plain(cells[self.role]) not in ROLES | self.columns.roles

    def _plausible(self, cells: list[str]) -> bool:
        keys = [cells[place] for place in (self.id, self.role, self.time) if place is not None]
        if self.lacks_role(cells) or not all(key[:1].strip() for key in keys):
            return False
        return self.time is None or readings(cells[self.time]) != (None, None)

    def _aligned(self, cells: list[Any]) -> Iterator[list[Any]]:
        """Cells are gained or lost in the text, so those after it are counted from the right."""
        gap = [""] * self.width
        for place in self.prose:
            after = self.width - place - 1
            yield (cells + gap)[: place + 1] + ((gap + cells)[-after:] if after else [])
