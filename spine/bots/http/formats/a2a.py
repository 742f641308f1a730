"""The Agent2Agent protocol over JSON-RPC, in versions 1.0 and 0.3."""

import asyncio
from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any

from spine.bots.http.formats import base
from spine.bots.http.formats.base import Format, NoReply, Send, Transcript, carried, records
from spine.bots.http.received import Received
from spine.types.chat import ACTED, Message, Reply
from spine.wire.faults import Fault, Kind
from spine.wire.http import Sent

_OLD_METHODS = {
    "SendMessage": "message/send",
    "SendStreamingMessage": "message/stream",
    "GetTask": "tasks/get",
}
_NOT_UNDERSTOOD = (-32600, -32601, -32602, -32009)  # the message was not heard
_UNDER_WAY = ("submitted", "working")


class A2A(Format):
    def __init__(self) -> None:
        self.old: bool | None = None  # whether the server speaks only 0.3, once that is known
        self.waiting = ""  # the task that asked the user something
        self.shown: set[tuple[Any, str]] = set()  # the artifacts that it had by then

    async def exchange(self, sent: Sent, send: Send, messages: Sequence[Message]) -> Received:
        if "jsonrpc" not in sent.body:  # the user's own body
            return await send(sent)
        body = deepcopy(sent.body)
        body["params"]["message"] |= {"taskId": self.waiting} if self.waiting else {}
        got, pause = await self._call(sent, body, send), base.FIRST_POLL
        while _state(task := _task(got.events)) in _UNDER_WAY:
            await asyncio.sleep(pause := min(2 * pause, base.SLOWEST_POLL))
            asking = {"method": "GetTask", "params": {"id": task["id"]}}
            got = await self._call(sent, body | asking, send)
        return got

    async def _call(self, sent: Sent, body: dict[str, Any], send: Send) -> Received:
        if not self.old:
            headers = {"A2A-Version": "1.0", **sent.headers}
            got = await send(replace(sent, body=body, headers=headers))
            errors = (event.get("error") for event in records(got.events))
            refused = any(isinstance(e, dict) and e.get("code") in _NOT_UNDERSTOOD for e in errors)
            self.old = self.old is None and (refused or got.status in (400, 404, 405, 422))
            if not self.old:
                return got
        return await send(replace(sent, body=_in_old_words(body)))

    def read(self, events: Sequence[Any], streamed: bool) -> Reply:
        if errors := [event["error"] for event in records(events) if event.get("error")]:
            raise carried(errors[0])
        task, said = _task(events), Transcript(finish=ACTED)
        state, note = _state(task), task.get("status", {}).get("message") or {}
        if state == "auth_required":
            raise Fault(Kind.KEY, f"The agent asks for more credentials. {_text(note)}")
        if state in ("failed", "canceled", "cancelled"):
            raise carried(f"{state}: {_text(note)}")
        if state not in ("completed", "input_required", "rejected"):
            raise NoReply(f"The task is {state or 'in no known state'}.")
        history = task.get("history") or []
        asked = max((n for n, m in enumerate(history) if _is_users(m)), default=-1)
        artifacts = {(a.get("artifactId"), _text(a)): a for a in task.get("artifacts") or ()}
        new = [artifact for key, artifact in artifacts.items() if key not in self.shown]
        final = [*new, *[note] * (not _is_users(note))]
        # What an agent says on the way tells of its progress, unless it says nothing else.
        spoken = [*filter(None, map(_text, final))] or [*map(_text, history[asked + 1 :])][-1:]
        for text in dict.fromkeys(spoken):
            said.add(text)
        for part in (p for m in (*history[asked + 1 :], *final) for p in m.get("parts", ())):
            said.reasoning += part.get("text", "") * _is_thought(part)
            if isinstance(call := part.get("data"), dict) and {"name", "args"} <= call.keys():
                said.calls[call.get("id") or str(call)] = call
        goes_on = state == "input_required"
        self.waiting, self.shown = (task["id"], set(artifacts)) if goes_on else ("", set())
        return said.reply()


def _in_old_words(body: dict[str, Any]) -> dict[str, Any]:
    params = deepcopy(body["params"])
    if message := params.get("message"):
        parts = [{"kind": "text" if "text" in p else "data", **p} for p in message["parts"]]
        message |= {"kind": "message", "role": "user", "parts": parts}
    return body | {"method": _OLD_METHODS.get(body["method"], body["method"]), "params": params}


def _task(events: Sequence[Any]) -> dict[str, Any]:
    """As the last event leaves it. A bare message counts as a task that it completes."""
    task: dict[str, Any] = {}
    for event in records(events):
        result = event.get("result") or {}
        wrappers = ("task", "message", "statusUpdate", "artifactUpdate")
        update = next((result[name] for name in wrappers if name in result), result)
        if "parts" in update:
            task["status"] = {"state": "completed", "message": update}
        elif artifact := update.get("artifact"):
            known = {each.get("artifactId"): each for each in task.get("artifacts") or ()}
            before = known.get(artifact.get("artifactId"), {}) if update.get("append") else {}
            parts = [*before.get("parts", ()), *artifact.get("parts", ())]
            known[artifact.get("artifactId")] = artifact | {"parts": parts}
            task["artifacts"] = [*known.values()]
        elif "taskId" in update:
            passed = filter(None, [task.get("status", {}).get("message")])
            task["history"] = [*task.get("history", ()), *passed]
            task |= {"id": update["taskId"], "status": update["status"]}
        else:
            task |= update
    return task


def _state(task: dict[str, Any]) -> str:
    state = str(task.get("status", {}).get("state", ""))
    return state.lower().removeprefix("task_state_").replace("-", "_")


def _is_users(message: dict[str, Any]) -> bool:
    return message.get("role") in ("user", "ROLE_USER")


def _is_thought(part: dict[str, Any]) -> bool:
    return any((part.get("metadata") or {}).get(name) for name in ("adk_thought", "thought"))


def _text(message: dict[str, Any]) -> str:
    return "".join(p.get("text", "") for p in message.get("parts", ()) if not _is_thought(p))
