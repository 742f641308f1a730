"""What an answer has under the names that carried {{conversation_id}}."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from spine.bots.http.values import Place, leaves, names_in, path_of

SESSION_NAME = re.compile(r"session|conv(ersation)?|thread|chat|dialog(ue)?|^sid$")


@dataclass(frozen=True)
class Echo:
    value: str
    path: str  # where the answer has it
    of_session: bool  # a mere `id` or `sender` may as well be the reply's own


def plain_name(place: Place) -> str:
    """One name for session_id, sessionId, X-Session-Id and session.id."""
    *_, parent, name = ["", "", *(re.sub(r"^x-|[\W_]", "", n.lower()) for n in names_in(place))]
    name = parent if name == "id" and SESSION_NAME.search(parent) else name
    return name.removesuffix("id") if len(name) > 3 else name


def echoes(
    names: Iterable[str], ours: str, events: Sequence[Any], headers: Mapping[str, str]
) -> dict[str, Echo]:
    """By name. Wherever one of its values holds our own id, that is the value."""
    found: dict[str, Echo] = {}
    for part in [*events, {str(name): value for name, value in headers.items()}]:
        for place, value in leaves(part):
            if type(value) in (str, int) and value != "" and (name := plain_name(place)) in names:
                mine = ours.lower() in str(value).lower()
                if mine or name not in found:
                    of_session = bool(SESSION_NAME.search(name))
                    found[name] = Echo(ours if mine else str(value), path_of(place), of_session)
    return found
