"""What each named format sends, from requests.yaml, and how a user's file builds on it."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict

from spine.bots.http.paths import AnswerPath
from spine.readers.yaml import read_yaml


class Agents(BaseModel):
    url: str
    names: str
    post: bool = False
    usual: str = ""  # the name to try if the server lists none
    needed: bool = False


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")

    file: dict[str, Any]
    key: str = "Authorization"
    endpoint: str = ""
    ends: str = ""
    base: str = ""
    root: str = ""
    agents: Agents | None = None
    request_like: str = ""
    answer_like: str

    def addresses(self, url: str) -> tuple[str, str]:
        """The server's base address, or "" if that cannot be told, and where messages go."""
        address, mark, query = url.partition("?")
        address = address.rstrip("/")
        if self.ends and (end := re.search(f"({self.ends})$", address)):
            base = address[: end.start()]
            if "{{" not in self.endpoint or "{{" in end[0]:
                return base, url
        elif self.endpoint and re.fullmatch(f"({self.base})?", path := urlsplit(address).path):
            base = address + self.root * (not path)
        else:
            return "", url
        return base, f"{base}{self.endpoint}{mark}{query}"


@cache
def entries() -> dict[str, Entry]:
    written = read_yaml(Path(__file__).with_name("requests.yaml"), typed=True)
    return {name: Entry(**entry) for name, entry in written.items()}


def format_of_answer(events: Sequence[Any]) -> str:
    tests = ((name, AnswerPath(name, entry.answer_like)) for name, entry in entries().items())
    return next((name for name, test in tests if any(map(test.find, events))), "")


def format_of_request(body: Any) -> str:
    """The formats that come later have the more telling fields."""
    named = reversed(entries().items())
    return next((name for name, e in named if AnswerPath(name, e.request_like).find(body)), "")


def merged(usual: Any, own: Any) -> Any:
    """Field by field. One that the user sets to null is left out."""
    if not (isinstance(usual, dict) and isinstance(own, dict)):
        return own
    both = usual | {name: merged(usual.get(name), value) for name, value in own.items()}
    return {name: value for name, value in both.items() if value is not None}
