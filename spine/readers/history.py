"""The turns that came before a case's question."""

from collections.abc import Callable

import orjson

from spine.readers.row import BadRow, Row, column_name, plain_text

_ROLES = dict.fromkeys(("user", "customer", "human"), "user")
_ROLES |= dict.fromkeys(("assistant", "bot", "agent", "gpt", "ai", "model"), "assistant")
_FORM = 'history must be a list such as [{"role": "user", "content": "Hi"}]'


def read_history(row: Row, complain: Callable[[str], None]) -> tuple[dict[str, str], ...]:
    given = row.nested.get("history") or row.values.get("history") or []
    try:
        listed = orjson.loads(given.strip() or "[]") if isinstance(given, str) else given
        if not isinstance(listed, list):
            raise BadRow(_FORM)
        return tuple(map(_message, listed))
    except orjson.JSONDecodeError:
        complain(_FORM)
    except BadRow as why:
        complain(str(why))
    return ()


def _message(given: object) -> dict[str, str]:
    if not isinstance(given, dict):
        raise BadRow(_FORM)
    named = {column_name(str(name)): value for name, value in given.items()}
    role = plain_text(named.get("role") or named.get("from"), "a role in history")
    said = next((named[name] for name in ("content", "value", "parts") if name in named), None)
    parts = map(_part, said if isinstance(said, list) else [said])
    content = "\n\n".join(filter(None, parts))
    if not role or not content:
        raise BadRow(f"each message needs a role and a content: {_FORM}")
    if role.lower() not in _ROLES:
        tip = "; give a system prompt with --system-prompt" * (role.lower() == "system")
        raise BadRow(f"a role in history is user or assistant, not {role[:40]!r}{tip}")
    return {"role": _ROLES[role.lower()], "content": content}


def _part(given: object) -> str:
    if isinstance(given, dict) and "text" not in given:
        raise BadRow(f"history takes only text, and has a part of the type {given.get('type')}")
    return plain_text(given["text"] if isinstance(given, dict) else given, "a content in history")
