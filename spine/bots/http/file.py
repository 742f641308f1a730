"""The file that describes a bot, with what its named format adds."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import parse_qsl, urljoin

import orjson
from pydantic import BaseModel, BeforeValidator, ConfigDict, PositiveFloat

from spine.bots.http.formats.catalog import entries, merged
from spine.bots.http.values import named_as_secret, slots_in
from spine.bots.variables import VARIABLE, with_variables
from spine.errors import BadInput
from spine.readers.yaml import read_yaml
from spine.types.validation import validate
from spine.wire.http import FORM, key_from
from spine.wire.network import Network

Names = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]
Method = Annotated[Literal["POST", "GET"], BeforeValidator(lambda v: str(v).upper())]


class Credentials(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    token_url: str
    client_id: str
    client_secret: str
    scope: str | list[str] = ""
    audience: str = ""


class Call(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    url: str
    method: Method = "POST"
    headers: dict[str, str] = {}
    body: Any = None
    form: Any = None
    session: str = ""

    @property
    def is_socket(self) -> bool:
        return with_variables(self.url).startswith(("ws://", "wss://"))

    @property
    def is_form(self) -> bool:
        kinds = (value for name, value in self.headers.items() if name.lower() == "content-type")
        return self.form is not None or any(FORM in kind.lower() for kind in kinds)

    def fields(self) -> Any:
        """The body or the form, parsed if it was written as text."""
        given = self.body if self.form is None else self.form
        try:
            if isinstance(given, str) and (given.lstrip()[:2] == "{{") and self.is_socket:
                return given
            if isinstance(given, str) and self.is_form and not given.lstrip().startswith("{"):
                return dict(parse_qsl(given.strip(), keep_blank_values=True))
            return orjson.loads(given if isinstance(given, str) else orjson.dumps(given))
        except (ValueError, TypeError):
            raise BadInput('body must be JSON, with each "{{slot}}" in quotes.') from None


class Opening(Call):
    """The request that comes before a conversation's first message."""

    url: str = ""
    greeting: str = ""


class BotFile(Call):
    format: str = ""
    key: str = ""
    agent: str = ""  # the model, app or assistant, on a server that has several
    reply: str = ""
    events: Names = []
    pieces: Literal["", "join", "last", "bubbles"] = ""
    replace: str = ""
    reasoning: str = ""
    tool_calls: str = ""
    ended: str = ""
    error: str | Literal[False] | None = None  # unset: by the usual signs
    pending: str | Literal[False] | None = None
    paused: Literal["", "handover"] = ""
    done: str = ""
    quiet: PositiveFloat = 2.0  # seconds without a frame, after which a reply counts as whole
    open: Opening | Literal[False] | None = None
    session_header: str = ""
    stateful: bool = False  # although it is sent {{messages}}
    cookies: bool | None = None  # unset: only those that are named like a session
    rotates: bool = False  # the session may change at any turn, and that is no loss
    oauth: Credentials | None = None
    ca: str = ""
    proxy: str | Literal[False] | None = None

    def address(self) -> str:
        """Its URL. A variable that is named like a secret stays out, since keys are renewed."""
        url = re.sub("(?<=//)[^/@]*@", "", self.url)
        return VARIABLE.sub(lambda v: v[0] if _holds_key(v) else key_from(v[1]), url)

    def network(self, folder: Path) -> Network:
        ca = folder / Path(with_variables(self.ca)).expanduser() if self.ca else None
        return Network(ca, None if self.proxy is None else with_variables(self.proxy or ""))

    def base_url(self) -> str:
        return entries()[self.format].addresses(with_variables(self.url))[0]

    def completed(self) -> "BotFile":
        """With all that its format, its `key` and its `session_header` imply."""
        file = self._in_format() if self.format else self.model_copy(deep=True)
        header = entries()[self.format].key if self.format else "Authorization"
        added = {header: "Bearer " * (header == "Authorization") + self.key} if self.key else {}
        added |= {self.session_header: "{{session}}"} if self.session_header else {}
        file.headers = _with_headers(added, file.headers)
        if opening := file.open:
            if opening.url or not file.is_socket:
                where = with_variables(opening.url)
                opening.url = urljoin(re.sub("^ws", "http", with_variables(file.url)), where)
            else:
                opening.url = file.url
            # Its key goes to the bot's own host alone.
            if _host(opening.url) == _host(file.url):
                opening.headers = _with_headers(file.credentials(), opening.headers)
        return file

    def credentials(self) -> dict[str, str]:
        """The headers that its other requests need too."""
        own = ("accept", "content-type")
        headers = self.headers.items()
        return {k: v for k, v in headers if k.lower() not in own and "session" not in slots_in(v)}

    def _in_format(self) -> "BotFile":
        entry, own = entries()[self.format], self.model_dump(exclude_unset=True)
        base, url = entry.addresses(with_variables(self.url))
        usual, fields = {**entry.file, "url": url}, self.fields()
        if slots_in(fields) & {"message", "messages"}:  # a whole body of the user's own
            slots = slots_in([fields, self.url, self.headers])
            kept = ("headers", *("session", "open") * ("session" in slots))
            usual = {name: value for name, value in usual.items() if name in kept}
            usual["url"] = url if "session" in slots or "{{" not in url else self.url
        else:
            own["body"] = fields or {}
            named = (own["body"].get(k) for k, v in usual["body"].items() if v == "{{agent}}")
            own["agent"] = self.agent or next(filter(None, named), "")
        if "open" in usual:
            usual["open"] = usual["open"] | {"url": usual["open"]["url"].replace("BASE", base)}
        own["headers"] = _with_headers(usual.pop("headers", {}), self.headers)
        del own["url"]
        return BotFile.model_validate(merged(usual, own))


def read_bot_file(address: str) -> BotFile:
    if address.startswith("//"):
        raise BadInput("http: takes a file that describes the bot, not a URL. See docs/bots.md.")
    try:
        file = validate(BotFile, read_yaml(Path(address), typed=True), address)
    except BadInput as why:
        hint = ' Put each "{{slot}}" in quotes.' * ("unhashable" in str(why))
        raise BadInput(f"{why}{hint}") from None
    file.format = format_named(file.format) if file.format else ""
    bodies = len({"body", "form"} & file.model_fields_set)
    if bodies > 1 or not (bodies or file.format or file.method == "GET"):
        raise BadInput(f"{address}: give either body or form, or name a format.")
    if not (file.reply or file.format):
        raise BadInput(f"{address}: give the path to the reply as `reply`, or name a format.")
    if file.format and not isinstance(file.fields() or {}, dict):
        raise BadInput(f"{address}: with a format, the body takes `name: value` lines.")
    return file


def format_named(given: str) -> str:
    names = {name.replace("-", ""): name for name in entries()}
    if name := names.get(re.sub(r"[\W_]", "", given.lower())):
        return name
    raise BadInput(f"No such format: {given[:40]}. There are {', '.join(entries())}.")


def _with_headers(usual: dict[str, str], own: dict[str, str]) -> dict[str, str]:
    given = {name.lower() for name in own}
    return {name: value for name, value in usual.items() if name.lower() not in given} | own


def _host(url: str) -> list[str]:
    return with_variables(url).split("/")[2:3]


def _holds_key(variable: re.Match[str]) -> bool:
    """By its own name, or by that of the parameter which it fills."""
    parameter = re.findall(r"[?&]([\w-]+)=$", variable.string[: variable.start()])
    return any(named_as_secret((name,)) for name in (variable[1], *parameter))
