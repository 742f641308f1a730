"""From the events of an answer to a reply: by its named format, and by the paths in the file."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from spine.bots.http import ambiguity, streams
from spine.bots.http.file import BotFile
from spine.bots.http.formats.base import GAP, Format, NoReply, broke_off, carried
from spine.bots.http.formats.catalog import format_of_answer
from spine.bots.http.paths import AnswerPath, flat
from spine.bots.http.received import Received
from spine.bots.http.values import shape
from spine.text.redaction import redact
from spine.types.chat import ACTED, INCOMPLETE, PAUSED, Message, Reply
from spine.types.records import ToolCall
from spine.wire.faults import Fault, Kind
from spine.wire.openai_chat import read_tool_calls

ACCEPTED = 202
_FLAGS = {"true": True, "1": True, "false": False, "0": False, "": False}


class Reader:
    def __init__(self, file: BotFile) -> None:
        self.file = file
        self.reply = AnswerPath("reply", file.reply)
        self.replace = AnswerPath("replace", file.replace)
        self.reasoning = AnswerPath("reasoning", file.reasoning)
        self.tool_calls = AnswerPath("tool_calls", file.tool_calls)
        self.ended = AnswerPath("ended", file.ended)
        self.error = AnswerPath("error", file.error or "")
        self.pending = AnswerPath("pending", file.pending or "")
        self.done = AnswerPath("done", file.done)
        self.worked = False  # until a reply has been found once, a miss means the file is wrong
        self.marks_ends = False  # once a stream has marked its end, one that does not broke off

    def read(self, got: Received, named: Format, messages: Sequence[Message]) -> Reply:
        try:
            return self._read(got, named, messages)
        except NoReply as why:
            likely = "" if self.file.format else format_of_answer(got.events)
            hint = f"The answer looks like `format: {likely}`. " * bool(likely)
            raise Fault(Kind.SERVER if self.worked else Kind.REJECTED, f"{hint}{why}") from None

    def is_last(self, event: Any) -> bool:
        return bool(self.done.find(event)) if self.done else streams.marks_end(event)

    def has_text(self, event: Any) -> bool:
        return not self.reply or any(isinstance(t, str) and t for t in flat(self.reply.find(event)))

    def _read(self, got: Received, named: Format, messages: Sequence[Message]) -> Reply:
        events = got.events
        if got.status == ACCEPTED:
            raise NoReply(
                "HTTP 202: the bot only accepted the message, and replies later. Name an endpoint "
                "that waits for the reply, or a Python function that fetches it."
            )
        if events == [[]]:  # no bubbles, as from Rasa: the bot said nothing
            return Reply("")
        if failed := next(filter(None, map(self.error.find, events)), None):
            raise carried(failed)
        if events and self.pending.find(events[-1]):
            raise NoReply(f"The reply is still pending, by {self.pending.text}.")
        reply = self._by_format(got, named) if self.file.format else self._by_signs(events)
        if self.reasoning:
            reply.reasoning = "".join(map(self._reasoning, events))
        if self.tool_calls:
            reply.tool_calls = self._calls(events, got.streamed)
        if self.ended:
            reply.ended = self._has_ended(events)
        if reply.finish == PAUSED and self.file.paused == "handover":
            reply.finish, reply.ended = "stop", True
        text = self._by_path(got, reply.ended, messages) if self.reply else reply.text or None
        self.worked |= text is not None
        told = reply.ended or reply.tool_calls or reply.finish not in ("stop", ACTED)
        if text is None and not told and (self.reply or not self.worked):
            where = f"at {self.reply.text}" if self.reply else f"in the format {self.file.format}"
            raise NoReply(f"No text {where}. The answer has {self._shape(events)}")
        usual = reply.finish == ACTED and (text or not reply.tool_calls)
        return replace(reply, text=text or "", finish="stop" if usual else reply.finish)

    def _by_format(self, got: Received, named: Format) -> Reply:
        try:
            return named.read(got.events, got.streamed)
        except (AttributeError, LookupError, TypeError, ValueError):
            has = self._shape(got.events)
            raise NoReply(f"This is not the format {self.file.format}. It has {has}") from None

    def _by_signs(self, events: Sequence[Any]) -> Reply:
        """What an answer in no named format says of itself."""
        if self.file.error is None:
            streams.require_no_error(events)
        if self.file.pending is None:
            ambiguity.require_settled(events)
        if refusal := ambiguity.refusal_in(events):
            return Reply("", finish="content_filter", refusal=refusal)
        labels = (label for event in events for label in ambiguity.labels_of(event))
        cut = any(word.endswith(INCOMPLETE) for word in (*ambiguity.statuses(events), *labels))
        return Reply("", finish=INCOMPLETE if cut else streams.finish_of(events) or "stop")

    def _by_path(self, got: Received, ended: bool, messages: Sequence[Message]) -> str | None:
        events, file = got.events, self.file
        texts = [self._text(event, messages) for event in events]
        for number, found in enumerate(map(self.replace.find, events)):
            if isinstance(found, str):
                texts[: number + 1] = [*[None] * number, found]
                if file.pieces != "last":  # the rest of a withdrawn stream is not shown either
                    texts[number + 1 :] = [None] * (len(texts) - number - 1)
        pieces = [text for text in texts if text]
        if got.streamed and (pieces or not ended) and got.frames is None:
            self._require_end(events, max((n for n, text in enumerate(texts) if text), default=0))
        if not self.replace and file.pieces != "last":
            ambiguity.require_nothing_withdrawn(events)
        if not (file.events or self.reply.tests):
            ambiguity.require_one_type(events, texts)
        if not file.pieces:
            ambiguity.require_new_pieces(pieces)
        bubbles = file.pieces == "bubbles" or (not file.pieces and _are_whole(got, pieces))
        whole = (GAP if bubbles else "").join(pieces[-1:] if file.pieces == "last" else pieces)
        ambiguity.require_no_echo([*pieces, *whole.split(GAP), whole], messages)
        return whole if any(text is not None for text in texts) else None

    def _text(self, event: Any, messages: Sequence[Message]) -> str | None:
        named = flat(self.reply.find(event))
        if event == streams.DONE or not all(isinstance(text, str) for text in named):
            return None
        found = self.reply.with_siblings(event, spoken=True)
        beside = [text for text in found if isinstance(text, str)]
        if beside != named:
            thought = self._reasoning(event)
            beside = _new(beside, messages, from_end="[-" in self.reply.text)
            beside = [text for text in beside if text != thought or text in named]
        bubbles = [*(text for text in named if text not in beside), *beside]
        if bubbles and not self.reply.tests:
            ambiguity.require_like_bubbles(event, bubbles)
        text = GAP.join(filter(None, bubbles)) if bubbles else None
        if self.file.events and set(self.file.events).isdisjoint(
            ambiguity.labels_of(event, text) or ["message"]  # as an unnamed event is called
        ):
            return None
        return text

    def _reasoning(self, event: Any) -> str:
        return GAP.join(str(part) for part in flat(self.reasoning.find(event)) if part)

    def _has_ended(self, events: Sequence[Any]) -> bool:
        """Any other value is refused: "active", read as true, would end every conversation."""
        found = [str(value) for event in events for value in self.ended.with_siblings(event)]
        if odd := [value for value in found if value.lower() not in _FLAGS]:
            raise NoReply(
                f"ended must find true or false, and {self.ended.text} is {redact(odd[0])[:60]}. "
                "Write a test, such as status == 'closed'."
            )
        return any(_FLAGS[value.lower()] for value in found)

    def _calls(self, events: Sequence[Any], streamed: bool) -> list[ToolCall]:
        found = [call for event in events for call in self.tool_calls.with_siblings(event) if call]
        try:
            return read_tool_calls(streams.whole_calls(found) if streamed else found)
        except ValueError as error:
            raise NoReply(f"At {self.tool_calls.text}, {error}") from None

    def _require_end(self, events: Sequence[Any], last_text: int) -> None:
        if any(map(self.is_last, events[last_text:])):
            self.marks_ends = True
        elif self.marks_ends or self.done or any(map(streams.promises_end, events)):
            raise broke_off()

    @staticmethod
    def _shape(events: Sequence[Any]) -> str:
        return ", ".join(shape(events)) or "nothing"


def _are_whole(got: Received, pieces: Sequence[str]) -> bool:
    """A WebSocket's frames are as often bubbles as pieces. Bubbles have no space at their seams."""
    return got.frames is not None and all(p == p.strip() and p[-1] in ".!?。" for p in pieces[:-1])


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
