"""The file that describes a bot."""

import re
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict

from spine.bots.http.values import named_as_secret
from spine.errors import BadInput
from spine.readers.yaml import read_yaml
from spine.types.validation import validate
from spine.wire.http import key_from
from spine.wire.network import Network

_VARIABLE = re.compile(r"\$\{(\w+)\}")


class Credentials(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    token_url: str
    client_id: str
    client_secret: str
    scope: str | list[str] = ""
    audience: str = ""


class BotFile(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    url: str
    headers: dict[str, str] = {}
    body: Any = None
    form: Any = None
    reply: str
    reasoning: str = ""
    tool_calls: str = ""
    ended: str = ""
    session: str = ""
    cookies: bool | None = None  # unset: only those that are named like a session
    rotates: bool = False  # the session may change at any turn, and that is no loss
    oauth: Credentials | None = None
    ca: str = ""
    proxy: str | Literal[False] | None = None

    def address(self) -> str:
        """Its URL. A variable that is named like a secret stays out, since keys are renewed."""
        url = re.sub("(?<=//)[^/@]*@", "", self.url)
        return _VARIABLE.sub(lambda v: v[0] if _holds_key(v) else key_from(v[1]), url)

    def network(self, folder: Path) -> Network:
        ca = folder / Path(with_variables(self.ca)).expanduser() if self.ca else None
        return Network(ca, None if self.proxy is None else with_variables(self.proxy or ""))


def read_bot_file(address: str) -> BotFile:
    if address.startswith("//"):
        raise BadInput("http: takes a file that describes the bot, not a URL. See docs/bots.md.")
    file = validate(BotFile, read_yaml(Path(address), typed=True), address)
    if len({"body", "form"} & file.model_fields_set) != 1:
        raise BadInput(f"{address}: give either body or form.")
    return file


def with_variables(text: str) -> str:
    return _VARIABLE.sub(lambda variable: key_from(variable[1]), text)


def _holds_key(variable: re.Match[str]) -> bool:
    """By its own name, or by that of the parameter which it fills."""
    parameter = re.findall(r"[?&]([\w-]+)=$", variable.string[: variable.start()])
    return any(named_as_secret((name,)) for name in (variable[1], *parameter))
