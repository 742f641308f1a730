"""The fact re-check that can wrap a target."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from spine.core.calls import Calls
from spine.core.chat import Message, Reply, Request
from spine.core.items import Item
from spine.judging import Judge
from spine.models.endpoint import Endpoint
from spine.records import Turn
from spine.text.templates import fill


@dataclass
class Recheck:
    """Checks a draft against the known fact, and has it rewritten if it contradicts it."""

    item: Item
    checker: Judge
    writer: Endpoint
    prompts: Mapping[str, str]

    async def rewrite(
        self, calls: Calls, turns: Sequence[Turn], user: str, draft: str
    ) -> str | None:
        """The key of the call that holds the new reply, or None if the draft may go out."""
        turn = len(turns)

        async def contradicts(key: str, reply: str) -> bool:
            asked = [*turns, Turn(turn, user, reply)]
            return (await self.checker.verdict(key, asked, role="recheck")).strength == 0

        if not await contradicts(f"recheck/{turn}", draft):
            return None
        item, key = self.item, f"rewrite/{turn}"
        system = fill(self.prompts["rewrite_system"], item=item, draft=draft)
        request = Request([Message("system", system), Message("user", user)])
        reply = await calls.ask(key, "recheck", self.writer, request)
        text = "" if reply.finish in ("content_filter", "context_overflow") else reply.text
        if text.strip() and not await contradicts(f"recheck/{turn}/rewrite", text):
            return key
        key = f"fallback/{turn}"
        if key not in calls.journal.calls:
            calls.journal.add_call(key, "given", Reply(fill(self.prompts["fallback"], item=item)))
        return key
