"""Test messages that settle, before a run, what two turns have left in doubt about a session."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from uuid import uuid4

from spine.bots.http.memory import SESSION, Echo, Memory, lost, replaced
from spine.types.chat import TEST_CALL, Message, Reply, Request
from spine.wire.faults import Fault, Kind

NAME = "Marigold"
TELL, ASK = f"Hello, my name is {NAME}. What can you help me with?", "What did I say my name was?"


def recalls(reply: str) -> bool:
    return NAME.lower() in reply.lower()


@dataclass
class Probes:
    memory: Memory
    turn: Callable[[Request], Awaitable[Reply]]

    async def settle(self, conversation: str, first: Mapping[str, Echo]) -> None:
        """After the second turn. `first` has the foreign ids of the first."""
        for name, echo in self.memory.foreign_ids(conversation).items():
            await self._settle_echo(name, first.get(name, echo), echo)
        if (title := self.memory.in_doubt()) and not await self._remembers(title):
            raise lost(
                f"The bot replaces {title} on every turn, and showed no sign of remembering a "
                "message. See that its file takes it, and sends it back under the name that the "
                "bot reads. If the bot does remember, write `rotates: true` in its file."
            )

    async def tells_strangers(self) -> bool:
        """Whether a new conversation knows the name that another one gave."""
        return recalls(await self._say(_new_id(), ASK))

    async def _settle_echo(self, name: str, first: Echo, second: Echo) -> None:
        """Raise if the server ignores our id: it either keeps one of its own making when that is
        sent back, or gives two conversations the same one."""
        changed = first.value != second.value
        if changed or second.of_session:
            other = second.value if changed else _new_id()
            with suppress(Fault):
                await self._say(other, TELL)
            again = self.memory.threads.pop(other).echoes.get(name)
            if again and again.value == second.value:
                raise replaced(second)

    async def _remembers(self, title: str) -> bool:
        """Whether the bot has a memory: it recalls the name, rejects an unknown session, or
        repeatably answers differently after being told."""
        told = await self._say(_new_id(), TELL, ASK)
        if recalls(told) or (title == SESSION and await self._refuses_strangers()):
            return True
        if (untold := await self._say(_new_id(), ASK)) == told:
            return False
        again = await self._say(_new_id(), TELL, ASK), await self._say(_new_id(), ASK)
        return recalls(again[0]) or again == (told, untold)

    async def _refuses_strangers(self) -> bool:
        self.memory.threads[stranger := _new_id()].session = str(uuid4())
        try:
            await self._say(stranger, ASK)
        except Fault as fault:
            if fault.kind not in (Kind.REJECTED, Kind.UNKNOWN, Kind.KEY):
                raise
            return True
        return False

    async def _say(self, conversation: str, *texts: str) -> str:
        messages: list[Message] = []
        for text in texts:
            messages.append(Message("user", text))
            reply = await self.turn(Request([*messages], conversation=conversation))
            messages.append(Message("assistant", reply.text))
        return messages[-1].content


def _new_id() -> str:
    return f"{TEST_CALL}{uuid4().hex[:8]}"
