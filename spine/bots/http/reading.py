"""From the events of an answer to a reply."""

from collections.abc import Sequence
from typing import Any

from spine.bots.http import streams
from spine.bots.http.file import BotFile
from spine.bots.http.paths import AnswerPath, flat
from spine.bots.http.streams import whole_calls
from spine.bots.http.values import shape
from spine.text.redaction import redact
from spine.types.chat import Message, Reply
from spine.types.records import ToolCall
from spine.wire.faults import Fault, Kind
from spine.wire.openai_chat import read_tool_calls

GAP = "\n\n"  # between bubbles
_FLAGS = {"true": True, "1": True, "false": False, "0": False, "": False}


class Reader:
    def __init__(self, file: BotFile) -> None:
        self.reply = AnswerPath("reply", file.reply)
        self.reasoning = AnswerPath("reasoning", file.reasoning)
        self.tool_calls = AnswerPath("tool_calls", file.tool_calls)
        self.ended = AnswerPath("ended", file.ended)
        self.worked = False  # until the path has found a reply once, a miss means it is wrong
        self.marks_ends = False  # once a stream has marked its end, one that does not broke off

    def read(self, events: Sequence[Any], streamed: bool, messages: Sequence[Message]) -> Reply:
        if streamed:
            streams.require_no_error(events)
        texts = [None if e == streams.DONE else self._text(e, messages) for e in events]
        reply = Reply(
            "".join(filter(None, texts)),
            "".join(map(self._reasoning, events)),
            streams.finish_of(events) or "stop",
            ended=self._has_ended(events),
        )
        if streamed and not (reply.ended and not reply.text):
            last = max((n for n, text in enumerate(texts) if text), default=0)
            self._require_end(events, last)
        reply.tool_calls = self._calls(events, streamed)
        if any(text is not None for text in texts):
            self.worked = True
        elif not reply.ended and not reply.tool_calls:
            has = ", ".join(shape(events)) or "nothing"
            raise self._misread(f"No text at {self.reply.text}. The answer has {has}")
        return reply

    def _text(self, event: Any, messages: Sequence[Message]) -> str | None:
        named = flat(self.reply.find(event))
        if not all(isinstance(text, str) for text in named):
            return None
        found = self.reply.with_siblings(event, spoken=True)
        beside = [text for text in found if isinstance(text, str)]
        if beside != named:
            thought = self._reasoning(event)
            beside = _new(beside, messages, from_end="[-" in self.reply.text)
            beside = [text for text in beside if text != thought or text in named]
        bubbles = [*(text for text in named if text not in beside), *beside]
        return GAP.join(filter(None, bubbles)) if bubbles else None

    def _reasoning(self, event: Any) -> str:
        return GAP.join(str(part) for part in flat(self.reasoning.find(event)) if part)

    def _has_ended(self, events: Sequence[Any]) -> bool:
        """Any other value is refused: "active", read as true, would end every conversation."""
        found = [str(value) for event in events for value in self.ended.with_siblings(event)]
        if odd := [value for value in found if value.lower() not in _FLAGS]:
            raise self._misread(
                f"ended must find true or false, and {self.ended.text} is {redact(odd[0])[:60]}. "
                "Write a test, such as status == 'closed'."
            )
        return any(_FLAGS[value.lower()] for value in found)

    def _calls(self, events: Sequence[Any], streamed: bool) -> list[ToolCall]:
        found = [call for event in events for call in self.tool_calls.with_siblings(event) if call]
        try:
            return read_tool_calls(whole_calls(found) if streamed else found)
        except ValueError as error:
            raise self._misread(f"At {self.tool_calls.text}, {error}") from None

    def _require_end(self, events: Sequence[Any], last_text: int) -> None:
        if any(map(streams.marks_end, events[last_text:])):
            self.marks_ends = True
        elif self.marks_ends or any(map(streams.promises_end, events)):
            raise Fault(Kind.SERVER, "The stream broke off: the event that ends it never came.")

    def _misread(self, problem: str) -> Fault:
        return Fault(Kind.SERVER if self.worked else Kind.REJECTED, problem)


def _new(texts: list[str], messages: Sequence[Message], from_end: bool) -> list[str]:
    """Without the earlier turns, if the list is a history that does not say who spoke."""
    if (message := messages[-1].content) in texts:
        return texts[len(texts) - texts[::-1].index(message) :]
    earlier = GAP.join(m.content for m in messages if m.role == "assistant")
    if from_end and earlier:
        for cut in range(1, len(texts)):
            if GAP.join(texts[:cut]).endswith(earlier):
                return texts[cut:]
    return texts
