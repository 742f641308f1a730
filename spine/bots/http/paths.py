"""A path into an answer. An index does not hide the bubbles beside it."""

import re
from contextlib import suppress
from typing import Any

import jmespath
from jmespath.exceptions import JMESPathError

from spine.errors import BadInput

_INDEX = re.compile(r"\[\s*-?\d+\s*\]")
_SPEAKER = ("role", "sender", "author", "from", "speaker", "type")
UNSAID = re.compile(r"think|thought|reasoning|^tool(_result)?$")


class AnswerPath:
    def __init__(self, key: str, written: str) -> None:
        self.text = re.sub(r"(?:^|\.)(-?\d+)\b", r"[\1]", written.removeprefix("$."))
        try:
            self.exact = self.wide = jmespath.compile(self.text or "`null`")
        except JMESPathError:
            raise BadInput(f"{key} must be a path such as choices[0].text.") from None
        with suppress(JMESPathError):
            self.wide = jmespath.compile(_INDEX.sub("[*]", self.text))

    def __bool__(self) -> bool:
        return bool(self.text)

    @property
    def tests(self) -> bool:
        """Whether it chooses what to read by itself, with a test, a filter or a slice."""
        return bool(re.search(r"==|!=|\w\(|\[\?|\[-?\d*:", self.text))

    def find(self, event: Any) -> Any:
        return _search(self.exact, event) if self.text else None

    def with_siblings(self, event: Any, *, spoken: bool = False) -> list[Any]:
        """What the path finds with each index widened to all the bot's new messages there."""
        if self.wide.expression == self.exact.expression:
            return flat(self.find(event))
        return flat(_search(self.wide, _latest(event, spoken)))


def flat(value: Any) -> list[Any]:
    if isinstance(value, list):
        return [leaf for inner in value for leaf in flat(inner)]
    return [] if value is None or value is False else [value]  # a test that fails gives false


def _search(path: Any, event: Any) -> Any:
    try:
        return path.search(event)
    except (JMESPathError, TypeError):
        return None


def _latest(value: Any, spoken: bool) -> Any:
    """The answer without a history that it repeats. If `spoken`, without reasoning and tools."""
    if isinstance(value, dict):
        return {name: _latest(inner, spoken) for name, inner in value.items()}
    if not isinstance(value, list):
        return value
    said: list[Any] = []
    for inner in value:
        about = inner if isinstance(inner, dict) else {}
        labels = {about[key].lower() for key in _SPEAKER if isinstance(about.get(key), str)}
        unsaid = about.get("thought") is True or any(map(UNSAID.search, labels))
        if "user" in labels or ("human" in labels and "content" in about):
            said.clear()
        elif not (spoken and unsaid):
            said.append(_latest(inner, spoken))
    return said
