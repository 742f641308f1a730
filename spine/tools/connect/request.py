"""From a copied request to a bot's file: where the message goes, and what is a secret or an id."""

import json
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import parse_qsl, quote, urlsplit

from spine.bots.http.cookies import SESSION_COOKIE
from spine.bots.http.formats.catalog import entries, format_of_request
from spine.bots.http.memory import SESSION_NAME, UUID, plain_name
from spine.bots.http.values import SLOT, Place, leaves, named_as_secret, names_in, slots_in
from spine.errors import BadInput
from spine.text.redaction import redact, remember
from spine.tools.connect.curl import Copied

File = dict[str, Any]
_OF_THE_BROWSER = re.compile(
    r"sec-.*|accept-encoding|content-length|host|authority|connection|upgrade|priority|pragma"
    r"|cache-control|dnt|te|baggage|sentry-trace|trace(parent|state)",
    re.I,
)
_PLAIN_HEADERS = re.compile(r"accept.*|content-type|origin|referer|user-agent", re.I)
_TOKEN = re.compile(r"eyJ[\w-]+\.[\w.-]+|(?=.*\d)(?=.*[A-Za-z])[\w+/=.~-]{20,}")
_KEY_IN_PATH = re.compile(r"(?=.*\d)(?=.*[A-Z])(?=.*[a-z])[\w:=-]{24,}")
_SIGNS = re.compile(r"hash|hmac|nonce|sig(nature)?$|credential|^code$", re.I)
_ANALYTICS = re.compile(r"_(ga|gid|gcl|fbp|hj|uet|clck|clsk)|ajs_|amp_|mp_", re.I)
_SAID = re.compile(r"message|msg|text|query|question|input|prompt|content|utterance|^q$", re.I)
_SHELL_VARIABLE = re.compile(r"\$\{?([A-Z][A-Z0-9_]+)\}?")
_EACH_MESSAGE = re.compile(r"(client)?(message|msg|request|run|trace)|idempotencykey|nonce")
_ID_IN_PATH = re.compile(
    r"(/(?:session|conversation|thread|chat)s?/)(?!v\d)((?=[\w-]*\d)[\w-]{3,})", re.I
)


@dataclass
class Draft:
    """A file whose ids are still the browser's."""

    file: File
    secrets: dict[str, str] = field(default_factory=dict)  # by the variable's name
    sources: dict[str, str] = field(default_factory=dict)  # where each stood in the command
    notes: list[str] = field(default_factory=list)

    def secret(self, value: str, name: str, where: str) -> str:
        """The variable that stands for it: one that holds it already, or else a new one."""
        known = (n for n, held in (os.environ | self.secrets).items() if held == value)
        variable = next(known, None) if len(value) >= 8 else None
        if not variable:
            variable = "BOT_" + re.sub(r"^X_", "", re.sub(r"\W", "_", name.upper(), flags=re.A))
            while variable in self.secrets:
                variable += "_2"
            self.secrets[variable], self.sources[variable] = remember(value), where
        return f"${{{variable}}}"


