"""OpenAI's two APIs: Chat Completions and Responses."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from spine.bots.http import streams
from spine.bots.http.formats import base
from spine.bots.http.formats.base import Format, NoReply, Send, Transcript, carried, records
from spine.bots.http.received import Received
from spine.types.chat import ACTED, INCOMPLETE, NEUTRAL_RESULT, PAUSED, Message, Reply
from spine.wire.http import Sent
from spine.wire.openai_chat import decode

_UNDER_WAY = ("queued", "in_progress")
_LAST_EVENTS = ("response.completed", "response.incomplete", "response.failed")


class ChatCompletions(Format):
    def read(self, events: Sequence[Any], streamed: bool) -> Reply:
        streams.require_no_error(events)
        choices = [c for e in records(events) for c in e.get("choices") or () if not c.get("index")]
        if not choices:
            return Reply("")
        if any("delta" in choice for choice in choices):
            if not any(map(streams.marks_end, events)):
                raise base.broke_off()
            choices = [_whole(choices)]
        reply = decode({"choices": choices})
        return replace(reply, finish="content_filter") if reply.refusal else reply


def _whole(choices: Sequence[dict[str, Any]]) -> dict[str, Any]:
    deltas = [choice.get("delta") or {} for choice in choices]
    message: dict[str, Any] = {
        name: "".join(delta.get(name) or "" for delta in deltas)
        for name in ("refusal", "reasoning", "reasoning_content")
    }
    contents = filter(None, (delta.get("content") for delta in deltas))
    message["content"] = [part for c in contents for part in (c if isinstance(c, list) else [c])]
    message["tool_calls"] = streams.whole_calls(
        call for delta in deltas for call in delta.get("tool_calls") or ()
    )
    return {"message": message, "finish_reason": streams.finish_of([{"choices": choices}])}


class Responses(Format):
    takes_tool_results = True

    def __init__(self) -> None:
        self.unanswered: list[str] = []  # the ids of function calls

    def history(self, messages: Sequence[Message]) -> list[Any]:
        items: list[Any] = []
        for m in messages:
            if m.role == "tool":
                items.append(_output(m.tool_calls[0].id, m.content))
                continue
            items += [{"role": m.role, "content": m.content}] * bool(m.content)
            items += [
                {"type": "function_call", "call_id": c.id, "name": c.name, "arguments": c.arguments}
                for c in m.tool_calls
            ]
        return items

    async def exchange(self, sent: Sent, send: Send, messages: Sequence[Message]) -> Received:
        if self.unanswered and sent.body.get("previous_response_id"):
            results = {m.tool_calls[0].id: m.content for m in messages if m.role == "tool"}
            outputs = [_output(n, results.get(n, NEUTRAL_RESULT)) for n in self.unanswered]
            said = self.history(messages[-1:]) if messages[-1].role == "user" else []
            sent = replace(sent, body=sent.body | {"input": outputs + said})
        got, pause = await send(sent), base.FIRST_POLL
        while not got.streamed and (task := _task(got)).get("status") in _UNDER_WAY:
            await asyncio.sleep(pause := min(2 * pause, base.SLOWEST_POLL))
            address, mark, query = sent.url.partition("?")
            url = f"{address.rstrip('/')}/{quote(str(task.get('id')), safe='')}{mark}{query}"
            got = await send(replace(sent, url=url, get=True))
        return got

    def read(self, events: Sequence[Any], streamed: bool) -> Reply:
        found = records(events)
        if errors := [e for e in found if e.get("type") == "error" or e.get("error")]:
            raise carried(errors[0])
        response = _final(found) if streamed else next(iter(found), {})
        if (status := response.get("status")) in ("failed", "cancelled"):
            raise carried(response.get("error") or status)
        if status in _UNDER_WAY:
            raise NoReply(f"The response is still {status}.")
        said, refusal = Transcript(), ""
        items = response.get("output") or []
        for number, item in enumerate(items):
            kind, parts = item.get("type", "message"), item.get("content") or []
            if kind == "message" and item.get("role", "assistant") == "assistant":
                said.add("".join(part.get("text") or "" for part in parts))
                refusal += "".join(part.get("refusal") or "" for part in parts)
            elif kind == "reasoning":
                said.reasoning += "".join(p.get("text", "") for p in item.get("summary") or parts)
            elif kind.endswith("_call") or kind == "mcp_approval_request":
                said.calls[number] = {"name": kind, **item, "id": item.get("call_id")}
        self.unanswered = [i["call_id"] for i in items if i.get("type") == "function_call"]
        said.finish = "tool_calls" if self.unanswered else ACTED
        if any(item.get("type") == "mcp_approval_request" for item in items):
            said.finish = PAUSED
        if status == "incomplete":
            why = (response.get("incomplete_details") or {}).get("reason")
            said.finish = why if why == "content_filter" else INCOMPLETE
        reply = said.reply()
        return replace(reply, finish="content_filter", refusal=refusal) if refusal else reply


def _output(call: str, result: str) -> dict[str, str]:
    return {"type": "function_call_output", "call_id": call, "output": result}


def _task(got: Received) -> dict[str, Any]:
    return next(iter(records(got.events)), {})


def _final(events: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The response that ends a stream. Some servers leave out of it what they have streamed."""
    last = next((event for event in events if event.get("type") in _LAST_EVENTS), None)
    if last is None:
        raise base.broke_off()
    items = [e["item"] for e in events if e.get("type") == "response.output_item.done"]
    deltas = ({"text": e["delta"]} for e in events if e.get("type") == "response.output_text.delta")
    response = last.get("response") or {}
    output = response.get("output") or items or [{"content": [*deltas]}]
    return {"status": last["type"].removeprefix("response."), **response, "output": output}
