"""`${NAME}`: a value that comes from the environment, and reaches only the bot."""

import re
from collections.abc import Mapping

from spine.text.redaction import HIDDEN
from spine.types.chat import Reply
from spine.wire.http import key_from

VARIABLE = re.compile(r"\$\{(\w+)\}")


def with_variables(text: str) -> str:
    return VARIABLE.sub(lambda variable: key_from(variable[1]), text)


def for_the_bot(given: Mapping[str, str]) -> dict[str, str]:
    """A case's `vars`, with their secrets filled in."""
    return {name: with_variables(value) for name, value in given.items()}


def without_secrets(reply: Reply, given: Mapping[str, str]) -> Reply:
    """A bot may repeat one. However short, it is hidden where it stands as a whole word."""
    names = VARIABLE.findall(" ".join(given.values()))
    for secret in sorted(map(key_from, names), key=len, reverse=True):
        whole = re.compile(rf"(?<![A-Za-z0-9]){re.escape(secret)}(?![A-Za-z0-9])", re.I)
        for name in ("text", "reasoning", "greeting", "refusal"):
            setattr(reply, name, whole.sub(HIDDEN, getattr(reply, name)))
        for call in reply.tool_calls:
            call.arguments = whole.sub(HIDDEN, call.arguments)
    return reply
