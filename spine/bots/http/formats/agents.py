"""The servers of two agent frameworks: Google's ADK and LangGraph."""

from collections.abc import Sequence
from typing import Any

from spine.bots.http.formats.base import Format, Transcript, broke_off, carried, records
from spine.types.chat import ACTED, PAUSED, Reply
from spine.wire.openai_chat import read_finish, sorted_blocks


class Adk(Format):
    """`escalate` and `transferToAgent` pass the turn to another agent, and not to a person."""

    def read(self, events: Sequence[Any], streamed: bool) -> Reply:
        said, found = Transcript(finish=ACTED), records(events)
        for event in found:
            if code := event.get("errorCode"):
                if code not in ("SAFETY", "PROHIBITED_CONTENT", "MAX_TOKENS"):
                    raise carried(f"{code}: {event.get('errorMessage')}")
                said.finish = read_finish(code, "", "")
            if event.get("error"):
                raise carried(event["error"])
            if event.get("partial") or event.get("author") == "user":
                continue  # a whole event repeats the partial ones
            text = ""
            for part in (event.get("content") or {}).get("parts") or ():
                if part.get("thought"):
                    said.reasoning += part.get("text") or ""
                else:
                    text += part.get("text") or ""
                if call := part.get("functionCall"):
                    said.calls[call.get("id") or len(said.calls)] = call
            said.add(text)
        if found and found[-1].get("partial"):
            raise broke_off()
        if any(event.get("longRunningToolIds") for event in found[-2:]) and not _speaks(found[-1]):
            said.finish = PAUSED
        return said.reply()


def _speaks(event: dict[str, Any]) -> bool:
    parts = (event.get("content") or {}).get("parts") or ()
    return any(part.get("text") for part in parts) and not event.get("longRunningToolIds")


class LangGraph(Format):
    """The answer is the whole thread, and the reply is what follows the user's last message."""

    def read(self, events: Sequence[Any], streamed: bool) -> Reply:
        said, messages = Transcript(finish=ACTED), list[Any]()
        for event in records(events):
            if event.get("__error__") or event.get("event") == "error":
                raise carried(event)
            if event.get("__interrupt__"):
                said.finish = PAUSED
            messages = event.get("messages") or messages
        roles = [message.get("type") or message.get("role") for message in messages]
        asked = max((n for n, role in enumerate(roles) if role in ("human", "user")), default=-1)
        for role, message in [*zip(roles, messages, strict=True)][asked + 1 :]:
            if role in ("ai", "assistant"):
                content = message.get("content") or ""
                text, thoughts = sorted_blocks(content if isinstance(content, list) else [content])
                beside = (message.get("additional_kwargs") or {}).get("reasoning_content")
                said.add(text)
                said.reasoning += "".join(thoughts) or beside or ""
                for call in message.get("tool_calls") or ():
                    said.calls[len(said.calls)] = call
        return said.reply()
