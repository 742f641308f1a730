"""Signs that a path of the user's own finds something other than the reply, whole and once.

Each raises `NoReply` with the setting that settles it, since a guess could score the wrong text.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from spine.bots.http.formats.base import GAP, NoReply
from spine.bots.http.paths import UNSAID
from spine.bots.http.streams import DONE, Named
from spine.bots.http.values import leaves, path_of
from spine.types.chat import Message

_LABELS = ("event", "type", "kind", "role", "channel")
_ASIDES = ("thought", "private", "internal", "hidden")
_SHOWN = re.compile("title|subtitle|body|text|content|description|caption|message")
_WITHDRAWS = re.compile(r"replace|retract|withdraw|reset", re.I)
_UNDER_WAY = re.compile(
    r"(task_state_)?(queued|pending|submitted|accepted|working|running|processing|in.progress)",
    re.I,
)
_STATUSES = (("status",), ("state",), ("status", "state"), ("response", "status"))
_TELLING = 12  # characters; less may come twice by chance


def labels_of(event: Any, text: str | None = None) -> tuple[str, ...]:
    """The event's type, and that of each object within it that holds the text."""
    if isinstance(event, Named):
        return (event.name,)
    first = (text or "").partition(GAP)[0]
    places = (place for place, value in leaves(event) if first and value == first)
    found, inner = list[str](), event
    for step in next(places, (None,)):
        if isinstance(inner, dict):
            found += [inner[name] for name in _LABELS if isinstance(inner.get(name), str)]
            found += [name for name in _ASIDES if inner.get(name) is True]
        inner = None if step is None else inner[step]
    return tuple(found)


def require_one_type(events: Sequence[Any], texts: Sequence[str | None]) -> None:
    pairs = zip(events, texts, strict=True)
    # A stream's first piece often names its speaker, and the others do not.
    types = [
        *dict.fromkeys(
            tuple(label for label in labels_of(event, text) if label != "assistant")
            for event, text in pairs
            if text and text.strip()
        )
    ]
    if len(types) > 1:
        named = ", ".join("/".join(labels) or "no type" for labels in types)
        raise NoReply(
            f"The path finds text in events of several types: {named}. Name those that the "
            "customer sees with `events: [TYPE]`."
        )


def require_like_bubbles(event: Any, bubbles: Sequence[str]) -> None:
    """The list that holds the bubbles has none of another type, and none that the path misses."""
    types = {tuple(n for n in labels_of(event, b) if n != "assistant") for b in bubbles if b}
    if len(types) > 1:
        named = ", ".join(sorted("/".join(labels) or "no type" for labels in types))
        raise NoReply(
            f"The path finds bubbles of several types: {named}. Choose those that the customer "
            "sees with a filter, as in messages[?type == 'text'].text."
        )
    first = next((place for place, value in leaves(event) if value in bubbles[:1]), ())
    depth = max((n for n, step in enumerate(first) if isinstance(step, int)), default=None)
    for place, value in leaves(event) if depth is not None else ():
        beside = place[:depth] == first[:depth] and place[depth:][:1] > first[depth:][:1]
        prose = isinstance(value, str) and len(value.split()) > 3 and value not in bubbles
        shown = len(place) == len(first) and _SHOWN.fullmatch(str(place[-1]))
        if beside and prose and shown and not any(map(UNSAID.search, labels_of(event, value))):
            raise NoReply(
                f"The path misses the text at {path_of(place)}. Read it too, as in "
                "messages[*].[text, title, body], or leave it out with a filter."
            )


def require_nothing_withdrawn(events: Sequence[Any]) -> None:
    for label in (label for event in events for label in labels_of(event)):
        if _WITHDRAWS.search(label):
            raise NoReply(
                f"The event {label} may take back what came before it. Give the path to the text "
                "that replaces it as `replace`."
            )


def require_new_pieces(pieces: Sequence[str]) -> None:
    grows = len(pieces) > 2 and all(b.startswith(a) for a, b in pairwise(pieces))
    so_far, again = "", grows and pieces[0] != pieces[-1]
    for number, piece in enumerate(pieces, 1):
        before, new = so_far.strip(), piece.strip()
        telling = len(before) >= _TELLING or (number == len(pieces) and len(before) > 2)
        again |= telling and new.startswith(before)
        again |= len(new) >= _TELLING and before.endswith(new)
        so_far += piece
    if again:
        raise NoReply(
            "The pieces of the stream grow, or one repeats the others. Write `pieces: last` if "
            "the last one holds the whole reply, and `pieces: join` if each is new."
        )


def require_no_echo(parts: Sequence[str], messages: Sequence[Message]) -> None:
    """`parts` are the pieces, the bubbles and the whole of the reply."""
    said = {m.content.strip() for m in messages if m.role == "user"}
    if any(len(part) >= _TELLING and part.strip() in said for part in parts):
        raise NoReply(
            "The path finds the user's own message. Narrow `reply` to the bot's, as in "
            "messages[?role == 'assistant'] | [-1:].content, or with `events: [TYPE]`."
        )
    earlier = [m.content for m in messages if m.role == "assistant" and m.content]
    chain = pairwise([*earlier[-2:], parts[-1]])
    if len(earlier) > 1 and all(later.startswith(before + GAP) for before, later in chain):
        raise NoReply("The path finds the earlier replies too. End it with [-1], for the newest.")


def statuses(events: Sequence[Any]) -> Iterator[str]:
    """What the last event says of the answer as a whole."""
    last = events[-1] if events else None
    for place, value in leaves(last) if last != DONE else ():
        if isinstance(value, str) and tuple(s for s in place if s not in ("result", "task")) in (
            _STATUSES
        ):
            yield value


def require_settled(events: Sequence[Any]) -> None:
    for status in filter(_UNDER_WAY.fullmatch, statuses(events)):
        raise NoReply(
            f"The answer's status is {status}, so its text may be no reply. If that status is "
            "about something else, write `pending: false`."
        )


def refusal_in(events: Sequence[Any]) -> str:
    """What a provider said in place of an answer."""
    found = (
        value
        for event in events
        for place, value in leaves(event)
        if place[-1:] == ("refusal",) and isinstance(value, str)
    )
    deltas = (e.get("delta", "") for e in events if "response.refusal.delta" in labels_of(e))
    return "".join(deltas) or "".join(found)
