"""What could not be read, and the chats that are left out because of it."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from spine.errors import BadInput
from spine.readers.row import BadRow

ROWS_SHOWN = 20
CHATS_SHOWN = 3  # for each row


class Broken(BadRow):
    """A row that gives no record. What remains of it may still tell whose it was."""

    def __init__(self, cause: str, remains: Iterable[Any] = ()) -> None:
        super().__init__(cause)
        self.remains = remains


class NoChats(BadInput):
    """A whole file cannot be read. In a folder or an archive, the other files still can."""

    def __init__(self, name: str, cause: str) -> None:
        super().__init__(f"{name}: {cause}")
        self.cause = cause


@dataclass
class _Row:
    where: str
    cause: str
    chats: list[str] = field(default_factory=list)
    more: int = 0

    def __str__(self) -> str:
        cause, *remedy = re.split(r"; (?![^(]*\))", self.cause, maxsplit=1)
        if self.chats:
            names = ", ".join(self.chats) + f" and {self.more:,} more" * bool(self.more)
            chats = f"chats {names} are" if len(self.chats) > 1 else f"chat {names} is"
            cause += f", so the {chats} left out"
        return "; ".join([f"{self.where}: {cause}", *remedy])


class Damage:
    """Counts all the damaged rows, and keeps the first. Each is known by its number."""

    def __init__(self) -> None:
        self.count = self.left_out = 0
        self._rows: list[_Row] = []

    def add(self, where: str, cause: str) -> int:
        if self.count < ROWS_SHOWN:
            self._rows.append(_Row(where, cause))
        self.count += 1
        return self.count - 1

    def forget_from(self, number: int) -> None:
        self.count = number
        del self._rows[number:]

    def leave_out(self, chat: str, rows: Iterable[int]) -> None:
        self.left_out += 1
        for row in (self._rows[number] for number in rows if number < ROWS_SHOWN):
            if len(row.chats) < CHATS_SHOWN:
                row.chats.append(chat)
            else:
                row.more += 1

    def shown(self) -> list[str]:
        return [*map(str, self._rows)]
