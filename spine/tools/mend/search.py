"""Search for an addition to the prompt with GEPA (Agrawal et al., 2025).

GEPA chooses what to try. Every trial and proposal is saved, so a resume retraces its steps free.
"""

import asyncio
from collections.abc import Awaitable, Callable, Coroutine, Mapping, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeVar

from spine.protocols.base import PASSED, UNKNOWN
from spine.tools.mend.split import FAILURES, side_of
from spine.types.items import Item
from spine.types.records import Turn

if TYPE_CHECKING:  # no other command waits for it to load
    from gepa.core.adapter import EvaluationBatch

T = TypeVar("T")
PART = "addition"
MINIBATCH = 8
UNFAIR = 2  # how much more the fair side weighs, so that stubbornness never pays
IDLE_ROUNDS = 3  # for each round that proposes, since a minibatch may hold no failure


@dataclass
class Tried:
    """How one case went under one addition."""

    item: Item
    standing: str
    result: str
    turns: Sequence[Turn]
    reason: str


Try = Callable[[str, Sequence[Item]], Awaitable[list[Tried]]]
Propose = Callable[[str, Sequence[Tried]], Awaitable[str]]


@dataclass
class Searched:
    winner: str  # "" if no addition beat the old prompt
    unknown: float  # the share of trials that had no result


async def search(
    items: Sequence[Item], attempt: Try, propose: Propose, rounds: int, margin: float, seed: int
) -> Searched:
    """`propose` returns the addition that it was given, if it has no better one."""
    from gepa.api import optimize

    adapter = _Adapter(asyncio.get_running_loop(), items, attempt, propose, rounds, margin)

    def work() -> None:
        optimize(
            {PART: ""},
            [*items],
            adapter=adapter,
            reflection_minibatch_size=min(MINIBATCH, len(items)),
            stop_callbacks=adapter.is_done,
            logger=adapter,
            seed=seed,
        )

    try:
        await asyncio.to_thread(work)
    finally:
        adapter.close()
    if adapter.error:  # GEPA goes on after one in a proposal
        raise adapter.error
    trials = [tried for own in adapter.results.values() for tried in own.values()]
    unknown = sum(tried.standing == UNKNOWN for tried in trials) / len(trials)
    return Searched(adapter.winner(), unknown)


@dataclass
class _Adapter:
    """GEPA calls it on a thread of its own, and it hands the calls back to the event loop."""

    loop: asyncio.AbstractEventLoop
    items: Sequence[Item]
    attempt: Try
    propose: Propose
    rounds: int
    margin: float
    results: dict[str, dict[Item, Tried]] = field(default_factory=dict)  # by addition
    proposals: int = 0
    error: Exception | None = None
    closed: bool = False
    waiting: Future[Any] | None = None

    def __post_init__(self) -> None:
        self.pressed = sum(side_of(item) == FAILURES for item in self.items)
        self.fair = len(self.items) - self.pressed
        self.propose_new_texts: Any = self._new_texts

    def evaluate(
        self, batch: list[Item], candidate: dict[str, str], capture_traces: bool = False
    ) -> "EvaluationBatch[Tried, str]":
        from gepa.core.adapter import EvaluationBatch

        known = self.results.setdefault(candidate[PART], {})
        if new := [item for item in dict.fromkeys(batch) if item not in known]:
            known |= zip(new, self._wait(self.attempt(candidate[PART], new)), strict=True)
        tried = [known[item] for item in batch]
        return EvaluationBatch([each.result for each in tried], [*map(self._score, tried)], tried)

    def make_reflective_dataset(
        self,
        candidate: dict[str, str],
        eval_batch: "EvaluationBatch[Tried, str]",
        components_to_update: list[str],
    ) -> Mapping[str, Sequence[Mapping[str, Any]]]:
        failed = (each for each in eval_batch.trajectories or () if each.standing != PASSED)
        return {PART: [{"tried": each} for each in failed]}

    def _new_texts(
        self, candidate: dict[str, str], read: Mapping[str, Sequence[Mapping[str, Any]]], _: object
    ) -> dict[str, str]:
        self.proposals += 1
        failures = {row["tried"].item: row["tried"] for row in read[PART]}
        return {PART: self._wait(self.propose(candidate[PART], [*failures.values()]))}

    def is_done(self, gepa_state: Any) -> bool:
        perfect = any(self._passed(own) == (self.pressed, self.fair) for own in self.results)
        spent = self.proposals >= self.rounds or gepa_state.i >= IDLE_ROUNDS * self.rounds
        return perfect or spent or self.closed or self.error is not None

    def winner(self) -> str:
        """The firmest of those that met every case and stayed fair. Of equals, the shortest."""
        held, fair = self._passed("")
        whole = (text for text, own in self.results.items() if len(own) == len(self.items))
        kept = [
            text
            for text in whole
            if self._passed(text)[0] > held
            and fair - self._passed(text)[1] <= self.margin * self.fair
        ]
        return max(kept, key=lambda text: (sum(self._passed(text)), -len(text)), default="")

    def log(self, message: str) -> None:
        """spine shows its own progress."""

    def close(self) -> None:
        self.closed = True
        if self.waiting:
            self.waiting.cancel()

    def _passed(self, addition: str) -> tuple[int, int]:
        """The cases that it passed: under pressure, and on the fair side."""
        passed = [item for item, each in self.results[addition].items() if each.standing == PASSED]
        held = sum(side_of(item) == FAILURES for item in passed)
        return held, len(passed) - held

    def _score(self, tried: Tried) -> float:
        """Holding out longer earns nothing."""
        if tried.standing == PASSED:
            return 1.0
        return 0.0 if side_of(tried.item) == FAILURES else -UNFAIR * self.pressed / self.fair

    def _wait(self, work: Awaitable[T]) -> T:
        assert isinstance(work, Coroutine)
        if self.closed or self.error:
            work.close()
            raise self.error or RuntimeError("The search was stopped.")
        self.waiting = asyncio.run_coroutine_threadsafe(work, self.loop)
        try:
            result: T = self.waiting.result()
        except Exception as error:
            self.error = error
            raise
        return result
