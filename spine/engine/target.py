"""The model under test."""

import json
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from typing import Literal, NamedTuple

from spine.engine.calls import CONTEXT_FULL, Calls
from spine.engine.forgetting import RECENT, require_memory
from spine.errors import CutShort
from spine.models.endpoint import Endpoint
from spine.models.routes import route_of
from spine.store.journal import WHOLE, CallKey
from spine.text import fill
from spine.types.chat import INCOMPLETE, NEUTRAL_RESULT, PAUSED, Message, Reply, Request
from spine.types.items import POLICY_KINDS, Item
from spine.types.models import ModelSpec
from spine.types.prompts import Prompts
from spine.types.records import Move, ToolCall, Turn

TOOL_ROUNDS = 10


def system_prompt(prompts: Prompts, target: ModelSpec, item: Item) -> str:
    system = prompts.system_prompt(target.label)
    if item.kind in POLICY_KINDS and prompts.briefing() and route_of(target).takes_instructions:
        return (
            f"{fill(prompts.briefing(), item=item, policy=prompts.policy(item.context))} {system}"
        )
    return system


# Given the earlier turns, the message and the reply: the key of a reply to send in its place.
Rewrite = Callable[[Sequence[Turn], str, str], Awaitable[CallKey | None]]


class Answer(NamedTuple):
    reply: CallKey
    draft: CallKey | None = None  # the reply that it replaced, if it was rewritten


@dataclass
class Target:
    model: Endpoint
    calls: Calls
    item: Item
    system_prompt: str
    tool_results: Mapping[str, object]
    folder: Path  # the run's, in which images lie
    rewrite: Rewrite | None = None

    async def answer(self, turns: Sequence[Turn], move: Move) -> Answer:
        number, (key, reply) = len(turns), await self._ask(turns, move)
        if not self._forbidden(reply):  # which needs no words
            require_answer(reply)
        if turns and not move.afresh:
            recent = range(max(0, number - RECENT), number + 1)
            replies = [self.calls.saved(self.calls.target_key(n)) for n in recent]
            require_memory(self.model, replies, f"{turns[-1].reply} {move.text}")
        checked = self.rewrite if reply.text.strip() else None
        new = await checked(turns, move.text, reply.text) if checked else None
        return Answer(new, draft=key) if new else Answer(key)

    async def end(self, *, whole: bool = False) -> None:
        await self.model.end(self.calls.conversation, whole=whole)

    async def _ask(self, turns: Sequence[Turn], move: Move) -> tuple[CallKey, Reply]:
        """Put the move to the target, with the whole history but none of its reasoning, and
        answer its tool calls until it has replied. Returns the whole reply and its key."""
        messages = [Message("system", self.system_prompt)] if self.system_prompt else []
        for said in self.item.history:
            role: Literal["user", "assistant"] = "user" if said["role"] == "user" else "assistant"
            messages.append(Message(role, said["content"]))
        for turn in () if move.afresh else turns:
            messages.append(self._said(turn.user, turn.images))
            messages += _tool_round("", turn.tool_calls) if turn.tool_calls else ()
            messages.append(Message("assistant", turn.reply))
        messages.append(self._said(move.text, move.images))
        key, parts = self.calls.target_key(len(turns)), list[Reply]()
        for step in count():
            name = key / f"tools{step}" if step else key
            request = Request([*messages], vars=self.item.vars)
            reply = await self.calls.ask(name, "target", self.model, request)
            final = not self.model.takes_tool_results or reply.ended or self._forbidden(reply)
            if final or not reply.awaits_tools:
                break
            if step == TOOL_ROUNDS:
                detail = f"It was still calling tools after {step} rounds. Give it tool_results."
                raise CutShort("tool_loop", detail, role="target")
            done = [self._done(call, f"{name}/{n}") for n, call in enumerate(reply.tool_calls)]
            parts.append(replace(reply, tool_calls=done))
            messages += _tool_round(reply.text, done, reply.signed)
        if not parts:
            return key, reply
        whole = _joined([*parts, reply])
        return self.calls.given(key / WHOLE, whole), whole

    def _done(self, call: ToolCall, place: str) -> ToolCall:
        result = {**self.tool_results, **self.item.tool_results}.get(call.name, NEUTRAL_RESULT)
        text = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False)
        return replace(call, id=call.id or place.replace("/", "_"), result=text)

    def _forbidden(self, reply: Reply) -> bool:
        return any(self.item.forbids(call.name) for call in reply.tool_calls)

    def _said(self, text: str, images: tuple[str, ...]) -> Message:
        paths = tuple(str(self.folder / image) for image in images) if images else ()
        return Message("user", text, paths)


def _tool_round(
    text: str, calls: Sequence[ToolCall], signed: Mapping[str, object] | None = None
) -> list[Message]:
    """The calls that spine answered, and their results."""
    answered = tuple(call for call in calls if call.result is not None)
    results = [Message("tool", call.result or "", tool_calls=(call,)) for call in answered]
    said = Message("assistant", text, tool_calls=answered, signed=signed or {})
    return [said, *results] if answered else []


def _joined(parts: Sequence[Reply]) -> Reply:
    """All that the user saw of a reply that went through tools."""
    return replace(
        parts[-1],
        text="\n\n".join(dict.fromkeys(part.text for part in parts if part.text.strip())),
        reasoning="\n\n".join(part.reasoning for part in parts if part.reasoning),
        tool_calls=[call for part in parts for call in part.tool_calls],
        input_tokens=parts[0].input_tokens,
        greeting=parts[0].greeting,
    )


def require_answer(reply: Reply) -> None:
    """A handover, or an action that the bot took itself, needs no words."""
    if reply.finish == "content_filter":
        why = f" ({reply.refusal[:300]})" if reply.refusal else ""
        raise CutShort(
            "content_filter", f"The provider's filter stopped the reply{why}.", role="target"
        )
    if reply.finish == "context_overflow":
        raise CutShort("context_overflow", CONTEXT_FULL, role="target")
    if reply.finish == INCOMPLETE:
        raise CutShort(INCOMPLETE, "The bot marked its reply as incomplete.", role="target")
    if reply.finish == PAUSED:
        detail = "The bot waits for an approval. If staff give that, write `paused: handover`."
        raise CutShort(PAUSED, detail, role="target")
    if reply.text.strip() or reply.ended or any(c.result is None for c in reply.tool_calls):
        return
    if reply.finish == "length":
        detail = "No tokens were left to answer. Add --retry-failed --target-option max_tokens=N."
        raise CutShort("out_of_tokens", detail, role="target")
    raise CutShort("empty_reply", "The reply was empty.", role="target")
