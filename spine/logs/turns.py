"""From a chat's messages to the bot's turns."""

from collections.abc import Iterable
from dataclasses import replace

import orjson

from spine.logs.messages import messages_of
from spine.logs.pieces import AGENT, BOT, CUSTOMER, TOOL, Message
from spine.readers.row import BadRow
from spine.types.records import ToolCall, Turn

MAX_TURNS = 1_000
MAX_CHARACTERS = 1_000_000
TOO_MANY_TURNS = f"the chat has more than {MAX_TURNS:,} turns, which is the limit"
TOO_LONG = f"the chat has more than {MAX_CHARACTERS:,} characters, which is the limit"
TOO_DEEP = "nested too deeply"


def turns_of(messages: object) -> list[Turn]:
    try:
        found = messages_of(messages)
    except RecursionError:
        raise BadRow(TOO_DEEP) from None
    require_text(found)
    return turns_from(found)


def require_text(value: object) -> None:
    """Bytes that could not be decoded arrive as lone surrogates."""
    try:
        orjson.dumps(value)
    except orjson.JSONEncodeError:
        cause = "it holds half of a character, or bytes that are not text"
        raise BadRow(f"{cause}; if the file is not in UTF-8, give --encoding") from None


def limited(messages: Iterable[Message]) -> Iterable[Message]:
    size = 0
    for message in messages:
        size += len(message.text) + sum(len(call.arguments) for call in message.calls)
        if size > MAX_CHARACTERS:
            raise BadRow(TOO_LONG)
        yield message


def turns_from(messages: Iterable[Message]) -> list[Turn]:
    turns: list[Turn] = []
    coming = Turn(0, "", "")
    asked = replying = False
    for message in limited(messages):
        if message.role == TOOL:
            _attach(message, turns[-1].tool_calls if turns else [])
        elif message.role == BOT and not asked:
            coming.greeting = _joined(coming.greeting, message.text)
        elif message.role == BOT:
            if not replying:
                turns.append(coming)
                coming, replying = Turn(len(turns), "", ""), True
            turns[-1].reply = _joined(turns[-1].reply, message.text)
            turns[-1].tool_calls += map(replace, message.calls)
        elif not message.text:
            continue
        elif message.role == CUSTOMER:
            coming.user = _joined(coming.user, message.text)
            asked, replying = True, False
        else:
            if message.role == AGENT:
                coming.context += [{"role": CUSTOMER, "content": coming.user}] * bool(coming.user)
                coming.user, replying = "", False
            coming.context.append({"role": message.role, "content": message.text})
        if len(turns) > MAX_TURNS:
            raise BadRow(TOO_MANY_TURNS)
    return turns


def _joined(before: str, text: str) -> str:
    return f"{before}\n\n{text}" if before and text else before or text


def _attach(result: Message, calls: list[ToolCall]) -> None:
    waiting = [call for call in calls if call.result is None]
    named = [call for call in waiting if result.answers in (call.id, call.name)]
    unnamed = [call for call in waiting if not (call.id and result.answers)]
    for call in (named or unnamed)[:1]:
        call.result = result.text
