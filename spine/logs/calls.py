"""The two halves of a call to a model, as providers and tracing tools record them."""

from typing import Any

from spine.logs.fields import USUAL, Columns, Record, decoded, first, mapping, plain_keys
from spine.logs.messages import is_message, messages_of, read, spoken
from spine.logs.pieces import BOT, CUSTOMER, SYSTEM, Message

_SYSTEM = ("system", "instructions", "systeminstruction", "systemprompt")
_ASKED = ["messages", "contents", "kwargs", "input", "message", "question", "query", "prompt"]
_ASKED += ["userinput", "usermessage", "text", "args"]
_ANSWERED = ["choices.0.message", "choices.0.text", "candidates.0.content", "output", "message"]
_ANSWERED += ["generations.0.0.message", "generations.0.0.text", "content", "answer", "reply"]
_ANSWERED += ["response", "completion", "outputtext", "text", "result"]


def prompt(request: Record, sent: Any, columns: Columns = USUAL) -> list[Message]:
    system = spoken(SYSTEM, first(request, *_SYSTEM))
    if isinstance(sent, str) and "input" in request and not isinstance(decoded(sent), list):
        return system + spoken(CUSTOMER, sent)
    return system + messages_of(sent, columns)


def traced_input(value: Any) -> list[Message]:
    """A traced function may take anything. What is not a chat gives no messages."""
    if isinstance(value := decoded(value), str):
        return spoken(CUSTOMER, value)
    if isinstance(value, list):
        if all(map(is_message, value[:1])):
            return messages_of(value)
        return next(filter(None, map(traced_input, value)), [])
    if is_message(value):
        return read(value)
    row = plain_keys(mapping(value))
    asked = next(filter(None, (traced_input(row[name]) for name in _ASKED if name in row)), [])
    return spoken(SYSTEM, first(row, *_SYSTEM)) + asked if asked else []


def answer(value: Any) -> list[Message]:
    """Of several choices, the first. An error gives no messages."""
    given, value = value, decoded(value)
    if isinstance(value, str):
        return spoken(BOT, value)
    if isinstance(value, list):
        if isinstance(given, str) and not any(isinstance(part, dict) for part in value):
            return spoken(BOT, given)
        if not any(map(is_message, value)):
            return spoken(BOT, [part for part in value if isinstance(part, str | dict)])
        found = [message for item in value for message in read(mapping(item), role=BOT)]
        asked = [place for place, message in enumerate(found, 1) if message.role == CUSTOMER]
        return found[max(asked, default=0) :]  # an agent's output may repeat the history
    row = plain_keys(mapping(value))
    if row.get("error") or row.get("type") == "error":
        return []
    if is_message(value) or row.get("toolcalls"):
        return read(value, role=BOT)
    if (inner := first(row, "messages", *_ANSWERED)) is not None:
        return answer(inner)
    is_reply = isinstance(given, str) and row and not row.keys() & {"choices", "candidates"}
    return spoken(BOT, given) if is_reply else []
