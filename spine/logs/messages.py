"""Chat messages as OpenAI, Anthropic, Gemini, LangChain, Inspect and OpenTelemetry write them."""

import json
import re
from collections.abc import Iterator
from typing import Any

from spine.logs.fields import (
    USUAL,
    Columns,
    Record,
    decoded,
    first,
    label,
    mapping,
    plain,
    plain_keys,
    records,
)
from spine.logs.pieces import AGENT, BOT, CUSTOMER, SYSTEM, TOOL, Message
from spine.readers.row import BadRow
from spine.readers.text import unix_newlines
from spine.types.records import ToolCall

MAX_RESULT = 2_000
_SPELLINGS = {
    CUSTOMER: "user human customer contact lead visitor enduser client requester prompter",
    BOT: "assistant bot ai gpt chatgpt model chatbot aiagent virtualagent fin bard bing "
    "agentbot captainassistant",
    AGENT: "agent admin staff operator team teammate humanagent liveagent supportagent",
    SYSTEM: "system developer",
    TOOL: "tool function observation functionresponse ipython",
}
ROLES = {name: role for role, names in _SPELLINGS.items() for name in names.split()}
ROLE_FIELDS = ("role", "from", "sender", "speaker", "author.role", "author.type", "author", "type")
_TEXT_FIELDS = ("content", "parts", "contents", "value", "text", "body", "message", "refusal")
_CALLS = {"tooluse", "toolcall", "functioncall", "servertooluse", "customtoolcall", "mcpcall"}
_RESULTS = {"toolresult", "toolcallresponse", "functionresponse", "functioncalloutput"}
_RESULTS |= {"customtoolcalloutput"}
_TEXTS = {"", "text", "inputtext", "outputtext", "refusal", "audiotranscription"}
_THOUGHT = re.compile(r"\A\s*<(think|thinking)>.*?(</\1>|\Z)", re.S)
_YES = ("true", "1", "yes", "t", "y")
NAME_ROLES = "name the roles, as in --columns bot=NAME,customer=NAME,agent=NAME"


def messages_of(value: Any, columns: Columns = USUAL) -> list[Message]:
    if not isinstance(value := decoded(value), list):
        raise BadRow("the messages must be a list")
    return [message for each in records(value, "the messages") for message in read(each, columns)]


def is_message(value: Any) -> bool:
    if not isinstance(value, dict):
        return False
    row = _opened(value)
    kind = plain(label(row, "type"))
    return _role_name(row, USUAL) in ROLES or kind in _CALLS | _RESULTS or "parts" in row


def is_private(row: Record) -> bool:
    flags = (row.get(name) for name in ("private", "isprivate", "internal", "isinternal", "hidden"))
    kinds = (
        str(row.get(name)).lower() for name in ("parttype", "messagetype", "type", "visibility")
    )
    return (
        any(str(flag).strip().lower() in _YES for flag in flags if flag)
        or str(first(row, "public", "ispublic")).strip().lower() in ("false", "0", "no", "f", "n")
        or any(kind.strip().startswith(("note", "private", "internal")) for kind in kinds)
    )


def read(record: Record, columns: Columns = USUAL, role: str = "") -> list[Message]:
    """`role` stands in where the message names none."""
    columns.notice(row := _opened(record))
    kind, name = plain(label(row, "type")), _role_name(row, columns)
    if kind in _CALLS or kind in _RESULTS:
        return spoken(BOT, [row])
    if kind in ("reasoning", "itemreference") or kind.endswith("call") or is_private(row):
        return []
    content = first(row, *columns.paths("text", *_TEXT_FIELDS))
    if name == "functioncall":
        return [Message(BOT, calls=[_call(mapping(decoded(content)))])]
    named = columns.roles.get(name) or ROLES.get(name.removesuffix("chunk").removesuffix("message"))
    if not (role := named or role or (CUSTOMER if "parts" in row and not name else "")):
        raise BadRow(f"a message has {'an unknown' if name else 'no'} role; {NAME_ROLES}")
    return with_calls(row, role, content)


