"""The OpenAI chat format, which litellm and vLLM both speak."""

import base64
import mimetypes
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from spine.types.chat import Message, Reply
from spine.wire.faults import Fault, http_fault
from spine.wire.finish import read_finish
from spine.wire.tool_calls import read_tool_calls
from spine.wire.usage import field_at, read_usage

_TEXT_FIELDS = ("text", "refusal", "thinking", "reasoning", "content", "summary")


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
        return {"role": message.role, "content": message.content or None, "tool_calls": calls}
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
        text, thoughts = _sorted_blocks(blocks) if isinstance(blocks, list) else (str(content), [])
        extra = message.get("provider_specific_fields") or {}
        refusal = "" if text else _text_of(message.get("refusal") or extra.get("refusal"))
        trace = _text_of(message.get("reasoning_content") or message.get("reasoning"))
        calls = read_tool_calls(message.get("tool_calls") or message.get("function_call"))
    except (LookupError, TypeError, AttributeError, ValueError):
        raise _carried(response) from None
    reply = Reply(text or refusal, trace or "\n".join(filter(None, thoughts)), tool_calls=calls)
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


def _sorted_blocks(blocks: list[Any]) -> tuple[str, list[str]]:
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
