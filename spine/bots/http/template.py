"""A request that a bot's file describes, and its slots."""

import re
from collections.abc import Mapping
from itertools import pairwise
from typing import Any
from urllib.parse import parse_qsl, quote, urlsplit

from spine.bots.http.file import Call
from spine.bots.http.values import SLOT, Place, leaves, map_text, named_as_secret, slots_in
from spine.bots.variables import with_variables
from spine.errors import BadInput
from spine.text.redaction import remember
from spine.wire.http import FORM, Sent, checked_url

VAR = re.compile(r"vars\.([\w -]+?) *(\| *number)?")
HISTORY = {"messages", "earlier"}
_IN_HEADERS = {"conversation_id", "conversation_uuid", "message_id", "session", "agent"}
_SLOTS = {"messages", "earlier", "message", "system_prompt", *_IN_HEADERS}
_SESSION_IN_URL = re.compile(  # as a whole step of the path, or as a field of the query
    r"/\{\{\s*session\s*\}\}(?=[/?]|$)|(?<=[?&])[^&=]+=\{\{\s*session\s*\}\}(?:&|$)"
)


class Template:
    def __init__(self, call: Call) -> None:
        self.form, self.get, body = call.is_form, call.method == "GET", call.fields()
        if self.form and not isinstance(body, dict):
            raise BadInput("a form takes `name: value` lines.")
        self.url = with_variables(call.url)
        checked_url(re.sub("^ws", "http", SLOT.sub("0", self.url) + " ").strip(), "url")
        self.slots = slots_in([call.url, call.headers, body])
        self.headers = {name: with_variables(value) for name, value in call.headers.items()}
        if self.form and "content-type" not in map(str.lower, self.headers):
            self.headers["Content-Type"] = FORM
        self.query = dict(parse_qsl(urlsplit(self.url).query))
        self._check()
        _remember_keys([self.headers, body, self.query])
        self.body = map_text({} if body is None else body, with_variables)

    def _check(self) -> None:
        if unknown := {s for s in self.slots - _SLOTS if not VAR.fullmatch(s)}:
            known = ", ".join([*sorted(_SLOTS), "vars.NAME"])
            raise BadInput(f"no such slot: {{{{{min(unknown)}}}}}. There are {known}.")
        if not all(f"{name}{value}".isprintable() for name, value in self.headers.items()):
            raise BadInput("a header holds a line break.")
        if texts := slots_in(self.headers) & (_SLOTS - _IN_HEADERS):
            raise BadInput(f"{{{{{min(texts)}}}}} cannot go in a header.")
        if lists := slots_in(self.url) & HISTORY:
            raise BadInput(f"{{{{{min(lists)}}}}} goes in the body, not in the URL.")
        if named := slots_in(urlsplit(self.url).netloc) & {"session", "message"}:
            raise BadInput(f"{{{{{min(named)}}}}} cannot go in the name of the host.")

    def places_with(self, *slots: str) -> list[Place]:
        """The fields and headers that carry one, and `thread` for a path such as /threads/SLOT."""
        steps = urlsplit(self.url).path.split("/")
        after = {name.removesuffix("s"): step for name, step in pairwise(steps)}
        parts = [self.body, self.query, self.headers, after]
        return [place for place, value in leaves(parts) if slots_in(value) & {*slots}]

    def fill(self, values: Mapping[str, Any]) -> Sent:
        """A field whose slot has None for its value is left out."""
        url, headers, body = self.url, self.headers, self.body
        if absent := {slot for slot in self.slots if values[slot] is None}:
            url = _SESSION_IN_URL.sub("", url).rstrip("?&") if "session" in absent else url
            headers, body = _without(absent, headers), _without(absent, body)
        texts = {slot: "" if slot in absent else str(values[slot]) for slot in self.slots}
        if broken := [slot for slot in slots_in(headers) if not texts[slot].isprintable()]:
            raise BadInput(f"{broken[0]} holds a line break, so it cannot go in a header.")
        quoted = {slot: quote(texts[slot], safe="") for slot in slots_in(url)}
        in_header = texts | {"conversation_id": quote(values["conversation_id"], safe="")}

        def filled(text: str) -> Any:
            return values[whole[1]] if (whole := SLOT.fullmatch(text)) else _put(text, texts)

        headers = {name: _put(value, in_header) for name, value in headers.items()}
        return Sent(_put(url, quoted), map_text(body, filled), headers, self.form, self.get)


def _put(text: str, values: Mapping[str, str]) -> str:
    return SLOT.sub(lambda slot: values[slot[1]], text)


def _without(slots: set[str], value: Any) -> Any:
    def only_those(inner: Any) -> bool:
        return all(set() < slots_in(leaf) <= slots for _, leaf in leaves(inner))

    if isinstance(value, dict):
        return {k: _without(slots, v) for k, v in value.items() if not only_those(v)}
    if isinstance(value, list):
        return [_without(slots, inner) for inner in value if not only_those(inner)]
    return value


def _remember_keys(parts: list[Any]) -> None:
    """A key typed into the file must not come back out in an error that echoes the request."""
    for place, value in leaves(parts):
        if isinstance(value, str) and named_as_secret(place) and not SLOT.search(value):
            remember(value.rpartition(" ")[2])
