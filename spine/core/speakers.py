"""Who speaks to the target, and who scores it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Protocol

from spine.records import Grade, Move, Turn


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
