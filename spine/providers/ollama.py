"""Ollama, in its own format, which can set the context's size and forbid dropping turns."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import orjson

from spine.types.chat import Message, Reply, Request
from spine.wire.faults import Fault, Kind, http_fault
from spine.wire.http import JsonClient
from spine.wire.openai_chat import base64_of, read_finish, read_tool_calls
from spine.wire.params import Params
from spine.wire.usage import read_count

FIRST_SIZE = 8192
REPLY_ROOM = 2048  # tokens, unless max_tokens is set
BYTES_PER_TOKEN = 3  # too few for most text, so that the context grows before it is full
_BESIDE_OPTIONS = ("think", "keep_alive", "tools", "format", "logprobs", "top_logprobs")
_RENAMED = {"max_tokens": "num_predict", "max_completion_tokens": "num_predict"}


@dataclass
class OllamaContext:
    """The size at which a model is loaded. Its roles share it, since each change reloads it."""

    size: int = FIRST_SIZE
    most: int | None = None  # what the model was trained on

    def grow_to(self, tokens: int) -> int:
        while self.size < tokens:
            self.size *= 2
        self.size = min(self.size, self.most or self.size)
        return self.size


class OllamaModel:
    route = "direct"

    def __init__(
        self,
        params: Params,
        name: str,
        root: str,
        headers: Mapping[str, str],
        context: OllamaContext,
    ) -> None:
        self.params, self.name, self.headers, self.context = params, name, headers, context
        self.url, self.client = f"{root}/api/chat", JsonClient()
        if fixed := read_count(params.values.get("num_ctx")):
            context.size = fixed

    async def complete(self, request: Request) -> Reply:
        body = self._body(request)
        options = body["options"]
        if "num_ctx" in options:
            return _decode(await self.client.post(self.url, body, self.headers))
        needed = sum(len(m.content.encode()) for m in request.messages) // BYTES_PER_TOKEN
        needed += read_count(options.get("num_predict")) or REPLY_ROOM
        size = options["num_ctx"] = self.context.grow_to(needed)
        try:
            reply = _decode(await self.client.post(self.url, body, self.headers))
        except Fault as fault:
            if fault.kind is Kind.CONTEXT and self.context.grow_to(2 * size) > size:
                raise Fault(Kind.SERVER, str(fault)) from None  # which is tried again
            raise
        if reply.finish == "length" and reply.input_tokens + reply.output_tokens >= size - 1:
            # A reply that filled most of the context would run on in a larger one too.
            if reply.output_tokens < size * 0.9 and self.context.grow_to(2 * size) > size:
                raise Fault(Kind.SERVER, "The context filled up in the middle of the reply.")
            reply.finish = "context_overflow"
        return reply

    async def close(self) -> None:
        await self.client.close()

    def sent(self) -> dict[str, Any]:
        """Its parameters, under Ollama's own names."""
        body, options = self._translated(self.params.sent())
        return body | options

    def _translated(self, given: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        options = {_RENAMED.get(name, name): value for name, value in given.items()}
        body = {name: options.pop(name) for name in _BESIDE_OPTIONS if name in options}
        if effort := options.pop("reasoning_effort", None):  # only gpt-oss has levels
            body["think"] = effort if "gpt-oss" in self.name else effort not in ("none", "disable")
        if isinstance(options.get("stop"), str):
            options["stop"] = [options["stop"]]
        return body, options

    def _body(self, request: Request) -> dict[str, Any]:
        body, options = self._translated({**self.params.sent(), **request.raised})
        if request.schema and "response_format" not in self.params.dropped:
            body["format"] = request.schema
        messages = [*map(_encode, self.params.messages(request))]
        whole = {"stream": False, "truncate": False, "shift": False}
        return {**body, **whole, "model": self.name, "messages": messages, "options": options}


def _encode(message: Message) -> dict[str, Any]:
    encoded: dict[str, Any] = {"role": message.role, "content": message.content}
    if message.images:
        encoded["images"] = [*map(base64_of, message.images)]
    if message.role == "tool":
        encoded["tool_name"] = message.tool_calls[0].name
    elif calls := message.tool_calls:
        functions = ({"name": c.name, "arguments": _arguments(c.arguments)} for c in calls)
        encoded["tool_calls"] = [{"function": function} for function in functions]
    return encoded


def _arguments(text: str) -> Any:
    with suppress(ValueError):
        return orjson.loads(text)
    return {}


def _decode(answer: Any) -> Reply:
    try:
        message = answer["message"]
        text, thinking = str(message.get("content") or ""), str(message.get("thinking") or "")
        calls: Sequence[Any] = message.get("tool_calls") or ()
        reply = Reply(text, thinking, tool_calls=read_tool_calls(calls))
    except (LookupError, TypeError, AttributeError, ValueError):
        raise http_fault(200, f"an answer without a reply: {answer}") from None
    reason = "interrupted" if answer.get("done") is False else answer.get("done_reason") or "stop"
    reply.finish = read_finish(str(reason), "", text)
    if reply.tool_calls and reply.finish == "stop":  # Ollama has no other reason for them
        reply.finish = "tool_calls"
    reply.input_tokens = read_count(answer.get("prompt_eval_count"))
    reply.cached_tokens = read_count(answer.get("prompt_eval_cached_count"))
    reply.output_tokens = read_count(answer.get("eval_count"))
    return reply
