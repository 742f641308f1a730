"""Where an answer has its reply and its session. Each guess is then tried on the bot."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from spine.bots.http.ambiguity import labels_of, require_new_pieces
from spine.bots.http.formats.base import NoReply
from spine.bots.http.formats.catalog import format_of_answer
from spine.bots.http.memory import SESSION_NAME, plain_name
from spine.bots.http.streams import DONE
from spine.bots.http.values import Place, leaves, names_in, path_of

_REPLY = re.compile(r"reply|answer|text|content|response|output|message|delta|token|data", re.I)
_ASIDE = re.compile(
    r"reason|think|thought|status|progress|source|citation|document|suggest|debug|meta|tool"
    r"|^(user|human|start|end|error|type|event|role|model|id)$",
    re.I,
)


def reading_of(events: Sequence[Any], message: str) -> dict[str, Any]:
    """The keys of a file that read the reply."""
    if named := format_of_answer(events):
        return {"format": named}
    found: dict[tuple[Place, tuple[str, ...]], list[str]] = defaultdict(list)
    for event in (event for event in events if event != DONE):
        for place, value in leaves(event):
            if isinstance(value, str) and value and value.strip() != message:
                found[place, labels_of(event, value)].append(value)

    def likelihood(key: tuple[Place, tuple[str, ...]]) -> tuple[object, ...]:
        names, text = names_in(key[0]), "".join(found[key])
        aside = any(map(_ASIDE.search, (*names, *key[1])))
        return not aside, bool(_REPLY.search("".join(names[-1:]))), " " in text, len(text)

    if not found:
        return {"reply": "reply"}  # the check then shows what the answer has
    place, labels = best = max(found, key=likelihood)
    keys: dict[str, Any] = {"reply": path_of(place)}
    if labels and any(other == place and own != labels for other, own in found):
        keys["events"] = [labels[-1]]
    try:
        require_new_pieces(found[best])
    except NoReply:
        keys["pieces"] = "last"
    return keys


def sessions_in(events: Sequence[Any]) -> dict[str, Place]:
    """The places that are named like a session, by their plain names."""
    found = (
        place for event in events for place, value in leaves(event) if type(value) in (str, int)
    )
    return {plain_name(p): p for p in found if SESSION_NAME.fullmatch(plain_name(p))}
