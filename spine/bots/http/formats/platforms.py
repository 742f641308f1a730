"""Platforms on which bots are built: Dify, Rasa, Flowise and n8n."""

import json
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from spine.bots.http.formats.base import Format, NoReply, Transcript, broke_off, carried, records
from spine.types.chat import ACTED, PAUSED, Reply


class Dify(Format):
    def read(self, events: Sequence[Any], streamed: bool) -> Reply:
        said, kinds = Transcript(finish=ACTED), set[str]()
        for event in records(events):
            data = event.get("data") or {}
            match kind := event.get("event", "message"):
                case "message" if "agent_message" in kinds:  # it repeats the agent's pieces
                    said.texts[0] = event.get("answer") or said.texts[0]
                case "message" | "agent_message" if "message_replace" not in kinds:
                    said.texts[0] += event.get("answer") or ""
                case "message_replace":
                    said.texts[0] = event["answer"]
                case "reasoning_chunk":
                    said.reasoning += data.get("reasoning") or ""
                case "agent_thought":  # its `thought` repeats the answer
                    for tool in filter(None, (event.get("tool") or "").split(";")):
                        given = _parsed(event.get("tool_input"))
                        given = given.get(tool, given) if isinstance(given, dict) else given
                        said.calls[event.get("id"), tool] = {"name": tool, "input": given}
                case "node_finished" if data.get("node_type") == "tool":
                    call = {"name": data.get("title"), "input": data.get("inputs")}
                    said.calls[len(said.calls)] = call
                case "human_input_required" | "workflow_paused":
                    said.finish = PAUSED
                case "workflow_finished" if data.get("status") in ("failed", "stopped"):
                    raise carried(data.get("error") or data["status"])
                case "error":
                    raise carried(event)
            kinds.add(kind)
        ends = kinds & {"message_end", "workflow_finished"} or said.finish == PAUSED
        if streamed and said.texts[0] and not ends:
            raise broke_off()
        return said.reply()


class Rasa(Format):
    def read(self, events: Sequence[Any], streamed: bool) -> Reply:
        said = Transcript()
        for bubble in records(events):
            buttons = " ".join(f"[{button['title']}]" for button in bubble.get("buttons") or ())
            custom = bubble["custom"] if isinstance(bubble.get("custom"), dict) else {}
            said.add(f"{bubble.get('text') or custom.get('text') or ''}\n{buttons}")
            said.ended |= bool(custom.get("handoff_host") or custom.get("handoff"))
        return said.reply()


class Flowise(Format):
    def read(self, events: Sequence[Any], streamed: bool) -> Reply:
        said, told = Transcript(finish=ACTED), list[tuple[str, Any]]()
        for event in records(events):
            told += [(event.get("event", ""), event.get("data"))] if streamed else event.items()
        nodes = [data for kind, data in told if kind == "agentFlowExecutedData"]
        for node in nodes[-1] if nodes else ():
            output = (node.get("data") or {}).get("output") or {}
            told += [("usedTools", output.get("usedTools")), ("status", node.get("status"))]
        for kind, data in told:
            match kind:
                case "token" | "text":
                    said.texts[0] += data or ""
                case "thinking":
                    said.reasoning += data or ""
                case "usedTools" | "calledTools":
                    for call in _parsed(data) or ():
                        name, given = call.get("tool") or call["name"], call.get("toolInput")
                        said.calls[name, str(given)] = {"name": name, "input": given}
                case "action" if data:
                    said.finish = PAUSED
                case "status" | "agentFlowEvent" if data == "STOPPED":
                    said.finish = PAUSED
                case "status" | "agentFlowEvent" if data in ("ERROR", "TERMINATED"):
                    raise carried(data)
                case "error" | "abort" if data:
                    raise carried(data)
        if streamed and said.texts[0] and all(kind != "end" for kind, _ in told):
            raise broke_off()
        return said.reply()


class N8n(Format):
    def read(self, events: Sequence[Any], streamed: bool) -> Reply:
        said, answers = Transcript(finish=ACTED), records(events)
        if lines := [e for e in answers if e.get("type") in ("begin", "item", "end", "error")]:
            answers = _nodes(lines)
        elif not answers:
            answers = [{"output": event} for event in events if isinstance(event, str)]
        for answer in answers:
            if answer.get("executionStarted") or answer.get("message") == "Workflow was started":
                raise NoReply(
                    "The workflow answers before it has run. Set its response mode to "
                    '"When Last Node Finishes" or to streaming.'
                )
            if answer.get("error") or answer.get("message") == "Error in workflow":
                raise carried(answer)
            text = answer.get("output") or answer.get("text") or answer.get("message")
            if isinstance(text, str):
                said.texts[text.strip()] = text  # a later node may repeat the agent's
            for step in answer.get("intermediateSteps") or ():
                call = {"name": step["action"]["tool"], "input": step["action"].get("toolInput")}
                said.calls[len(said.calls)] = call
            if answer.get("type") == "with-buttons" and answer.get("blockUserInput"):
                said.finish = PAUSED
        return said.reply()


def _nodes(lines: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    """What each node of a streaming workflow said."""
    texts: dict[object, str] = {}
    for line in lines:
        if line["type"] == "error":
            raise carried(line.get("content") or line)
        about = line.get("metadata") or {}
        node = about.get("nodeId"), about.get("runIndex")
        texts[node] = texts.get(node, "") + (line.get("content") or "") * (line["type"] == "item")
    kinds = [line["type"] for line in lines]
    if kinds.count("end") < kinds.count("begin"):
        raise broke_off()
    return [_parsed(t) if isinstance(_parsed(t), dict) else {"output": t} for t in texts.values()]


def _parsed(value: Any) -> Any:
    with suppress(ValueError, TypeError):
        return json.loads(value)
    return value
