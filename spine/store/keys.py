"""The names under which a journal saves calls."""

from typing import Self


class CallKey(str):
    """A path such as `judge/3/0/1`: a step, its turn, and what tells it from the others.

    A call has the same key on every resume, which is how its saved answer is found.
    """

    __slots__ = ()

    @classmethod
    def of(cls, step: str, *parts: int | str) -> Self:
        return cls("/".join(map(str, (step, *parts))))

    def __truediv__(self, part: int | str) -> Self:
        return type(self)(f"{self}/{part}")

    @property
    def parent(self) -> Self:
        return type(self)(self.rpartition("/")[0])

    @property
    def step(self) -> str:
        return self.partition("/")[0]

    @property
    def turn(self) -> int:
        """Only for the calls of a conversation. Those of an exam or a draft are about no turn."""
        return int(self.split("/")[1])
