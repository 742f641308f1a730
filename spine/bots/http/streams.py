"""An answer as a list of events, one for plain JSON and many for a stream, and what they say."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from typing import Any

import httpx
import orjson
from httpx_sse import EventSource

from spine.wire.faults import Fault, Kind, http_fault
from spine.wire.http import Answer, read_json
from spine.wire.openai_chat import is_broken

DONE = "[DONE]"
_EVENTS = "text/event-stream"
_LINES = re.compile(r"ndjson|jsonl|json-lines|json-seq|stream\+json")
_LINE_END = re.compile(r"\r\n|\r|\n")  # splitlines would also split inside a JSON string
_WHOLE_LAST_LINE = re.compile(r"|:.*|data: ?(\[DONE\]|[{\[].*[}\]])\s*")
_ERROR = re.compile(r"((response|run|stream)[._])?(error|failed)", re.I)
_END = re.compile(r"(.*[._-])?(done|end|stop|close|final|finish(ed)?|completed?|incomplete)", re.I)


class Named(str):
    """The text of an event that has a name and no JSON."""

    name = ""


def events_of(answer: Answer) -> tuple[list[Any], bool]:
    """And whether they came as a stream, which servers send under any Content-Type."""
    kind = answer.response.content_type
    with suppress(ValueError):
        whole = read_json(answer.content)
        if isinstance(whole, dict | list) or kind != "text/plain":
            return [whole], kind == _EVENTS or bool(_LINES.search(kind))
    try:
        text = answer.content.decode("utf-8-sig")
        if re.match(r'[\s\x1e]*(\[\s*)?\{\s*"', text):
            filled = filter(None, (line.strip("\x1e \t") for line in _LINE_END.split(text)))
            return [line if line == DONE else read_json(line) for line in filled], True
        if kind == _EVENTS or re.match(r"\s*(data|event):", text):
            return _server_sent(text), True
    except ValueError:
        raise Fault(Kind.SERVER, "The stream broke off, or holds a broken event.") from None
    if kind != "text/plain":
        raise Fault(Kind.SERVER, f"The answer is not JSON: {answer.excerpt}")
    return [text], False


def _server_sent(text: str) -> list[Any]:
    """Many servers leave out the empty line that should end their last event."""
    if not _WHOLE_LAST_LINE.fullmatch(_LINE_END.split(text)[-1]):
        raise ValueError("half a line")
    whole = httpx.Response(200, headers={"Content-Type": _EVENTS}, content=f"{text}\n\n")
    events = EventSource(whole).iter_sse()
    return [_event(e.event.strip(), e.data) for e in events if e.data or e.event != "message"]


def _event(name: str, data: str) -> Any:
    """The event's data. Its name goes under `event`, where a path can test it."""
    value: Any = DONE if data.strip() == DONE else data
    if re.match(r'\s*(\[\s*)?\{\s*["}]', data):
        value = read_json(data)
    elif re.match(r'\[?"', data):
        with suppress(ValueError):
            value = read_json(data)
    if _ERROR.fullmatch(name):
        return {"event": name, "error": value}
    if isinstance(value, dict):
        return {"event": name, **value} if name != "message" else value
    if _END.fullmatch(name):
        return {"event": name, "data": value}
    if isinstance(value, str) and name != "message":
        value = Named(value)
        value.name = name
    return value


def is_error(event: Any) -> bool:
    if not isinstance(event, dict):
        return False
    codes = (event.get(name) for name in ("code", "status", "status_code", "statusCode"))
    return (
        any(map(_ERROR.fullmatch, _labels(event)))
        or bool(event.get("error") or event.get("errors"))
        or False in (event.get("success"), event.get("ok"))
        or any(isinstance(code, int) and 400 <= code < 600 for code in codes)
        or is_broken(finish_of([event]) or str(event.get("finish_reason") or ""))
    )


def require_no_error(events: Sequence[Any]) -> None:
    for event in filter(is_error, events):
        raise http_fault(200, f"the answer carried an error: {orjson.dumps(event).decode()}")


def finish_of(events: Sequence[Any]) -> str:
    """Why the reply stopped, if the answer is in OpenAI's format."""
    reasons = (choice.get("finish_reason") for event in events for choice in _choices(event))
    return str(next(filter(None, reasons), ""))


def marks_end(event: Any) -> bool:
    flagged = isinstance(event, dict) and any(
        value is True and _END.fullmatch(name) for name, value in event.items()
    )
    named = any(map(_END.fullmatch, _labels(event)))
    return event == DONE or flagged or named or bool(finish_of([event]))


def promises_end(event: Any) -> bool:
    """Whether the event is of a format whose streams always mark their end."""
    return (
        any("delta" in choice for choice in _choices(event))
        or (isinstance(event, dict) and event.get("done") is False)
        or bool({"message_start", "response.created"} & set(_labels(event)))
    )


def _labels(event: Any) -> list[str]:
    found = map(event.get, ("event", "type", "status")) if isinstance(event, dict) else ()
    return [label for label in found if isinstance(label, str)]


def _choices(event: Any) -> list[dict[str, Any]]:
    choices = event.get("choices") if isinstance(event, dict) else None
    return [c for c in choices if isinstance(c, dict)] if isinstance(choices, list) else []


@dataclass
class _Call:
    id: str = ""
    name: str = ""
    arguments: str = ""


def whole_calls(pieces: Iterable[Any]) -> list[Any]:
    """OpenAI's deltas, joined by their index. A call of any other shape is whole already."""
    calls: list[Any] = []
    begun: dict[int | None, _Call] = {}
    for piece in pieces:
        if not _is_delta(piece):
            calls.append(piece)
            continue
        function = piece.get("function") or piece
        index, name, own = piece.get("index"), function.get("name") or "", piece.get("id") or ""
        call = begun.get(index)
        if not call or (name and (own not in ("", call.id) or _is_next(call, name, index))):
            calls.append(call := _Call(own))
            begun[index] = call
        call.name += "" if name == call.name else name  # some servers repeat it in each piece
        call.arguments += function.get("arguments") or ""
    return [asdict(call) if isinstance(call, _Call) else call for call in calls]


def _is_next(call: _Call, name: str, index: int | None) -> bool:
    return index is None or (bool(call.name and call.arguments) and name != call.name)


def _is_delta(piece: Any) -> bool:
    if not isinstance(piece, dict) or not isinstance(piece.get("index"), int | None):
        return False
    function = piece.get("function") or piece
    return (
        isinstance(function, dict)
        and function.keys() <= {"index", "id", "type", "function", "name", "arguments"}
        and all(isinstance(function.get(key), str | None) for key in ("name", "arguments"))
    )