def draft_of(copied: Copied, message: str) -> Draft:
    if copied.method not in ("GET", "POST"):
        raise BadInput(f"The request is a {copied.method}. spine sends GET and POST.")
    if copied.url.startswith("ws"):
        raise BadInput("A copied WebSocket has no message in it. Write its file: docs/bots.md.")
    parts, draft = urlsplit(copied.url), Draft({})
    key, body = _body(copied)
    named = format_of_request(body) if key == "body" else ""
    if named in ("openai", "responses") and not parts.path.endswith(entries()[named].endpoint):
        named = ""  # many a server of its own takes a `model`
    query = dict(parse_qsl(parts.query, keep_blank_values=True))
    sent = {"body": body, "query": query}
    places = [place for place, value in leaves(sent) if str(value).strip() == message]
    places = [place for place in places if _SAID.search(names_in(place)[-1])] or places
    sent = _changed(sent, _with_message(message, places, draft))
    if not slots_in(sent) & {"message", "messages"}:
        raise BadInput("The request does not hold that --message. Give it just as you typed it.")
    headers = {k: v for k, v in copied.headers.items() if not _OF_THE_BROWSER.fullmatch(k)}
    if named:
        sent["body"] = _beyond(entries()[named].file["body"], body)
    sent = _changed(sent | {"headers": headers}, _without_secrets(draft))
    user, at, host = parts.netloc.rpartition("@")
    host = f"{draft.secret(user, 'login', 'the address')}@{host}" if at else host
    fields = (
        f"{quote(k)}={v if re.search('[{]', v) else quote(v)}" for k, v in sent["query"].items()
    )
    steps = (
        draft.secret(step, "path", "the long step in the address")
        if _KEY_IN_PATH.fullmatch(step)
        else step
        for step in parts.path.split("/")
    )
    url = f"{parts.scheme}://{host}{'/'.join(steps)}" + f"?{'&'.join(fields)}" * bool(query)
    method = "GET" if copied.method == "GET" else ""
    file = {"format": named, "url": url, "method": method, "headers": sent["headers"]}
    draft.file = {name: value for name, value in (file | {key: sent["body"]}).items() if value}
    if copied.method == "POST" and not named:
        draft.file.setdefault(key, {})
    return draft


def _body(copied: Copied) -> tuple[str, Any]:
    if not copied.data:
        return "body", {}
    if copied.data.lstrip().startswith(("{", "[")):
        try:
            return "body", json.loads(copied.data)
        except (ValueError, RecursionError):
            raise BadInput("The request's body is broken JSON. Copy the whole command.") from None
    if "=" not in copied.data or copied.data.startswith("--"):
        raise BadInput("The request's body is neither JSON nor a plain form.")
    return "form", dict(parse_qsl(copied.data, keep_blank_values=True))


def _changed(value: Any, change: Callable[[Place, Any], Any], place: Place = ()) -> Any:
    value = change(place, value)
    if isinstance(value, dict):
        return {name: _changed(inner, change, (*place, name)) for name, inner in value.items()}
    if isinstance(value, list):
        return [_changed(inner, change, (*place, n)) for n, inner in enumerate(value)]
    return value


def _with_message(message: str, places: list[Place], draft: Draft) -> Callable[[Place, Any], Any]:
    def change(place: Place, value: Any) -> Any:
        chat = isinstance(value, list) and all(isinstance(m, dict) and "role" in m for m in value)
        if chat and any(m["role"] == "system" for m in value):
            draft.notes.append("The request had a system message. Give it as --system-prompt.")
        if chat and value and str(value[-1].get("content")).strip() == message:
            return "{{messages}}"
        earlier = chat and re.search("history|messages", str(place[-1:]), re.I)
        if earlier and not any(message in str(leaf) for _, leaf in leaves(value)):
            return "{{earlier}}"
        if value and isinstance(value, list) and re.search("history", str(place[-1]), re.I):
            draft.notes.append(f"spine cannot fill {place[-1]} in its shape, so it is sent empty.")
            return []
        return "{{message}}" if place in places else value

    return change


def _beyond(usual: File, body: File) -> File:
    """The fields that the format does not fill by itself."""
    own = {}
    for name, value in body.items():
        if usual.get(name) == "{{agent}}" or name == "app_name":
            own["appName" if name == "app_name" else name] = value
        elif isinstance(usual.get(name), dict) and isinstance(value, dict) and name != "params":
            own[name] = {k: v for k, v in value.items() if k not in usual[name]}
        elif _snake(name) not in map(_snake, usual) and not name.startswith("stream"):
            own[name] = value
    return {name: value for name, value in own.items() if value not in (None, "", [], {})}


def _snake(name: str) -> str:
    return name.replace("_", "").lower()


