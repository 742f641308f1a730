"""Sort a provider's error by what should be done about it."""

import json
import re
import time
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from enum import StrEnum

from spine.text.redaction import redact


class Kind(StrEnum):
    BUSY = "rate_limited"
    SERVER = "server_error"
    TIMEOUT = "timeout"
    UNREACHABLE = "unreachable"
    CREDIT = "out_of_credit"
    DAILY = "daily_quota"
    KEY = "key_rejected"
    UNKNOWN = "unknown_model"
    CONTEXT = "context_overflow"
    SHARED_CONTEXT = "shared_context"  # full, perhaps only because of the calls beside this one
    TOO_LARGE = "request_too_large"
    OUT_OF_TOKENS = "out_of_tokens"
    BAD_JSON = "invalid_json"
    NO_SYSTEM = "no_system_role"
    FILTER = "content_filter"
    REJECTED = "bad_request"


_CREDIT_CODES = ("insufficient_quota", "billing_hard_limit_reached", "insufficient_credits")
_CREDIT = re.compile(  # how a provider's own message begins, where it has no code for it
    r"(your credit balance is too low|you exceeded your current quota|key limit exceeded"
    r"|insufficient (credits?|balance)|your (prepayment )?credits are depleted"
    r"|you have reached your [\w ]{0,30}(spend|usage) limits?)",
    re.I,
)
_PER_MINUTE = re.compile(r"per.?min|retry in \d|\bTPM\b", re.I)  # Gemini words all limits alike
_PER_DAY = re.compile(r"per.day|daily", re.I)
_TOO_LARGE = re.compile(r"request too large|reduce your message size", re.I)
_OVERLOADED = re.compile(r"overloaded|capacity|server (is )?busy|loading model", re.I)
_BAD_KEY = re.compile(r"api.key not valid|API_KEY_INVALID|invalid.api.key", re.I)
_CONTEXT = re.compile(
    r"context.?(length|window|size|limit)|(prompt|input) (is )?too long|too many (input )?tokens"
    r"|maximum (model length|input length|prompt length|number of tokens)|input tokens exceed"
    r"|current length is \d+ while limit|`inputs` tokens \+",
    re.I,
)
_FILTER = re.compile(
    r"content.?(policy|filter|management)|moderation|guardrail|(was|been) flagged|usage polic"
    r"|(request|prompt|input) (was )?blocked|content exists risk|data_?inspection_?failed"
    r"|(inappropriate|sensitive) content|safety (system|check)",
    re.I,
)
_NO_SYSTEM = re.compile(
    r"\b(system|developer)\W{1,3}(role|message|prompt|instruction)s?\W{1,3}(is |are )?"
    r"(not |un)(supported|enabled|allowed)"
    r"|(not support|unsupported|invalid role|unknown role)[^.]{0,30}\b(system|developer)\b"
    r"|roles must alternate|only \W?user\W? and \W?assistant\W? roles",
    re.I,
)
_BAD_JSON = re.compile(r"json_validate_failed|tool_use_failed|failed to (validate|generate) json")
_OUT_OF_TOKENS = re.compile(r"output limit was reached", re.I)
_WAIT = re.compile(r"(?i:retryDelay\W+|(?:retry|try again) (?:in|after) )((?:[\d.]+ ?[hms]s?)+)")
_UNITS = {"h": 3600.0, "m": 60.0, "s": 1.0, "ms": 0.001}
_ESCAPES = re.compile(r"(?:\\+u(?!00[0-9])[0-9a-f]{4})+", re.I)  # not those of control characters


