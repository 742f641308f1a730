"""What a named format can do, and what all of them need to read an answer."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import orjson

from spine.bots.http.received import Received
from spine.types.chat import Message, Reply
from spine.wire.faults import Fault, Kind, http_fault
from spine.wire.http import Sent
from spine.wire.openai_chat import encode, read_tool_calls

GAP = "\n\n"  # between bubbles
FIRST_POLL, SLOWEST_POLL = 0.2, 2.0  # seconds; the call's time-out ends the waiting
Send = Callable[[Sent], Awaitable[Received]]


class Format:
    """One serves one conversation, so it can keep what the format's own client would."""

    takes_tool_results = False  # although it keeps state

    def history(self, messages: Sequence[Message]) -> list[Any]:
        """What fills {{messages}}."""
        return [*map(encode, messages)]

    async def exchange(self, sent: Sent, send: Send, messages: Sequence[Message]) -> Received:
        """The final answer to this request."""
        return await send(sent)

    def read(self, events: Sequence[Any], streamed: bool) -> Reply:
        raise NotImplementedError


@dataclass
class Transcript:
    """A reply as it is put together. Texts are by bubble, and calls by their id."""

    texts: dict[Hashable, str] = field(default_factory=lambda: defaultdict(str))
    reasoning: str = ""
    calls: dict[Hashable, dict[str, Any]] = field(default_factory=lambda: defaultdict(dict))
    finish: str = "stop"
    ended: bool = False

    def add(self, text: str) -> None:
        """A whole bubble."""
        self.texts[len(self.texts)] = text

    def reply(self) -> Reply:
        text = GAP.join(filter(None, (text.strip() for text in self.texts.values())))
        calls = read_tool_calls([*self.calls.values()])
        return Reply(text, self.reasoning, self.finish, tool_calls=calls, ended=self.ended)


def records(events: Iterable[Any]) -> list[dict[str, Any]]:
    """The objects among the events, and in those that are lists."""
    listed = (event if isinstance(event, list) else [event] for event in events)
    return [each for inner in listed for each in inner if isinstance(each, dict)]


def carried(error: object) -> Fault:
    busy = isinstance(error, dict) and error.get("status") == 429  # as Dify tells it in a stream
    return http_fault(
        429 if busy else 200, f"the answer carried an error: {orjson.dumps(error).decode()}"
    )


def broke_off() -> Fault:
    return Fault(Kind.SERVER, "The stream broke off: the event that ends it never came.")


class NoReply(Exception):
    """The answer holds no reply, or more than one thing that could be it."""
