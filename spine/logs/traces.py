"""The requests that a trace stands for. Its spans tell of the same turn at several depths."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace

from spine.logs.pieces import Request, Span
from spine.logs.requests import split


def requests_in(rows: Iterable[tuple[int, Span]]) -> Iterator[tuple[int, Request]]:
    """The outermost spans count, as they hold what the customer wrote and saw."""
    spans: dict[str, Span] = {}
    places: dict[str, int] = {}
    chat = ""
    for place, span in rows:
        chat = chat or span.request.chat
        places.setdefault(span.id, place)
        if (known := spans.setdefault(span.id, span)) is span:
            continue
        known.parent = known.parent if span.partial else span.parent or known.parent
        if span.partial and (known.partial or not known.request.messages):
            known.request.messages += span.request.messages
            known.partial = True
        elif len(span.request.messages) > len(known.request.messages):
            known.request = span.request
    answered = {id for id, span in spans.items() if _reply(span.request)}
    inner = defaultdict(list)
    for span in spans.values():
        if span.request.messages:
            inner[_outermost(span, spans, answered)].append(span.request)
    for id, calls in inner.items():
        outer = spans[id].request
        best = _fullest(outer, calls)
        yield places[id], replace(best, chat=outer.chat or chat, time=outer.time)


def _reply(request: Request) -> str:
    _, sent = split(request.messages)
    return sent[-1].reply if sent else ""


def _outermost(span: Span, spans: dict[str, Span], answered: set[str]) -> str:
    found, seen = span.id, {span.id}
    while span.parent is not None and span.parent not in seen:
        seen.add(span.parent)
        if (above := spans.get(span.parent) or spans.get("")) is None:
            break
        span = above
        found = span.id if span.id in answered else found
    return found


def _fullest(outer: Request, calls: list[Request]) -> Request:
    """The model call that wrote the reply also has the system prompt, history and tool calls."""
    _, sent = split(outer.messages)

    def tells_the_same(call: Request) -> bool:
        asked = {exchange.user for exchange in split(call.messages)[1]}
        return bool(sent) and sent[-1].user in asked and _reply(call).endswith(sent[-1].reply)

    return max([outer, *filter(tells_the_same, calls)], key=lambda call: len(call.messages))