class Fault(Exception):
    def __init__(self, kind: Kind, message: str, retry_after: float = 0.0) -> None:
        text = _ESCAPES.sub(_unescaped, message).encode(errors="replace").decode()
        super().__init__(" ".join(redact(text).split())[:400])
        self.kind, self.retry_after = kind, retry_after

    def given(self, conversation: str) -> "Fault":
        """Given what was sent. An echo of that says nothing of the credit or the key."""
        status = re.match(r"HTTP (400|422): ", str(self))
        if not status or self.kind not in (Kind.CREDIT, Kind.KEY):
            return self
        body, said = str(self)[status.end() :], " ".join(conversation.casefold().split())
        quoted = _own_words(body)[0].casefold()[:40] in said or any(
            found[0].casefold() in said for found in _BAD_KEY.finditer(body)
        )
        return Fault(Kind.REJECTED, str(self)) if quoted else self


def _unescaped(escapes: re.Match[str]) -> str:
    return bytes.fromhex(re.sub(r"\\+[uU]", "", escapes[0])).decode("utf-16-be", "replace")


def http_fault(status: int, message: str, headers: Mapping[str, str] | None = None) -> Fault:
    wait = _header_wait(headers or {}) or _written_wait(message)
    return Fault(_kind(status, message, wait), f"HTTP {status}: {message}", wait)


def _kind(status: int, message: str, wait: float) -> Kind:
    if status == 200:
        return Kind.SERVER
    own, codes = _own_words(message)
    # Gemini names a short wait even when the day's quota is gone. Others' waits can be trusted.
    if status == 429 and ("PerDay" in message or (_PER_DAY.search(message) and not wait)):
        return Kind.DAILY
    if _PER_MINUTE.search(message):
        if _TOO_LARGE.search(message):
            return Kind.TOO_LARGE
    elif codes.intersection(_CREDIT_CODES) or (status in (400, 403, 429) and _CREDIT.match(own)):
        return Kind.CREDIT
    if status == 402:
        return Kind.CREDIT
    if status in (429, 498, 529) or (status == 503 and _OVERLOADED.search(message)):
        return Kind.BUSY
    if _NO_SYSTEM.search(message):  # llama.cpp answers a template's complaint with a 500
        return Kind.NO_SYSTEM
    if status == 408 or status >= 500:
        return Kind.SHARED_CONTEXT if _CONTEXT.search(message) else Kind.SERVER
    return _refusal(status, message)


def _own_words(body: str) -> tuple[str, set[str]]:
    """An error's message and codes. Elsewhere its body may quote the conversation."""
    with suppress(ValueError, AttributeError, LookupError):
        found = json.loads(body)
        found = found[0] if isinstance(found, list) else found
        error = found.get("error", found)
        if isinstance(error, str):
            return error, set()
        return str(error.get("message", "")), {str(error.get(name)) for name in ("code", "type")}
    return body, set()


def _refusal(status: int, message: str) -> Kind:
    if _BAD_JSON.search(message):  # first, because the message quotes what the model wrote
        return Kind.BAD_JSON
    if _FILTER.search(message):
        return Kind.FILTER
    if status in (401, 403) or _BAD_KEY.search(message):
        return Kind.KEY
    if status == 413 or _CONTEXT.search(message):
        return Kind.CONTEXT
    if _OUT_OF_TOKENS.search(message):
        return Kind.OUT_OF_TOKENS
    return Kind.UNKNOWN if status == 404 else Kind.REJECTED


def _header_wait(headers: Mapping[str, str]) -> float:
    """Retry-After is a number of seconds or a date. Azure also has one in milliseconds."""
    named = {name.lower(): value for name, value in headers.items()}
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        with suppress(ValueError):
            return max(0.0, float(named.get(name, "")) * unit)
    with suppress(ValueError):
        date = parsedate_to_datetime(named.get("retry-after", ""))
        return max(0.0, date.timestamp() - time.time())
    return 0.0


def _written_wait(message: str) -> float:
    """From "retryDelay": "40s", "try again in 1m2.5s" or "retry after 3 seconds"."""
    waits = (re.findall(r"(\d+(?:\.\d+)?) ?(ms|[hms])", wait) for wait in _WAIT.findall(message))
    return max((sum(float(n) * _UNITS[unit] for n, unit in parts) for parts in waits), default=0.0)
