"""A log's chats, read once and kept on disk."""

import hashlib
import pickle
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import orjson

from spine.errors import BadInput
from spine.logs import desk, shapes
from spine.logs.fields import Columns, plain
from spine.logs.files import File, files_of, rows_of
from spine.logs.pieces import AGENT, Piece
from spine.logs.spool import Spool
from spine.logs.turns import TOO_DEEP, require_text, turns_from
from spine.readers.reading import columns_found
from spine.readers.row import BadRow
from spine.types.records import Turn

DAMAGE_SHOWN = 20
_HEADINGS = [*desk.TABLE_CHAT, *desk.ROLE, *desk.TEXT, *desk.TIME, *shapes.LISTS]
_HEADINGS += [*shapes.REQUESTS, *shapes.RESPONSES, "id", "traceid", "attributes"]


@dataclass(slots=True)
class Chat:
    id: str
    turns: list[Turn]


class Log:
    """The chats in which the bot replied, in the order of their first rows."""

    def __init__(
        self, paths: Sequence[Path], *, columns: Mapping[str, str] = {}, encoding: str | None = None
    ) -> None:
        self.replies = self.without_bot = self.damaged = self._length = 0
        self.damaged_rows: list[str] = []
        self._shapes = shapes.Shapes(Columns(columns))
        # A database without a name is unlinked as it is made, so no text outlives the process.
        self._db = sqlite3.connect("", check_same_thread=False)
        try:
            self._db.execute("PRAGMA journal_mode = OFF")
            self._db.execute("CREATE TABLE chats (id TEXT UNIQUE, turns BLOB)")
            spool = Spool(self._db, self._shapes.desk)
            for file in files_of(paths):
                self._read(file, encoding, spool)
            self.digest = self._assemble(spool, ", ".join(map(str, paths)))
        except sqlite3.OperationalError as error:
            self.close()
            remedy = "free some space, or set TMPDIR to a folder that has it"
            raise BadInput(f"the log cannot be sorted on disk ({error}); {remedy}") from None
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __len__(self) -> int:
        return self._length

    def close(self) -> None:
        self._db.close()

    def chats(self) -> Iterator[Chat]:
        for id, turns in self._db.execute("SELECT id, turns FROM chats ORDER BY rowid"):
            yield Chat(id, pickle.loads(turns))

    def _read(self, file: File, encoding: str | None, spool: Spool) -> None:
        columns = self._shapes.columns
        columns.missing = {*columns.named}
        known = {*map(plain, (*_HEADINGS, *columns.named.values()))}
        name = file.name.encode(errors="replace").decode()
        fields: list[str] = []
        read, failure = False, ""
        for line, record in rows_of(file, encoding, self._shapes.wraps, known):
            where = f"{name}:{line}"
            if not fields and isinstance(record, dict):
                fields = [key.encode(errors="replace").decode() for key in record]
            try:
                for piece in self._pieces(record, name, where):
                    spool.add(piece, where)
                read = True
            except BadRow as error:
                failure = failure or f"line {line}: {error}"
                self._damage(where, error)
        if columns.missing and fields:
            lost = ", ".join(sorted(columns.named[key] for key in columns.missing))
            raise BadInput(f"{name}: --columns names {lost}, but {columns_found(fields)}")
        sample = file.in_archive and "/samples/" in name  # it is one row of Inspect's log
        if not read and (failure or file.given) and not sample:
            found = f"; {columns_found(fields)}" if fields else ""
            raise BadInput(f"{name}: no chat can be read ({failure or 'it has no rows'}){found}")

    def _pieces(self, record: Any, file: str, where: str) -> list[Piece]:
        if isinstance(record, BadRow):
            raise record
        try:
            pieces = self._shapes.pieces(record, file, where)
        except RecursionError:
            raise BadRow(TOO_DEEP) from None
        except (TypeError, AttributeError, ValueError):  # any field of a log can hold anything
            raise BadRow("a field has the wrong type") from None
        require_text(pieces)
        return pieces

    def _assemble(self, spool: Spool, names: str) -> str:
        self._shapes.desk.require_bot(names)
        digest, staffed = hashlib.sha256(), False
        for place, (id, where, gather) in enumerate(spool.chats(), 1):
            try:
                turns = turns_from(messages := gather())
            except BadRow as error:
                self._damage(where, error)
                continue
            if not turns:
                self.without_bot += 1
                staffed |= any(message.role == AGENT for message in messages)
                continue
            id, body = id or str(place), pickle.dumps(turns)
            keep = "INSERT OR IGNORE INTO chats VALUES (?, ?)"
            while not self._db.execute(keep, (id, body)).rowcount:
                id += f"#{place}"
            said = [(t.context, t.greeting, t.user, t.reply, t.tool_calls) for t in turns]
            digest.update(orjson.dumps([id, said]))
            self._length, self.replies = self._length + 1, self.replies + len(turns)
        self._db.commit()
        if not self._length and not self.without_bot:
            cause = self.damaged_rows[0] if self.damaged else "its rows hold no messages"
            raise BadInput(f"{names}: no chat can be read ({cause})")
        if not self._length and staffed and AGENT not in self._shapes.columns.roles.values():
            cause = "every reply is by a role that stands for a person, such as 'agent'"
            raise BadInput(f"{names}: {cause}; name the bot's role, as in --columns bot=agent")
        return digest.hexdigest()

    def _damage(self, where: str, error: BadRow) -> None:
        self.damaged += 1
        if len(self.damaged_rows) < DAMAGE_SHOWN:
            self.damaged_rows.append(f"{where}: {error}")