def _without_secrets(draft: Draft) -> Callable[[Place, Any], Any]:
    def change(place: Place, value: Any) -> Any:
        if not isinstance(value, str) or not value or SLOT.search(value):
            return value
        name, header = names_in(place)[-1], place[0] == "headers"
        if header and _PLAIN_HEADERS.fullmatch(name):
            return value.partition("?")[0] if name.lower() == "referer" else value
        if _SHELL_VARIABLE.search(value) and (header or named_as_secret(place)):
            return _SHELL_VARIABLE.sub(r"${\1}", value)
        if _EACH_MESSAGE.fullmatch(plain_name(place)) and re.search("id$|key$|nonce", name, re.I):
            return "{{message_id}}"
        if name.lower() == "cookie":
            pairs = re.findall(r"([^;=\s]+)=([^;]+)", value)
            return "; ".join(
                f"{k}={draft.secret(v, k, f'the cookie {k}')}"
                for k, v in pairs
                if not _ANALYTICS.match(k)
            )
        looks_secret = _TOKEN.fullmatch(value) and (header or not UUID.fullmatch(value))
        signed = _SIGNS.search(name) and len(value) >= 8 and " " not in value
        signed = signed or redact(value) != value
        if named_as_secret(place) or signed or (looks_secret and not _names_a_session(place)):
            scheme = re.match(r"(?:(?:Bearer|Basic|Token) )?", value, re.I)
            start = scheme[0] if scheme else ""
            where = (
                f"the {'header' if header else 'field'} {name}"
                + f", after {start}".rstrip() * bool(start)
            )
            return start + draft.secret(value.removeprefix(start), "key" if start else name, where)
        return value

    return change


def _names_a_session(place: Place) -> bool:
    name = plain_name(place)
    return bool(SESSION_NAME.fullmatch(name)) or name in ("sender", "previousresponse", "context")


def session_places(file: File) -> list[Place]:
    """Where the browser's own conversation is named."""
    parts = {name: file.get(name) for name in ("body", "form", "headers")}
    parts["query"] = dict(re.findall(r"[?&]([^=&]+)=([^&]*)", file["url"]))
    found = (place for place, value in leaves(parts) if not isinstance(value, dict | list | bool))
    places = [place for place in found if len(place) > 1 and _names_a_session(place)]
    in_path = _ID_IN_PATH.search(file["url"])
    return [*places, ("path", in_path[1].strip("/").removesuffix("s"))] if in_path else places


def with_session(file: File, slot: str) -> File:
    """The file with that slot in place of the browser's ids."""
    places = session_places(file)

    def own(value: Any) -> str:
        as_uuid = slot == "conversation_id" and UUID.fullmatch(str(value))
        return "{{conversation_uuid}}" if as_uuid else f"{{{{{slot}}}}}"

    def in_query(found: re.Match[str]) -> str:
        return found[1] + own(found[3]) if ("query", found[2]) in places else found[0]

    url = re.sub(r"([?&]([^=&]+)=)([^&]*)", in_query, file["url"])
    url = _ID_IN_PATH.sub(lambda found: found[1] + own(found[2]), url)
    changed: File = _changed(file, lambda place, value: own(value) if place in places else value)
    return changed | {"url": url}


def by_cookies(file: File) -> Iterator[File]:
    """Without the cookies that may name the browser's conversation, and then with them."""
    headers = file.get("headers", {})
    # Where the request has an id of its own, a cookie is most likely the login.
    for name in (name for name in headers if name.lower() == "cookie" and not session_places(file)):
        pairs = headers[name].split("; ")
        kept = "; ".join(p for p in pairs if not SESSION_COOKIE.search(p.partition("=")[0]))
        if kept != headers[name]:
            yield file | {"headers": {k: v for k, v in (headers | {name: kept}).items() if v}}
    yield file


def has_session_cookie(file: File) -> bool:
    return len([*by_cookies(file)]) > 1
