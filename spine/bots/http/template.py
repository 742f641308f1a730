"""The request that a bot's file describes, and its slots."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any
from urllib.parse import parse_qsl, quote, urlsplit

import orjson

from spine.bots.http.file import BotFile, with_variables
from spine.bots.http.values import Place, leaves, map_text, named_as_secret
from spine.errors import BadInput
from spine.text.redaction import remember
from spine.types.chat import Request
from spine.wire.http import FORM, Sent, checked_url
from spine.wire.openai_chat import encode

_SLOT = re.compile(r"\{\{\s*(\w+)\s*\}\}")
_SLOTS = {"messages", "message", "conversation_id", "session", "system_prompt"}
_SESSION_IN_URL = re.compile(  # as a whole step of the path, or as a field of the query
    r"/\{\{\s*session\s*\}\}(?=[/?]|$)|(?<=[?&])[^&=]+=\{\{\s*session\s*\}\}(?:&|$)"
)


class Template:
    def __init__(self, file: BotFile) -> None:
        kinds = [value for name, value in file.headers.items() if name.lower() == "content-type"]
        self.form = "form" in file.model_fields_set or any(FORM in kind.lower() for kind in kinds)
        try:
            body = _parsed(file.body if file.form is None else file.form, self.form)
            self.slots = _slots_in([file.url, file.headers, body])
        except (ValueError, TypeError):
            raise BadInput('body must be JSON, with each "{{slot}}" in quotes.') from None
        if self.form and not isinstance(body, dict):
            raise BadInput("a form takes `name: value` lines.")
        self.url = checked_url(with_variables(file.url), "url")
        self.headers = {name: with_variables(value) for name, value in file.headers.items()}
        if self.form and not kinds:
            self.headers["Content-Type"] = FORM
        self.query = dict(parse_qsl(urlsplit(self.url).query))
        self._check()
        _remember_keys([self.headers, body, self.query])
        self.body = map_text(body, with_variables)

    def _check(self) -> None:
        if unknown := self.slots - _SLOTS:
            raise BadInput(f"no such slot: {min(unknown)}. There are {', '.join(sorted(_SLOTS))}.")
        if not all(f"{name}{value}".isprintable() for name, value in self.headers.items()):
            raise BadInput("a header holds a line break.")
        if _slots_in(self.headers) - {"conversation_id", "session"}:
            raise BadInput("only {{conversation_id}} and {{session}} can go in a header.")
        if "messages" in _slots_in(self.url):
            raise BadInput("{{messages}} goes in the body, not in the URL.")
        if "session" in _slots_in(urlsplit(self.url).netloc):
            raise BadInput("{{session}} cannot go in the name of the host.")

    def places_with(self, slot: str) -> list[Place]:
        """The fields and headers that carry it, and `thread` for a path such as /threads/SLOT."""
        steps = urlsplit(self.url).path.split("/")
        after = {name.removesuffix("s"): step for name, step in pairwise(steps)}
        parts = [self.body, self.query, self.headers, after]
        return [place for place, value in leaves(parts) if slot in _slots_in(value)]

    def fill(self, request: Request, session: Any) -> Sent:
        values = {**self._values(request), "session": "" if session is None else session}
        url, headers, body = self.url, self.headers, self.body
        if session is None and "session" in self.slots:
            url = _SESSION_IN_URL.sub("", url).rstrip("?&")
            headers, body = _without_session(headers), _without_session(body)
        quoted = {name: quote(str(values[name]), safe="") for name in _slots_in([url, headers])}
        in_header = {**quoted, "session": str(values["session"])}

        def filled(text: str) -> Any:
            return values[whole[1]] if (whole := _SLOT.fullmatch(text)) else _put(text, values)

        headers = {name: _put(value, in_header) for name, value in headers.items()}
        return Sent(_put(url, quoted), map_text(body, filled), headers, self.form)

    def _values(self, request: Request) -> dict[str, Any]:
        system = [m for m in request.messages if m.role == "system"]
        own_slot = "system_prompt" in self.slots
        return {
            "messages": [encode(m) for m in request.messages if m.role != "system" or not own_slot],
            "message": request.messages[-1].content,
            "conversation_id": request.conversation,
            "system_prompt": system[0].content if system else "",
        }


def _parsed(body: Any, form: bool) -> Any:
    if not isinstance(body, str):
        return body
    if form and not body.lstrip().startswith("{"):
        return dict(parse_qsl(body.strip(), keep_blank_values=True))
    return orjson.loads(body)


def _slots_in(value: Any) -> set[str]:
    return set(_SLOT.findall(orjson.dumps(value).decode()))


def _put(text: str, values: Mapping[str, Any]) -> str:
    return _SLOT.sub(lambda slot: str(values[slot[1]]), text)


def _without_session(value: Any) -> Any:
    def only_session(inner: Any) -> bool:
        return all(_slots_in(leaf) == {"session"} for _, leaf in leaves(inner))

    if isinstance(value, dict):
        return {k: _without_session(v) for k, v in value.items() if not only_session(v)}
    if isinstance(value, list):
        return [_without_session(inner) for inner in value if not only_session(inner)]
    return value


def _remember_keys(parts: list[Any]) -> None:
    """A key typed into the file must not come back out in an error that echoes the request."""
    for place, value in leaves(parts):
        if isinstance(value, str) and named_as_secret(place) and not _SLOT.search(value):
            remember(value.rpartition(" ")[2])
