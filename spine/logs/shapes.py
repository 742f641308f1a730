"""Which shape a record has, told by its fields."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from spine.logs import desk, exports, langfuse, spans
from spine.logs.calls import answer, prompt
from spine.logs.fields import (
    Columns,
    Record,
    at,
    decoded,
    first,
    label,
    mapping,
    plain,
    plain_keys,
    records,
)
from spine.logs.messages import is_message, messages_of, read, spoken
from spine.logs.pieces import BOT, CUSTOMER, Line, Piece, Request, Span, Whole
from spine.logs.times import seconds
from spine.readers.row import BadRow

LISTS = ["messages", "conversations", "conversation", "contents", "chat", "history", "turns"]
LISTS += ["transcript", "dialogue"]
REQUESTS = ("request.body", "request", "requestbody", "req", "body", "kwargs", "input")
RESPONSES = ("response.body", "response", "responsebody", "res", "output", "completion", "reply")
_CHAT = (*desk.CHAT, *(f"metadata.{path}" for path in desk.CHAT))
_WRAPPERS = {"data", "samples", "traces", "conversations", "chats", "items", "results", "records"}
_WRAPPERS |= {"rows", "logs", "spans", "logrecords", "payload", "sessions", "requests"}
_MESSAGE_FIELDS = {"role", "content", "parts", "from", "value", "type", "data", "name", "refusal"}
_MESSAGE_FIELDS |= {"toolcalls", "toolcallid", "functioncall", "reasoningcontent", "timestamp"}
_MESSAGE_FIELDS |= {"callid", "arguments", "output", "lc", "kwargs"}
_OF_A_ROW = {"messages", "conversations", "contents", "request", "mapping", "chatmessages", "input"}
UNKNOWN = "no chat in a known shape; name its fields with --columns"


class Shapes:
    def __init__(self, columns: Columns) -> None:
        self.columns = columns
        self.desk = desk.Desk(columns)
        self.export = 0  # counts the files, and the records that list all of a chat's rows

    def wraps(self, key: str, item: Any, parent: Any) -> bool:
        """Whether a list under this key, which begins with this item, is a list of rows."""
        named = {plain(path.split(".")[0]) for path in self.columns.named.values()}
        if plain(key) in named or not isinstance(item, dict | list):
            return False
        row = plain_keys(mapping(item))
        if is_message(item) or label(row, "role", "from", "speaker"):
            return plain(key) in _WRAPPERS and bool(label(row, *desk.CHAT))
        holds_chat = any(isinstance(row.get(name), list) for name in (*LISTS, "chatmessages"))
        is_row = any(name != key and plain(name) in _OF_A_ROW for name in mapping(parent))
        return not is_row and (plain(key) in _WRAPPERS or (holds_chat and plain(key) not in LISTS))

    def pieces(self, record: Any, file: str, where: str) -> list[Piece]:
        if isinstance(record, list):
            return [Whole("", messages_of(record, self.columns))]
        if not isinstance(record, dict):
            raise BadRow("expected an object or a list of messages")
        self.columns.notice(row := plain_keys(record))
        if not self.columns.named.keys() & {"messages", "user", "reply", "text"}:
            for tracer in (spans, langfuse):
                if tracer.fits(row):
                    return [self._with_named_chat(row, span) for span in tracer.pieces(row)]
            if "mapping" in row or "chatmessages" in row:
                return [exports.chatgpt(row) if "mapping" in row else exports.claude(row)]
        if "user" in self.columns.named:
            return [self._exchange(row)]
        if found := self._listed(row):
            return [found]
        if "conversationparts" in row:
            self.export += 1
            return [*self._intercom(row, where)]
        bare = row.keys() <= _MESSAGE_FIELDS or (row.keys() & {"lc", "callid"})
        if bare and not self.columns.named and is_message(record):
            return [Line(file, read(record, self.columns), unnamed=True)]
        if self.desk.fits(row):
            return [*self.desk.lines(row, where)]
        raise BadRow(UNKNOWN)

    def owners(self, record: Any) -> Iterator[tuple[str, str]]:
        """The chat and the trace that a damaged record names."""
        row = plain_keys(mapping(record))
        paths = self.columns.paths("conversation", *desk.TABLE_CHAT, *_CHAT, "trace.sessionid")
        with suppress(RecursionError):
            bodies = (plain_keys(mapping(decoded(at(row, path)))) for path in REQUESTS)
            sent = (label(body, *_CHAT, "conversation") for body in bodies)
            if chat := label(row, *paths) or spans.chat_of(row) or next(filter(None, sent), ""):
                yield "chat", chat
            if trace := label(row, "traceid", "context.traceid", "trace.id", "id"):
                yield "trace", trace

    def may_speak(self, record: Any) -> bool:
        """Whether a record of no known shape may be a message, and not a rating or the like."""
        row, paths = plain_keys(mapping(record)), self.columns.paths
        fields = *paths("role", *desk.ROLE), *paths("text", *desk.TEXT), *REQUESTS, *RESPONSES
        with suppress(RecursionError):
            return first(row, *fields) is not None
        return True

    def _with_named_chat(self, row: Record, span: Span) -> Span:
        span.request.chat = label(row, *self.columns.paths("conversation")) or span.request.chat
        return span

    def _listed(self, row: Record) -> Whole | Request | None:
        columns = self.columns
        response = first(row, *columns.paths("reply", *RESPONSES))
        lists = (decoded(at(row, path)) for path in columns.paths("messages", *LISTS))
        sent, request = next((each for each in lists if isinstance(each, list)), None), row
        if sent is not None:
            messages = prompt(row, sent, columns)
        elif "messages" in columns.named or row.get("messages") is not None:
            raise BadRow("the messages must be a list")
        else:
            bodies = (plain_keys(mapping(decoded(at(row, path)))) for path in REQUESTS)
            asks = (b for b in (*bodies, row) if b.keys() & {"messages", "contents", "input"})
            if not (request := next(asks, {})) or (request is row and response is None):
                return None
            messages = prompt(request, first(request, "messages", "contents", "input"), columns)
        chat = label(row, *columns.paths("conversation", *_CHAT))
        chat = chat or label(request, *_CHAT, "conversation")
        if "epoch" in row:  # Inspect's `output` repeats the last message
            epoch = label(row, "epoch")
            return Whole(label(row, "id") + (f"/{epoch}" if epoch != "1" else ""), messages)
        unanswered = bool(messages) and messages[-1].role != BOT
        if unanswered or request is not row or "reply" in columns.named:
            messages += answer(row if "choices" in row else response)
        if chat or request is not row or (unanswered and (response is not None or "model" in row)):
            time = seconds(first(row, *columns.paths("time", *desk.TIME, "response.created")))
            return Request(chat, messages, time, label(request, "user", "metadata.userid"))
        return Whole(label(row, "id", "uuid"), messages)

    def _exchange(self, row: Record) -> Piece:
        asked = spoken(CUSTOMER, at(row, self.columns.named["user"]))
        messages = asked + answer(first(row, *self.columns.paths("reply", *RESPONSES)))
        if not messages:
            raise BadRow("the row has neither a message nor a reply")
        if chat := label(row, *self.columns.paths("conversation", *desk.TABLE_CHAT)):
            return self.desk.timed(row, Line(chat, messages))
        return Whole("", messages)

    def _intercom(self, row: Record, where: str) -> Iterator[Line]:
        opening = mapping(row.get("source")) | {"created_at": row.get("createdat")}
        parts = records(at(row, "conversationparts.conversationparts"), "conversation_parts")
        for part in (opening, *parts):
            yield from self.desk.lines(plain_keys(part), where, label(row, "id"))
