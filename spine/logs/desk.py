"""A help desk's table, with a row for each message."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any

from spine.errors import BadInput
from spine.logs.fields import Columns, Record, at, decoded, first, label, plain
from spine.logs.messages import NAME_ROLES, ROLES, is_private, with_calls
from spine.logs.overlap import united
from spine.logs.pieces import AGENT, BOT, CUSTOMER, SYSTEM, Line, Message
from spine.logs.times import readings
from spine.logs.turns import MAX_CHARACTERS, TOO_LONG, require_text
from spine.readers.html import html_paragraphs
from spine.readers.row import BadRow

CHAT = ("conversation.id", "session.id", "thread.id", "chat.id", "ticket.id", "dialogue.id")
TABLE_CHAT = (*CHAT, "conversation", "ticket", "session", "thread", "chat", "convid", "caseid")
ROLE = ["author.type", "sender.type", "actor.type", "author.role", "sender.role", "role"]
ROLE += ["speaker", "from", "sender", "author"]
TEXT = ["body", "plainbody", "text", "content", "message", "messagetext", "messagebody"]
TEXT += ["htmlbody", "messageparts", "utterance", "parts", "value"]
TIME = ["createdat", "timestamp", "createdtime", "sentat", "starttime", "datetime", "created"]
TIME += ["time", "date", "ts"]
_TAG = re.compile(r"</(p|div|span|a|b|i|em|strong|li|td|h\d|body)>|<(br|img|p)\b[^<>]*>", re.I)
_ENTITY = re.compile(r"&(amp|lt|gt|quot|nbsp|apos|#\d{1,7}|#x[\da-f]{1,6});", re.I)
_CHATWOOT = {"agentbot", "captainassistant"}
_UNSETTLED = {"user": "user?", "human": "human?"}
_UNTIMED = float("-inf")


class Desk:
    """Remembers the roles and dates that it has met, which settle the doubtful ones."""

    def __init__(self, columns: Columns) -> None:
        self.columns = columns
        self.roles: set[str] = set()
        self.date_orders: set[str] = set()
        self.has_ids = False

    def fits(self, row: Record) -> bool:
        paths = (self.columns.paths("role", *ROLE), self.columns.paths("text", *TEXT))
        return all(any(plain(p) in row or at(row, p) is not None for p in each) for each in paths)

    def lines(self, row: Record, where: str, chat: str = "") -> Iterator[Line]:
        kind = plain(label(row, "messagetype"))
        content = first(row, *self.columns.paths("text", *TEXT))
        empty = content is None and not row.get("toolcalls")
        if empty or is_private(row) or kind in ("activity", "2"):
            return
        if not (chat := chat or self.chat(row, where)):
            raise BadRow("the conversation's id is empty")
        if "messageparts" in row and content is row["messageparts"]:
            content = decoded(content)
        role = self._role(row, kind, where)
        yield self.timed(row, Line(chat, with_calls(row, role, _body(content))))

    def chat(self, row: Record, where: str) -> str:
        paths = self.columns.paths("conversation", *TABLE_CHAT)
        chat = label(row, *paths)
        self.has_ids |= bool(chat) or any(plain(path) in row for path in paths)
        if not self.has_ids and "conversation" not in self.columns.named:
            cause = "no column says which conversation a message belongs to"
            raise BadInput(f"{where}: {cause}; name it with --columns conversation=NAME")
        return chat

    def timed(self, row: Record, line: Line) -> Line:
        time = first(row, *self.columns.paths("time", *TIME))
        if row.get("date") and time is row.get("time") and re.match(r"\d\d?:", str(time)):
            time = f"{str(row['date']).removesuffix(' 00:00:00')} {time}"
        line.day_first, line.month_first = readings(time)
        if line.day_first is None and line.month_first is None:
            if str(time or "").strip():
                raise BadRow("the time cannot be read; write it as 2026-03-01 14:05")
        elif line.day_first is None or line.month_first is None:
            self.date_orders.add("month_first" if line.day_first is None else "day_first")
        return line

    def _role(self, row: Record, kind: str, where: str) -> str:
        given = label(row, *self.columns.paths("role", *ROLE))
        if (name := plain(given)) in self.columns.roles:
            self.roles.add(self.columns.roles[name].replace(AGENT, "staff"))
            return self.columns.roles[name]
        if plain(label(row, "author.fromaiagent")) == "true":
            name = "bot"
        if not name and kind in ("outgoing", "1", "template", "3"):
            return SYSTEM
        if not name:
            raise BadRow("the role is empty")
        if name not in ROLES:
            raise BadInput(f"{where}: the role {given[:30]!r} is unknown; {NAME_ROLES}")
        self.roles.add(name)
        if name == "user" and kind in ("outgoing", "1"):
            return AGENT
        return _UNSETTLED.get(name, ROLES[name])

    def require_bot(self, where: str) -> None:
        if "agent" in self.roles and all(ROLES[name] != BOT for name in self.roles):
            raise BadInput(
                f"{where}: no role is a bot's, and 'agent' may be the bot or a person. If it is "
                "the bot, give --columns bot=agent; if it is a person, --columns agent=agent"
            )

    def messages(self, rows: Iterable[Line], where: str) -> list[Message]:
        ways = self.date_orders if len(self.date_orders) == 1 else {"day_first", "month_first"}
        by_time: dict[str, dict[float, list[Line]]] = {way: {} for way in ways}
        for _, export in groupby(rows, lambda line: line.export):
            lines = [*_limited(export)]
            for way, known in by_time.items():
                for time, own in _by_time(lines, way).items():
                    known[time] = united(known.get(time, []), own, timed=time != _UNTIMED)
            order, *others = map(_in_order, by_time.values())
        if others and [line.messages for line in others[0]] != [line.messages for line in order]:
            raise BadInput(
                f"{where}: the order of this conversation depends on whether its dates have the "
                "day or the month first; write them as 2026-03-01 14:05"
            )
        customers = {name for name in self.roles if ROLES[name] == CUSTOMER}
        settled = {
            "user?": AGENT if self.roles & _CHATWOOT and "contact" in customers else CUSTOMER,
            "human?": AGENT if customers - {"human"} else CUSTOMER,
        }
        found = (message for line in order for message in line.messages)
        return [replace(m, role=settled[m.role]) if m.role in settled else m for m in found]


def _limited(lines: Iterable[Line]) -> Iterator[Line]:
    size = 0
    for line in lines:
        if (size := size + 1 + sum(len(m.text) for m in line.messages)) > 2 * MAX_CHARACTERS:
            raise BadRow(TOO_LONG)
        yield line


def _in_order(by_time: dict[float, list[Line]]) -> list[Line]:
    return [*_limited(line for time in sorted(by_time) for line in by_time[time])]


def _by_time(lines: list[Line], way: str) -> dict[float, list[Line]]:
    """A row without a time stays after the one above it."""
    times = [_UNTIMED]
    for line in lines:
        readable = (getattr(line, way), line.day_first, line.month_first, times[-1])
        times.append(next(time for time in readable if time is not None))
    del times[0]
    # Rows of the same minute run backwards too, in a table that has the newest first.
    backwards = times[0] > times[-1] and all(one >= other for one, other in pairwise(times))
    found: dict[float, list[Line]] = {}
    for time, line in [*zip(times, lines, strict=True)][:: -1 if backwards else 1]:
        found.setdefault(time, []).append(line)
    return found


def _body(content: Any) -> Any:
    if isinstance(content, int | float):
        return str(content)
    if not isinstance(content, str):
        return content
    if not _TAG.search(content):
        return _ENTITY.sub(lambda entity: html.unescape(entity[0]), content)
    require_text(content)  # the parser would hide bad bytes
    try:
        markup = re.sub(r"<img\b[^<>]*>", " [image] ", content, flags=re.I)
        return "\n\n".join(html_paragraphs(Path(), markup))
    except BadInput:
        raise BadRow("its HTML is too large, or nested too deeply") from None
