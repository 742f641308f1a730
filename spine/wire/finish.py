"""Why a reply ended, in whatever words a provider has for it."""

import re

from spine.wire.faults import Fault, Kind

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
