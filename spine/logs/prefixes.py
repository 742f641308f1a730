"""Which chat a request belongs to, where it has no id.

Each request leaves marks, which are digests of what has been said, for the next one to find.
"""

import hashlib
import pickle
import sqlite3
from collections.abc import Sequence

from spine.logs.pieces import Request
from spine.logs.requests import split

_TABLES = """
CREATE TABLE marks (mark BLOB, chat INTEGER, asked BLOB);
CREATE INDEX by_mark ON marks (mark, chat);
CREATE INDEX by_chat ON marks (chat);
CREATE TABLE doubts (history BLOB, row INTEGER, chat INTEGER, retried INTEGER);
CREATE INDEX by_history ON doubts (history);
"""


def join_by_prefix(db: sqlite3.Connection) -> None:
    """Short histories go first, so that the rows may be in any order."""
    db.executescript(_TABLES)
    loose = "SELECT rowid, body FROM pieces WHERE kind = 'loose' ORDER BY depth, time, place"
    for row, body in db.execute(loose):
        _join(db, row, pickle.loads(body))


def _join(db: sqlite3.Connection, row: int, request: Request) -> None:
    _, sent = split(request.messages)
    said = [text for exchange in sent for text in (exchange.user, exchange.reply)]

    def mark(kind: str, texts: Sequence[str]) -> bytes:
        return hashlib.sha256("\0".join([kind, request.customer, *texts]).encode()).digest()[:16]

    def find(mark: bytes) -> int | None:
        rows = db.execute("SELECT chat FROM marks WHERE mark = ? ORDER BY chat LIMIT 1", (mark,))
        return next((chat for (chat,) in rows), None)

    asked, waiting = mark("asked", said[:-1]), mark("waiting", said[:-1])
    chat = find(waiting)  # for a tool's result, or after an error
    if not chat and len(sent) > 1:  # the same opening words are another customer's
        history = mark("answered", said[:-2])
        continued, retried = find(history), find(asked)
        if continued and retried:
            db.execute("INSERT INTO doubts VALUES (?, ?, ?, ?)", (history, row, continued, retried))
        chat = continued or retried or _taken_back(db, history)
        chat = chat or find(mark("asked", said[:-3])) or find(mark("slid", said[:-2]))
    chat = chat or row
    # After a retry, the customer may go on from either answer.
    stale = "DELETE FROM marks WHERE chat = ? AND (asked != ? OR mark = ?)"
    db.execute(stale, (chat, asked, waiting))
    left = [asked, mark("answered", said), mark("slid", said[2:])]
    left += [waiting] if sent and not sent[-1].finished else []
    db.executemany("INSERT INTO marks VALUES (?, ?, ?)", [(each, chat, asked) for each in left])
    _assign(db, row, chat)


def _taken_back(db: sqlite3.Connection, history: bytes) -> int | None:
    """A chat that this request goes on with, and that was given what now proves to be a retry."""
    doubts = "SELECT rowid, row, chat, retried FROM doubts WHERE history = ? LIMIT 1"
    for doubt, row, chat, retried in db.execute(doubts, (history,)).fetchall():
        db.execute("DELETE FROM doubts WHERE rowid = ?", (doubt,))
        db.execute("UPDATE marks SET chat = ? WHERE chat = ?", (retried, chat))
        _assign(db, row, retried)
        return int(chat)
    return None


def _assign(db: sqlite3.Connection, row: int, chat: int) -> None:
    db.execute("UPDATE pieces SET kind = 'joined', key = ? WHERE rowid = ?", (chat, row))
