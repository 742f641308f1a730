"""The pieces of a log on disk, and the chats that they make."""

import hashlib
import pickle
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import groupby
from operator import itemgetter
from typing import Any

from spine.logs.damage import ROWS_SHOWN
from spine.logs.desk import Desk
from spine.logs.pieces import CUSTOMER, Line, Message, Piece, Request, Span, Whole
from spine.logs.prefixes import join_by_prefix
from spine.logs.requests import merged
from spine.logs.traces import requests_in

_TABLES = """
CREATE TABLE pieces (place INTEGER, source TEXT, kind TEXT, key, depth INTEGER, time REAL, body);
CREATE INDEX by_key ON pieces (kind, key, place);
CREATE TABLE ends (digest BLOB, key INTEGER);
CREATE INDEX by_digest ON ends (digest);
CREATE TABLE seen (digest BLOB PRIMARY KEY, file INTEGER, here INTEGER, most INTEGER) WITHOUT ROWID;
CREATE TABLE losses (kind TEXT, key, damage INTEGER, PRIMARY KEY (kind, key, damage)) WITHOUT ROWID;
CREATE INDEX by_damage ON losses (damage);
"""
# A chat that is saved whole lacks nothing when a later copy of it is damaged.
_LOST_AS = {"line": "chat", "request": "chat", "file": "file", "joined": "joined"}