def with_calls(row: Record, role: str, content: Any) -> list[Message]:
    answers = label(row, "toolcallid", "toolcallid.0")
    if role == TOOL or answers:
        blocks = content if isinstance(content, list) else []
        if any(_kind(plain_keys(mapping(block))) in _RESULTS for block in blocks):
            return spoken(SYSTEM, blocks)
        content = content or first(row, "error.message")
        return [Message(TOOL, _result(content), answers=answers or label(row, "name", "function"))]
    calls = decoded(first(row, "toolcalls") or first(row, "additionalkwargs.toolcalls")) or []
    if older := row.get("functioncall"):
        calls = [older]
    asked = [Message(role, calls=[_call(call)]) for call in records(calls, "tool_calls")]
    said = spoken(role, content)
    return said if any(message.calls for message in said) else said + asked


def spoken(role: str, content: Any) -> list[Message]:
    """Text and blocks. One message can hold a tool's result as well as the customer's words."""
    found: list[Message] = []
    for block in content if isinstance(content, list) else [content]:
        part = plain_keys(block) if isinstance(block, dict) else {"text": block}
        if (kind := _kind(part)) in _CALLS:
            found.append(Message(role, calls=[_call(part.get("functioncall") or part)]))
        elif kind in _RESULTS:
            part = plain_keys(mapping(part.get("functionresponse"))) or part
            result = _result(first(part, "content", "response", "result", "output"))
            answers = label(part, "tooluseid", "callid", "toolcallid", "id", "name")
            found.append(Message(TOOL, result, answers=answers))
        elif text := _text(part, kind, role):
            if found and found[-1].role == role and not found[-1].calls:
                found[-1].text += f"\n{text}"
            else:
                found.append(Message(role, text))
    return found


def _opened(record: Record) -> Record:
    """LangChain keeps a message's fields under `kwargs` or `data`."""
    row = plain_keys(record)
    if row.get("type") == "constructor" and isinstance(path := row.get("id"), list) and path:
        return plain_keys(mapping(row.get("kwargs"))) | {"type": path[-1]}
    return plain_keys(mapping(row.get("data"))) | row if "type" in row else row


def _role_name(row: Record, columns: Columns) -> str:
    name = plain(label(row, *columns.paths("role", *ROLE_FIELDS)))
    return name if name in columns.roles else name.removesuffix("message")


def _kind(part: Record) -> str:
    if kind := plain(str(part.get("type") or part.get("contenttype") or "")):
        return kind
    return next((key for key in ("functioncall", "functionresponse") if part.get(key)), "")


def _text(part: Record, kind: str, role: str) -> str:
    media = label(part, "modality", "mimetype", "inlinedata.mimetype", "filedata.mimetype")
    if "image" in kind or media.startswith("image"):
        return "[image]"
    if kind not in _TEXTS or part.get("thought"):
        return ""
    text = first(part, "text", "content", "refusal", "parts")
    if isinstance(text, dict):
        text = text.get("value", text.get("content"))
    elif isinstance(text, list) and "parts" in part:
        text = "\n".join(message.text for message in spoken(role, text))
    if text is not None and not isinstance(text, str):
        raise BadRow("a message's content must be text")
    return unix_newlines(_THOUGHT.sub("", text or "") if role == BOT else text or "").strip()


def _call(record: Any) -> ToolCall:
    call = plain_keys(mapping(record))
    inner = call | plain_keys(mapping(call.get("function")))
    arguments = decoded(first(inner, "arguments", "args", "input"))
    written = json.dumps({} if arguments is None else arguments, ensure_ascii=False, default=str)
    return ToolCall(label(inner, "name", "function"), written, label(call, "callid", "id"))


def _result(value: Any) -> str:
    if isinstance(value, list) and (texts := [*_plain_blocks(value)]):
        value = "\n".join(texts)
    if not isinstance(value, str | None):
        value = json.dumps(value, ensure_ascii=False, default=str)
    return (value or "")[:MAX_RESULT]


def _plain_blocks(blocks: list[Any]) -> Iterator[str]:
    for block in map(mapping, blocks):
        if "image" in str(block.get("type")):
            yield "[image]"
        elif isinstance(text := block.get("text"), str):
            yield text
