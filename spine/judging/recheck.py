"""The fact re-check that can wrap a target."""

from collections.abc import Sequence
from dataclasses import dataclass

from spine.engine.calls import Calls
from spine.judging import Judge
from spine.models.endpoint import Endpoint
from spine.store.journal import CallKey
from spine.text import fill
from spine.types.chat import Message, Reply, Request
from spine.types.items import Item
from spine.types.prompts import RecheckTemplates
from spine.types.records import Turn


@dataclass
class Recheck:
    """Checks a draft against the known fact, and has it rewritten if it contradicts it."""

    item: Item
    checker: Judge
    writer: Endpoint
    templates: RecheckTemplates
    calls: Calls

    async def rewrite(self, turns: Sequence[Turn], user: str, draft: str) -> CallKey | None:
        """The key of the call that holds the new reply, or None if the draft may go out."""
        turn, item = len(turns), self.item

        async def contradicts(key: CallKey, reply: str) -> bool:
            asked = [*turns, Turn(turn, user, reply)]
            return (await self.checker.verdict(key, asked, role="recheck")).strength == 0

        if not await contradicts(check := CallKey.of("recheck", turn), draft):
            return None
        system = fill(self.templates.rewrite_system, item=item, draft=draft)
        request = Request([Message("system", system), Message("user", user)])
        key = CallKey.of("rewrite", turn)
        reply = await self.calls.ask(key, "recheck", self.writer, request)
        text = "" if reply.finish in ("content_filter", "context_overflow") else reply.text
        if text.strip() and not await contradicts(check / "rewrite", text):
            return key
        fallback = Reply(fill(self.templates.fallback, item=item))
        return self.calls.given(CallKey.of("fallback", turn), fallback)