class Spool:
    def __init__(self, db: sqlite3.Connection, desk: Desk) -> None:
        self.db, self.desk, self.count = db, desk, 0
        db.executescript(_TABLES)

    def add(self, piece: Piece, where: str) -> None:
        self.count += 1
        if isinstance(piece, Span) and not piece.trace:
            piece = piece.request
        if isinstance(piece, Request):
            self._add_request(self.count, where, piece)
        elif isinstance(piece, Span):
            self._put(self.count, where, "span", piece.trace, piece)
        elif isinstance(piece, Line):
            self._put(self.count, where, "file" if piece.unnamed else "line", piece.chat, piece)
        else:
            self._put(self.count, where, "whole", self._key(piece), piece)

    def is_copy(self, record: Any, file: int) -> bool:
        """Whether an earlier file held this record as many times as this one has so far."""
        digest = hashlib.sha256(repr(record).encode()).digest()[:16]
        seen = self.db.execute("SELECT file, here, most FROM seen WHERE digest = ?", (digest,))
        last, here, most = seen.fetchone() or (file, 0, 0)
        here = here + 1 if last == file else 1
        self.db.execute(
            "REPLACE INTO seen VALUES (?, ?, ?, ?)", (digest, file, here, max(here, most))
        )
        return bool(here <= most)

    def lose(self, owners: Iterable[tuple[str, str]], damage: int) -> None:
        """Notes that each chat, trace or file lacks the damaged row of this number."""
        rows = ((kind, key.encode(errors="replace").decode(), damage) for kind, key in owners)
        self.db.executemany("INSERT OR IGNORE INTO losses VALUES (?, ?, ?)", rows)

    def fold_losses(self, damage: int, *, keep: bool) -> None:
        """The damaged rows from this number on become one, or prove to be no chat's."""
        if keep:
            self.db.execute("UPDATE OR IGNORE losses SET damage = ? WHERE damage > ?", [damage] * 2)
        self.db.execute("DELETE FROM losses WHERE damage >= ?", (damage + keep,))

    def chats(self) -> Iterator[tuple[str, str, list[int], Callable[[], list[Message]]]]:
        """Each chat's id, where it begins, the rows that it lost, and what gives its messages."""
        self._read_traces()
        join_by_prefix(self.db)
        self.db.execute(
            """INSERT OR IGNORE INTO losses SELECT 'joined', pieces.key, damage
            FROM losses JOIN pieces ON pieces.rowid = losses.key
            WHERE losses.kind = 'piece' AND pieces.kind = 'joined'"""
        )
        # Beside min(), SQLite takes the other columns from the same row.
        groups = """SELECT kind, key, source, min(place) AS start FROM pieces
            WHERE kind NOT IN ('span', 'loose') GROUP BY kind, key ORDER BY start"""
        for kind, key, where, _ in self.db.execute(groups):
            id = key if isinstance(key, str) and kind != "file" else ""
            lost = self._losses(_LOST_AS[kind], key) if kind in _LOST_AS else []
            yield id, where, lost, partial(self._messages, kind, key, where)

    def _losses(self, kind: str, key: str | int) -> list[int]:
        lost = "SELECT damage FROM losses WHERE kind = ? AND key = ? ORDER BY damage LIMIT ?"
        return [damage for (damage,) in self.db.execute(lost, (kind, key, ROWS_SHOWN))]

    def _messages(self, kind: str, key: str | int, where: str) -> list[Message]:
        group = "FROM pieces WHERE kind = ? AND key = ?"

        def bodies(order: str) -> Iterator[Any]:
            rows = self.db.execute(f"SELECT body {group} ORDER BY {order}", (kind, key))
            return (pickle.loads(body) for (body,) in rows)

        if kind == "whole":
            return [*next(bodies("place DESC")).messages]
        if kind in ("line", "file"):
            return self.desk.messages(bodies("place"), where)
        about = f"SELECT max(depth) > 1, count(time) = count(*) {group}"
        with_history, timed = self.db.execute(about, (kind, key)).fetchone()
        order = "depth, " * (kind == "joined") + "time, " * timed + "place"
        return merged(bodies(order), with_history=with_history or kind == "joined")

    def _key(self, chat: Whole) -> str | int:
        """A chat that was saved again as it grew is one chat. Others only share an id."""
        if not chat.chat:
            return self._grown_from(chat.messages)
        last = "SELECT body FROM pieces WHERE kind = 'whole' AND key = ? ORDER BY place DESC"
        if not (row := self.db.execute(f"{last} LIMIT 1", (chat.chat,)).fetchone()):
            return chat.chat
        shorter, longer = sorted([pickle.loads(row[0]).messages, chat.messages], key=len)
        if longer[: len(shorter)] == shorter:
            chat.messages = longer
            return chat.chat
        return f"{chat.chat}#{self.count}"

    def _grown_from(self, messages: list[Message]) -> int:
        """With no id, a row goes on from one that ends just before its last exchange."""

        def digest(own: list[Message]) -> bytes:
            return hashlib.sha256(repr([(m.role, m.text) for m in own]).encode()).digest()[:16]

        last = max((n for n, message in enumerate(messages) if message.role == CUSTOMER), default=0)
        earlier = "SELECT rowid, key FROM ends WHERE digest = ? LIMIT 1"
        row = self.db.execute(earlier, (digest(messages[:last]),)).fetchone() if last else None
        rowid, key = row or (None, self.count)
        values = rowid, digest(messages), key
        self.db.execute("REPLACE INTO ends (rowid, digest, key) VALUES (?, ?, ?)", values)
        return int(key)

    def _add_request(self, place: int, where: str, request: Request) -> None:
        if request.messages:
            depth = sum(message.role == CUSTOMER for message in request.messages)
            kind = "request" if request.chat else "loose"
            self._put(place, where, kind, request.chat, request, depth, request.time)

    def _put(
        self,
        place: int,
        where: str,
        kind: str,
        key: str | int,
        piece: Piece,
        depth: int = 0,
        time: float | None = None,
    ) -> None:
        row = (place, where, kind, key, depth, time, pickle.dumps(piece))
        self.db.execute("INSERT INTO pieces VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def _read_traces(self) -> None:
        spans = "SELECT key, place, source, body FROM pieces WHERE kind = 'span'"
        for trace, group in groupby(self.db.execute(f"{spans} ORDER BY key, place"), itemgetter(0)):
            rows = [*group]
            sources = {place: where for _, place, where, _ in rows}
            found = [(place, pickle.loads(body)) for _, place, _, body in rows]
            lost = self._losses("trace", trace)
            for damage in lost:
                self.lose((("chat", s.request.chat) for _, s in found if s.request.chat), damage)
            named = "SELECT key FROM losses WHERE kind = 'chat' AND damage = ? LIMIT 1"
            chat = next((key for each in lost for (key,) in self.db.execute(named, (each,))), "")
            for place, request in requests_in(found):
                request.chat = request.chat or chat  # the lost span may have had the only id
                self._add_request(place, sources[place], request)
                for damage in lost:  # without an id, its chat is not known until it is joined
                    piece = "INSERT INTO losses VALUES ('piece', last_insert_rowid(), ?)"
                    self.db.execute(piece, (damage,))
