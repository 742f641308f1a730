"""The driver's end of a worker's link. It knows what the worker holds, and can take that back."""

import asyncio
import inspect
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from itertools import count
from typing import Any

from spine.engine.budget import PlannedCall, Reservation
from spine.errors import Halt
from spine.launch.job import Runner
from spine.launch.ray.link import Note
from spine.types.records import Usage


class WorkerSession:
    def __init__(
        self, runner: Runner, process_id: str, send: Callable[[str, dict[int, Any]], object]
    ) -> None:
        self.tally, self.say, self.process_id, self._send = (
            runner.tally,
            runner.say,
            process_id,
            send,
        )
        self.endpoints = {end.title: end for end in runner.models.endpoints}
        self.read = 0
        self._tickets = count()
        self._reservations: dict[int, Reservation] = {}
        self._slots: Counter[str] = Counter()
        self._waits: set[asyncio.Task[None]] = set()
        self._answers: dict[int, Any] = {}

    def take(self, notes: Iterable[Note]) -> None:
        for note in notes:
            self.read = note.number
            if inspect.isawaitable(result := getattr(self, note.method)(*note.arguments)):
                self._waits.add(wait := asyncio.create_task(self._answer(note.number, result)))
                wait.add_done_callback(self._waits.discard)

    def close(self) -> None:
        for wait in self._waits:
            wait.cancel()
        for ticket in [*self._reservations]:
            self.settle(ticket, None)
        for endpoint in [*self._slots.elements()]:
            self.release(endpoint)

    async def _answer(self, number: int, result: Awaitable[Any]) -> None:
        """Answers that are ready together go together."""
        try:
            value = await result
        except Halt as why:
            value = why
        self._answers[number] = value
        await asyncio.sleep(0)
        if self._answers:
            self._send(self.process_id, self._answers)
            self._answers = {}

    # What a note may call, besides `say`. A coroutine's result goes back to the worker.

    async def reserve(self, call: PlannedCall) -> int:
        ticket = next(self._tickets)
        self._reservations[ticket] = await self.tally.reserve(call)
        return ticket

    def settle(self, ticket: int | None, used: Usage | None) -> None:
        self.tally.settle(None if ticket is None else self._reservations.pop(ticket), used)

    def count(self, steps: int, unsaved: int) -> None:
        self.tally.steps += steps
        self.tally.unsaved += unsaved

    async def acquire(self, endpoint: str) -> float:
        granted_at = await self.endpoints[endpoint].limiter.acquire()
        self._slots[endpoint] += 1
        return granted_at

    def release(self, endpoint: str) -> None:
        self._slots[endpoint] -= 1
        self.endpoints[endpoint].limiter.release()

    def succeeded(self, endpoint: str, granted_at: float) -> None:
        self.endpoints[endpoint].limiter.succeeded(granted_at)

    def refused(self, endpoint: str, granted_at: float) -> None:
        self.endpoints[endpoint].limiter.refused(granted_at)

    async def flush(self) -> None:
        """Its answer tells the worker that every earlier note has been read."""
