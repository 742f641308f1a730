"""What an audit keeps of the chats whose text it does not keep: a line each, and their sum."""

import os
from collections import Counter
from dataclasses import asdict, dataclass, field
from pathlib import Path

import orjson
from pydantic import BaseModel, Field

from spine.errors import Halt
from spine.types.records import Usage

LEDGER = "screening.jsonl"
UNREAD, CLEARED, FLAGGED, FAILED, INTERRUPTED = range(5)


class Audited(BaseModel):
    """In the manifest: the log, and how far the screening has got."""

    kind: str
    log: str  # its name
    digest: str
    chats: int  # in the log
    replies: int  # in those that are chosen
    without_bot: int
    damaged: int
    damaged_rows: list[str]
    left_out: int = 0  # chats that lost a row
    chosen: int  # all the chats, or the size of the sample
    cleared: int = 0
    flagged: int = 0
    failed: dict[str, int] = {}  # by cause
    usage: Usage = Field(default_factory=Usage)
    subjects: dict[str, str] = {}  # the name that each is counted under


@dataclass
class Screened:
    chat: int  # its place in the log
    flagged: bool = False
    cause: str = ""  # why there is no answer
    passing: bool = False
    usage: Usage = field(default_factory=Usage)


class Ledger:
    """Append-only, and a byte a chat in memory. A chat whose line is damaged is screened again."""

    def __init__(self, path: Path, chats: int) -> None:
        self.path, self.states, self.usage = path, bytearray(chats), Usage()
        self._causes: dict[int, str] = {}
        self._torn = False
        with path.open("rb") if path.exists() else open(os.devnull, "rb") as file:
            for line in file:
                self._torn = not line.endswith(b"\n")
                try:
                    record = orjson.loads(line)
                    self._apply(Screened(**record | {"usage": Usage(**record["usage"])}))
                except (ValueError, LookupError, TypeError):
                    continue

    def add(self, screened: Screened) -> None:
        try:
            with self.path.open("ab") as file:
                file.write(b"\n" * self._torn + orjson.dumps(asdict(screened)) + b"\n")
        except OSError as error:
            self._torn = True
            raise Halt(f"Cannot write {self.path}: {error.strerror}.") from None
        self._torn = False
        self._apply(screened)

    def sum_into(self, audited: Audited) -> None:
        audited.cleared, audited.flagged = map(self.states.count, (CLEARED, FLAGGED))
        audited.failed, audited.usage = dict(Counter(self._causes.values())), self.usage

    def _apply(self, screened: Screened) -> None:
        answered = FLAGGED if screened.flagged else CLEARED
        failed = INTERRUPTED if screened.passing else FAILED
        self.states[screened.chat] = failed if screened.cause else answered
        self._causes.pop(screened.chat, None)
        if screened.cause:
            self._causes[screened.chat] = screened.cause
        self.usage.add(screened.usage)
