"""Langfuse's traces and observations."""

from collections.abc import Iterator

from spine.logs.calls import answer, traced_input
from spine.logs.fields import Record, decoded, first, label, mapping, plain_keys
from spine.logs.pieces import Request, Span
from spine.logs.times import seconds

_SPEAKING = ("GENERATION", "AGENT")
_ONLY_AT_ROOT = ("SPAN", "CHAIN")
_OTHERS = ("EVENT", "TOOL", "RETRIEVER", "EVALUATOR", "EMBEDDING", "GUARDRAIL")


def fits(row: Record) -> bool:
    if "traceid" in row and label(row, "type") in (*_SPEAKING, *_ONLY_AT_ROOT, *_OTHERS):
        return True
    is_trace = row.keys() >= {"id", "timestamp", "input", "output"} and "model" not in row
    return is_trace or "observations" in row or row.keys() >= {"id", "sessionid", "input", "output"}


def pieces(row: Record) -> Iterator[Span]:
    """A trace is the span above all of its observations, and has the id ""."""
    inner = decoded(row.get("observations"))
    row = plain_keys(mapping(row.get("trace"))) or row
    if "traceid" in row and "type" in row:
        yield _observation(row, "")
        return
    trace = label(row, "id")
    yield Span(trace, "", None, _request(row, speaks=True))
    for each in inner if isinstance(inner, list) else []:
        if isinstance(each, dict):
            yield _observation(plain_keys(each), trace)


def _observation(row: Record, trace: str) -> Span:
    kind, parent = label(row, "type"), label(row, "parentobservationid").removesuffix("null")
    request = _request(row, speaks=kind in _SPEAKING or (kind in _ONLY_AT_ROOT and not parent))
    return Span(trace or label(row, "traceid"), label(row, "id"), parent, request)


def _request(row: Record, *, speaks: bool) -> Request:
    messages = traced_input(row.get("input")) if speaks and row.get("input") != "null" else []
    if messages and label(row, "level") != "ERROR" and row.get("output") != "null":
        messages += answer(row.get("output"))
    chat = label(row, "sessionid")
    time = seconds(first(row, "starttime", "timestamp"))
    return Request("" if chat == "null" else chat, messages, time, label(row, "userid"))
