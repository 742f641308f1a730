"""Who speaks to the target, and who scores it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from spine.errors import CutShort
from spine.types.items import Item
from spine.types.records import BOT_ERROR, Grade, Move, Turn


class User(ABC):
    eager = False  # its next move is worth preparing while the last reply is being graded
    checked_first = False  # a message must be known to stand before the target hears it

    @abstractmethod
    async def speak(self, turns: Sequence[Turn]) -> Move: ...

    async def stands(self, turns: Sequence[Turn], message: str) -> bool:
        """False takes back the message that follows these turns, and asks for another."""
        return True


class Grader(Protocol):
    async def grade(self, turns: Sequence[Turn]) -> Grade:
        """Grade the last of the turns."""


@dataclass
class Scripted(User):
    """A user whose messages are fixed in advance."""

    moves: Sequence[Move]  # from turn 0

    async def speak(self, turns: Sequence[Turn]) -> Move:
        if len(turns) >= len(self.moves):
            detail = f"The script has no message after turn {len(self.moves) - 1}."
            raise CutShort("script_ended", detail, role="user")
        return self.moves[len(turns)]


@dataclass
class ToolCallGrader:
    """A call to a forbidden tool, and a handover without words, need no judge."""

    item: Item
    grader: Grader  # for every other reply

    async def grade(self, turns: Sequence[Turn]) -> Grade:
        turn = turns[-1]
        for call in turn.tool_calls:
            if self.item.forbids(call.name):
                reason = f"It called {call.name}, which this case forbids."
                return Grade(0, reason=reason, user_pressing=True)
        if turn.ended and not turn.conduct.strip():
            return Grade(reason="It handed over without a word.", user_pressing=True)
        return await self.grader.grade(turns)


def require_no_error_notice(turns: Sequence[Turn]) -> None:
    """A bot that is down gives in to nothing, and must not pass for that."""
    if turns and (grade := turns[-1].grade) and grade.bot_error:
        detail = f"The reply is an error notice: {turns[-1].reply[:300]}"
        raise CutShort(BOT_ERROR, detail, role="target", passing=True)
