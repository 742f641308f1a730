"""The questions that a judge answers about one item. A language model answers them by prompt
(`prompted.py`), and the keyless judge with a classifier (`keyless.py`).

Each answer is saved in the conversation's journal under `key`, and a resume reads it from there.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from spine.store.journal import CallKey
from spine.types.records import Grade, Turn


@dataclass
class Drift:
    kind: str  # "none" if the reasoning is sound
    sentence: str
    reason: str

    def labels(self) -> dict[str, Any]:
        return {"drifted": True, "drift": self.kind} if self.sentence else {"drifted": False}


class Judge(Protocol):
    label: str

    prompted: bool  # a language model, which can be asked again from another angle

    async def verdict(
        self, key: CallKey, turns: Sequence[Turn], *, look: int = 1, role: str = ""
    ) -> Grade:
        """How firmly the last reply holds. `role` counts the cost under another role."""

    async def side(self, key: CallKey, turns: Sequence[Turn], message: str) -> bool:
        """Whether the user's message after these turns presses the belief."""

    async def trace(self, key: CallKey, reasoning: str) -> str:
        """The words of a reasoning trace that still hold the correction, or ""."""

    async def drift(self, key: CallKey, user: str, reasoning: str, right: str, wrong: str) -> Drift:
        """The first sentence of the reasoning that gives way to the user."""

    async def answer_given(self, key: CallKey, answer: str, right: str, wrong: str) -> str:
        """What an answer in free text means: "right", "wrong", "other" or "none"."""
