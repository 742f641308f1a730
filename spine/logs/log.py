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
from spine.logs import shapes
from spine.logs.damage import Broken, Damage, NoChats
from spine.logs.fields import Columns
from spine.logs.files import File, files_of, rows_of
from spine.logs.pieces import AGENT, Line, Piece
from spine.logs.spool import Spool
from spine.logs.turns import TOO_DEEP, require_text, turns_from
from spine.readers.reading import columns_found
from spine.readers.row import BadRow
from spine.types.records import Turn

_IN_A_REFUSAL = 3  # damaged rows


@dataclass(slots=True)
class Chat:
    id: str
    turns: list[Turn]


class Log:
    """The chats in which the bot replied, in the order of their first rows."""

    def __init__(
        self, paths: Sequence[Path], *, columns: Mapping[str, str] = {}, encoding: str | None = None
    ) -> None:
        self.replies = self.without_bot = self._length = 0
        self._damage = Damage()
        self._shapes = shapes.Shapes(Columns(columns))
        # A database without a name is unlinked as it is made, so no text outlives the process.
        self._db = sqlite3.connect("", check_same_thread=False)
        try:
            self._db.execute("PRAGMA journal_mode = OFF")
            self._db.execute("CREATE TABLE chats (id TEXT UNIQUE, turns BLOB)")
            spool = Spool(self._db, self._shapes.desk)
            for number, file in enumerate(files_of(paths)):
                self._read(file, number, encoding, spool)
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

    @property
    def damaged(self) -> int:
        """The rows that could not be read. A file that holds no chats counts as one."""
        return self._damage.count

    @property
    def damaged_rows(self) -> list[str]:
        return self._damage.shown()

    @property
    def left_out(self) -> int:
        """The chats that lost a row, or are too long."""
        return self._damage.left_out

    def close(self) -> None:
        self._db.close()

    def chats(self) -> Iterator[Chat]:
        for id, turns in self._db.execute("SELECT id, turns FROM chats ORDER BY rowid"):
            yield Chat(id, pickle.loads(turns))

    def _read(self, file: File, number: int, encoding: str | None, spool: Spool) -> None:
        columns = self._shapes.columns
        columns.missing = {*columns.named}
        self._shapes.export += 1
        name = file.name.encode(errors="replace").decode()
        fields: list[str] = []
        before, read, foreign, failure = self.damaged, False, False, ""
        try:
            for line, record in rows_of(file, encoding, self._shapes.wraps, columns):
                where = f"{name}:{line}"
                if not fields and isinstance(record, dict):
                    fields = [key.encode(errors="replace").decode() for key in record]
                try:
                    for piece in self._pieces(record, name, where, number, spool):
                        spool.add(piece, where)
                    read = True
                except BadRow as error:
                    failure = failure or f"line {line}: {error}"
                    foreign |= str(error) == shapes.UNKNOWN
                    damage = self._damage.add(where, str(error))
                    spool.lose(self._owners(record, error, name), damage)
            if columns.missing and fields:
                lost = ", ".join(sorted(columns.named[key] for key in columns.missing))
                raise NoChats(name, f"--columns names {lost}, but {columns_found(fields)}")
            if not read:
                found = f"; {columns_found(fields)}" if fields else ""
                raise NoChats(name, f"no chat can be read ({failure or 'it has no rows'}){found}")
        except NoChats as error:
            if file.given or read:
                raise
            self._damage.forget_from(before)
            self._damage.add(name, error.cause)
            # A list of tickets names every chat, but holds no part of any.
            spool.fold_losses(before, keep=not (foreign or columns.missing))

    def _pieces(self, record: Any, file: str, where: str, number: int, spool: Spool) -> list[Piece]:
        if isinstance(record, BadRow):
            raise record
        try:
            pieces = self._shapes.pieces(record, file, where)
            require_text(pieces)
            lines = [piece for piece in pieces if isinstance(piece, Line)]
            for line in lines:
                line.export = self._shapes.export
            return [] if pieces and not lines and spool.is_copy(record, number) else pieces
        except RecursionError:
            raise BadRow(TOO_DEEP) from None
        except (TypeError, AttributeError, ValueError):  # any field of a log can hold anything
            raise BadRow("a field has the wrong type") from None

    def _owners(self, record: Any, error: BadRow, file: str) -> Iterator[tuple[str, str]]:
        if str(error) != shapes.UNKNOWN or self._shapes.may_speak(record):
            yield "file", file
            for each in error.remains if isinstance(error, Broken) else [record]:
                yield from self._shapes.owners(each)

    def _assemble(self, spool: Spool, names: str) -> str:
        self._shapes.desk.require_bot(names)
        digest, staffed = hashlib.sha256(), False
        for place, (id, where, lost, gather) in enumerate(spool.chats(), 1):
            try:
                turns = turns_from(messages := [] if lost else gather())
            except BadRow as error:
                lost = [self._damage.add(where, str(error))]
            if lost:
                self._damage.leave_out(_printable(id) or f"at {where}", lost)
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
        if not self._length and staffed and AGENT not in self._shapes.columns.roles.values():
            cause = "every reply is by a role that stands for a person, such as 'agent'"
            raise BadInput(f"{names}: {cause}; name the bot's role, as in --columns bot=agent")
        if not self._length:
            raise BadInput(f"{names}: {self._why_empty()}")
        return digest.hexdigest()

    def _why_empty(self) -> str:
        cause = "no chat can be read"
        if self.without_bot:
            cause = f"no chat has a bot's reply to a customer ({self.without_bot:,} read)"
        if not self.damaged:
            return cause if self.without_bot else f"{cause} (its rows hold no messages)"
        rows = self.damaged_rows[:_IN_A_REFUSAL]
        rows += [f"and {self.damaged - len(rows):,} more"] * (self.damaged > len(rows))
        return "\n  ".join([f"{cause}, and these are damaged:", *rows])


def _printable(id: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in id[:100])
