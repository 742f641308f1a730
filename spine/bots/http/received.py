"""What came back for one message, over HTTP or a WebSocket."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from spine.bots.http.streams import events_of
from spine.wire.faults import Fault
from spine.wire.http import Answer


@dataclass
class Received:
    answer: Answer | None = None
    frames: list[Any] | None = None  # of a WebSocket

    @cached_property
    def _parsed(self) -> tuple[list[Any], bool] | Fault:
        try:
            return events_of(self.answer) if self.answer else (self.frames or [], True)
        except Fault as fault:
            return fault

    @property
    def events(self) -> list[Any]:
        """One for plain JSON, many for a stream, and none if it cannot be parsed."""
        return [] if isinstance(self._parsed, Fault) else self._parsed[0]

    @property
    def streamed(self) -> bool:
        return not isinstance(self._parsed, Fault) and self._parsed[1]

    @property
    def status(self) -> int:
        return self.answer.response.status if self.answer else 200

    @property
    def headers(self) -> dict[str, str]:
        """By their names in lower case."""
        given = self.answer.response.headers.items() if self.answer else ()
        return {name.lower(): value for name, value in given}

    def require_success(self) -> None:
        if self.answer:
            self.answer.require_success()
        if isinstance(self._parsed, Fault):
            raise self._parsed
