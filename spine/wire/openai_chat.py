"""OpenAI's chat format, with the variations of the providers and bots that follow it."""

import base64
import json
import mimetypes
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from spine.types.chat import Message, Reply
from spine.types.records import ToolCall
from spine.wire.faults import Fault, Kind, http_fault
from spine.wire.usage import field_at, read_usage

_TEXT_FIELDS = ("text", "refusal", "thinking", "reasoning", "content", "summary")
_BROKEN = re.compile(
    r"error|abort|resource|cancel|time.?out|interrupt|malformed|fail|overload|preempt|incomplete",
    re.I,
)
_MEANINGS = {
    "context_overflow": re.compile(r"context|model_length", re.I),
    "length": re.compile(r"length|max_(\w+_)?tokens|token_limit", re.I),
    "content_filter": re.compile(r"filter|safety|refusal|sensitive|guardrail|prohibited", re.I),
    "tool_calls": re.compile(r"tool_(calls?|use)$|^function_call$", re.I),
    "stop": re.compile(r"stop|^end|^eos|complete|finish|done|normal|success", re.I),
}
_USUAL = ("stop", "length", "content_filter", "tool_calls", "function_call")
_SENTENCE_END = re.compile(r"[.!?。！？।؟}\]\"'”’)*`]\s*\Z")
_SIGNED = ("thinking_blocks", "reasoning_details")
_NAMES = ("name", "tool", "tool_name", "function", "action")
_ARGUMENTS = ("arguments", "args", "input", "parameters", "params", "tool_input")


def base64_of(image: str) -> str:
    return base64.b64encode(Path(image).read_bytes()).decode()


def data_url(image: str) -> str:
    return f"data:{mimetypes.guess_type(image)[0]};base64,{base64_of(image)}"


def encode(message: Message) -> dict[str, Any]:
    if message.role == "tool":
        return {
            "role": "tool",
            "tool_call_id": message.tool_calls[0].id,
            "content": message.content,
        }
    if message.tool_calls:
        calls = [
            {"id": c.id, "type": "function", "function": {"name": c.name, "arguments": c.arguments}}
            for c in message.tool_calls
        ]
        said = {"role": message.role, "content": message.content or None, "tool_calls": calls}
        return {**said, **message.signed}
    if not message.images:
        return {"role": message.role, "content": message.content}
    images = [{"type": "image_url", "image_url": {"url": data_url(i)}} for i in message.images]
    return {"role": message.role, "content": [*images, {"type": "text", "text": message.content}]}


def decode(response: Mapping[str, Any]) -> Reply:
    try:
        choice = response["choices"][0]
        if choice.get("error"):
            raise _carried(choice)
        message = choice["message"]
        content = message.get("content") or ""
        blocks = [content] if isinstance(content, dict) else content
        text, thoughts = sorted_blocks(blocks) if isinstance(blocks, list) else (str(content), [])
        extra = message.get("provider_specific_fields") or {}
        refusal = "" if text else _text_of(message.get("refusal") or extra.get("refusal"))
        trace = _text_of(message.get("reasoning_content") or message.get("reasoning"))
        calls = read_tool_calls(message.get("tool_calls") or message.get("function_call"))
    except (LookupError, TypeError, AttributeError, ValueError):
        raise _carried(response) from None
    reply = Reply(text or refusal, trace or "\n".join(filter(None, thoughts)), tool_calls=calls)
    if calls:
        reply.signed = {name: message[name] for name in _SIGNED if message.get(name)}
    native = field_at(choice, "provider_specific_fields", "native_finish_reason")
    native = choice.get("native_finish_reason") or native  # OpenRouter's, or else litellm's
    reason = choice.get("finish_reason") or "stop"
    reply.finish, reply.refusal = read_finish(str(reason), str(native or ""), reply.text), refusal
    read_usage(response.get("usage"), reply)
    return reply


def _carried(answer: Any) -> Fault:
    """An error that came with HTTP 200 may name its real status."""
    code = field_at(answer, "error", "code")
    status = code if isinstance(code, int) and 400 <= code < 600 else 200
    return http_fault(status, f"an answer without a reply: {answer}")


def sorted_blocks(blocks: list[Any]) -> tuple[str, list[str]]:
    """What content blocks say to the user, and their reasoning."""
    said, thoughts = "", []
    for block in blocks:
        block = {"text": block} if isinstance(block, str) else block
        kind = block.get("type") or "text"
        if re.search("think|thought|reasoning", kind) or block.get("thought"):
            thoughts.append(_text_of(block))
        elif kind in ("text", "output_text", "refusal"):
            said += _text_of(block)
    return said, thoughts


def _text_of(block: Any) -> str:
    if isinstance(block, list):
        return "".join(map(_text_of, block))
    if isinstance(block, dict):
        return next(filter(None, (_text_of(block.get(name)) for name in _TEXT_FIELDS)), "")
    return block if isinstance(block, str) else ""


def is_broken(reason: str) -> bool:
    return bool(_BROKEN.search(reason)) and not _MEANINGS["content_filter"].search(reason)


def read_finish(reason: str, native: str, text: str) -> str:
    """The reason in OpenAI's words. `native` is the provider's own, which litellm replaces with
    "stop" when it does not know it. A reply that may have been interrupted is a `Fault`."""
    if reason == "length" and _MEANINGS["context_overflow"].search(native):
        return "context_overflow"
    if reason == "stop" and native:
        reason = native
    if reason in _USUAL:
        return reason
    if not is_broken(reason):
        if meaning := next((m for m, words in _MEANINGS.items() if words.search(reason)), None):
            return meaning
        if _SENTENCE_END.search(text):
            return reason
    raise Fault(Kind.SERVER, f"The server gave up in the middle of the reply ({reason}).")


def read_tool_calls(reported: object) -> list[ToolCall]:
    """From a call or a list of them. One without a name raises ValueError: it could be any tool."""
    listed = reported if isinstance(reported, list | tuple) else [reported]
    return [_call(each) for each in listed if each]


def _call(reported: object) -> ToolCall:
    if isinstance(reported, str):
        return ToolCall(reported)
    if isinstance(reported, Mapping):
        inner = reported["function"] if isinstance(reported.get("function"), Mapping) else reported
        given = next((inner[key] for key in _ARGUMENTS if inner.get(key)), "{}")
        arguments = (
            given if isinstance(given, str) else json.dumps(given, ensure_ascii=False, default=str)
        )
        for key in _NAMES:
            if isinstance(name := inner.get(key), str) and name:
                return ToolCall(name, arguments, str(reported.get("id") or ""))
    raise ValueError(f"a tool call has no name: {reported!r}")
