"""What a provider itself answered, where litellm loses or rewords it."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from contextvars import ContextVar
from typing import Any

import aiohttp
import httpx
import openai

from spine.providers.litellm_tables import CustomLogger, litellm
from spine.types.chat import Reply
from spine.wire.faults import Fault, http_fault
from spine.wire.http import connection_fault, read_json
from spine.wire.usage import field_at, read_charge

_RECEIVED: ContextVar["Received"] = ContextVar("received")


class _KeepBody(CustomLogger):  # type: ignore[misc]
    """litellm's hook for a raw answer. Its `logger_fn` is not called on the Responses API."""

    def log_post_api_call(self, kwargs: Mapping[str, Any], *_: object, **__: object) -> None:
        if received := _RECEIVED.get(None):
            received.body = kwargs.get("original_response") or received.body


litellm.input_callback.append(_KeepBody())


class Received:
    """The body of the answer to the call that this task makes next."""

    def __init__(self) -> None:
        self.body: Any = None
        _RECEIVED.set(self)

    @property
    def answer(self) -> dict[str, Any]:
        if isinstance(self.body, str):
            with suppress(ValueError):
                self.body = read_json(self.body)
        return self.body if isinstance(self.body, dict) else {}

    def unread(self) -> dict[str, Any] | None:
        """The answer, if it is in OpenAI's format. litellm fails on content in blocks, on odd
        usage, and on an error that comes with HTTP 200."""
        return self.answer if self.answer.get("choices") else None

    def complete(self, reply: Reply) -> Reply:
        answer = self.answer
        if (charge := read_charge(answer.get("usage"))) is not None:
            reply.cost = charge
        if answer.get("stop_reason") == "refusal":  # Anthropic
            told = (field_at(answer, "stop_details", key) for key in ("category", "explanation"))
            reply.refusal = ": ".join(map(str, filter(None, told))) or "no reason was given"
        elif answer.get("stop_reason") == "model_context_window_exceeded":
            reply.finish = "context_overflow"
        with suppress(TypeError):  # OpenAI's Responses API
            parts = (
                p for item in answer.get("output", ()) for p in field_at(item, "content") or ()
            )
            if refusal := "".join(field_at(part, "refusal") or "" for part in parts):
                reply.text, reply.refusal = reply.text or refusal, refusal
        return reply


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    seen = set()
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__


def fault_of(error: openai.APIError) -> Fault:
    """From the first cause where it can be. litellm changes statuses, and drops headers."""
    for cause in reversed([*_causes(error)]):
        if isinstance(cause, aiohttp.ClientError):
            return connection_fault(cause)
        if (response := getattr(cause, "response", None)) is not None:
            with suppress(httpx.StreamError, RuntimeError, AttributeError):
                if response.status_code >= 300 and response.text:
                    return http_fault(response.status_code, response.text[:4000], response.headers)
    message = str(error).split("Traceback (most recent")[0]
    headers = getattr(error, "litellm_response_headers", None)
    return http_fault(getattr(error, "status_code", None) or 500, message, headers)
