"""Two protocols between a chat widget and its server: AG-UI and the AI SDK's UI message stream.

The widget sends the whole conversation back, with the server's own ids and its tools' results.
"""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any
from uuid import uuid4

from spine.bots.http.formats.base import Format, Transcript, broke_off, carried, records
from spine.bots.http.streams import DONE
from spine.types.chat import ACTED, NEUTRAL_RESULT, PAUSED, Message, Reply

Record = dict[str, Any]


class Widget(Format):
    def __init__(self) -> None:
        self.ids: dict[int, str] = {}  # of the messages, by their place
        self.replies: dict[int, list[Record]] = {}  # as the server gave them, by their place
        self.place = 0  # of the reply to come

    def history(self, messages: Sequence[Message]) -> list[Any]:
        spoken = [m for m in messages if m.role != "tool" and not m.tool_calls]
        self.place, history = len(spoken), []
        for place, message in enumerate(spoken):
            own = {"id": self.ids.setdefault(place, str(uuid4())), "role": message.role}
            history += self.replies.get(place) or [own | self.content(message.content)]
        return history

    def content(self, text: str) -> Record:
        return {"content": text}


class AgUi(Widget):
    def read(self, events: Sequence[Any], streamed: bool) -> Reply:
        said, found = Transcript(finish=ACTED), records(events)
        new: dict[str, Record] = {}  # messages, by their id
        message = call = ""
        for event in found:
            match event.get("type"):
                case "RUN_ERROR":
                    raise carried(event)
                case "RUN_STARTED":  # a stream may replay earlier runs first
                    said, new = Transcript(finish=ACTED), {}
                case "TEXT_MESSAGE_START" | "TEXT_MESSAGE_CONTENT" | "TEXT_MESSAGE_CHUNK":
                    message = event.get("messageId") or message
                    entry = _entry(new, message, event.get("role") or "assistant")
                    entry["content"] += event.get("delta") or ""
                case "TOOL_CALL_START" | "TOOL_CALL_ARGS" | "TOOL_CALL_CHUNK":
                    call = event.get("toolCallId") or call
                    if call not in said.calls:
                        function = {"name": event.get("toolCallName"), "arguments": ""}
                        said.calls[call] = {"id": call, "type": "function", "function": function}
                        parent = _entry(new, event.get("parentMessageId") or call, "assistant")
                        parent.setdefault("toolCalls", []).append(said.calls[call])
                    said.calls[call]["function"]["arguments"] += event.get("delta") or ""
                case "TOOL_CALL_RESULT":
                    result = {name: event.get(name) for name in ("toolCallId", "content")}
                    _entry(new, event.get("messageId") or str(uuid4()), "tool").update(result)
                case "MESSAGES_SNAPSHOT":
                    new = _after_the_user(event["messages"]) or new
                case str(kind) if kind.startswith(("REASONING_MESSAGE", "THINKING_TEXT")):
                    said.reasoning += event.get("delta") or ""
                case "RUN_FINISHED" | "CUSTOM" if _interrupts(event):
                    said.finish = PAUSED
        if (said.calls or new) and not any(e.get("type") == "RUN_FINISHED" for e in found):
            raise broke_off()
        for entry in (entry for entry in new.values() if entry["role"] == "assistant"):
            said.add(entry.get("content") or "")
            said.calls |= {call["id"]: call for call in entry.get("toolCalls") or ()}
        self.replies[self.place] = [*new.values(), *_missing_results(new)]
        return said.reply()


def _entry(messages: dict[str, Record], name: str, role: str) -> Record:
    return messages.setdefault(name, {"id": name, "role": role, "content": ""})


def _after_the_user(messages: Sequence[Record]) -> dict[str, Record]:
    asked = max((n for n, m in enumerate(messages) if m["role"] == "user"), default=-1)
    return {message["id"]: message for message in messages[asked + 1 :]}


def _interrupts(event: Record) -> bool:
    outcome = event.get("outcome")
    kind = outcome.get("type") if isinstance(outcome, dict) else outcome
    return kind in ("interrupt", "cancelled") or event.get("name") == "on_interrupt"


def _missing_results(messages: dict[str, Record]) -> list[Record]:
    """A model refuses a history in which a call has no result."""
    answered = {message.get("toolCallId") for message in messages.values()}
    calls = (call["id"] for message in messages.values() for call in message.get("toolCalls") or ())
    result = {"role": "tool", "content": NEUTRAL_RESULT}
    return [{"id": str(uuid4()), "toolCallId": c, **result} for c in calls if c not in answered]


class AiSdk(Widget):
    """Version 4 reads `content` and sends lines such as 0:"text". Later ones read `parts`."""

    def content(self, text: str) -> Record:
        return {"content": text, "parts": [{"type": "text", "text": text}]}

    def read(self, events: Sequence[Any], streamed: bool) -> Reply:
        if len(events) == 1 and isinstance(events[0], str):
            plain, events = events[0], _from_version_4(events[0])
            if not events:
                return Reply(plain)
        said, parts, name = Transcript(finish=ACTED), dict[object, Record](), str(uuid4())
        step, ends = 0, DONE in events
        for event in records(events):
            own = step, event.get("id")
            match event.get("type"):
                case "error" | "abort":
                    raise carried(event)
                case "start":
                    name = event.get("messageId") or name
                case "start-step":
                    parts[step := step + 1, "step"] = {"type": "step-start", "step": step}
                case "reset-step":
                    parts = {key: part for key, part in parts.items() if part["step"] != step}
                case "text-delta":
                    part = parts.setdefault(own, {"type": "text", "text": "", "step": step})
                    part["text"] += event["delta"]
                case "reasoning-delta":
                    said.reasoning += event["delta"]
                case "tool-input-available":
                    call, given = event["toolCallId"], event.get("input")
                    said.calls[call] = {"id": call, "name": event["toolName"], "input": given}
                    parts[call] = {"type": f"tool-{event['toolName']}", "step": step}
                    parts[call] |= {"toolCallId": call, "input": given, "output": NEUTRAL_RESULT}
                    parts[call]["state"] = "output-available"
                case "tool-output-available" if event["toolCallId"] in parts:
                    parts[event["toolCallId"]]["output"] = event.get("output")
                case "tool-approval-request" if not event.get("isAutomatic"):
                    said.finish = PAUSED
                case "finish":
                    ends, why = True, str(event.get("finishReason"))
                    if why == "error":
                        raise carried(event)
                    if why in ("length", "content-filter"):
                        said.finish = why.replace("-", "_")
        if parts and not ends:
            raise broke_off()
        for part in parts.values():
            said.add(part.get("text", ""))
            del part["step"]
        reply = said.reply()
        message = {"id": name, "role": "assistant", "content": reply.text}
        self.replies[self.place] = [message | {"parts": [*parts.values()]}]
        return reply


def _from_version_4(text: str) -> list[Record]:
    """Its lines as today's events. Plain text has none."""
    events: list[Record] = []
    for code, _, written in (line.partition(":") for line in text.split("\n") if len(line) > 2):
        with suppress(ValueError):
            match code, json.loads(written):
                case "0" | "g", str(delta):
                    kind = "text-delta" if code == "0" else "reasoning-delta"
                    events.append({"type": kind, "delta": delta})
                case "3", problem:
                    events.append({"type": "error", "errorText": problem})
                case "9", dict(call):
                    events.append({"type": "tool-input-available", "input": call["args"], **call})
                case "d" | "f", dict(about):
                    events.append({"type": "finish" if code == "d" else "start-step", **about})
    return events
