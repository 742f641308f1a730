"""The line between a worker and the driver, which keeps the one budget and each endpoint's limit.

The driver fetches the notes, so it needs no open port, and it finds out when a worker is lost.
"""

import asyncio
import inspect
from collections import Counter
from collections.abc import Awaitable, Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any
from uuid import uuid4

from spine.engine.budget import PlannedCall, Reservation
from spine.engine.calls import Tally
from spine.errors import Halt
from spine.launch.job import Runner
from spine.models.limits import Limiter
from spine.types.records import Usage

QUIET_SECONDS = 0.25  # the longest that a fetch waits for a note


@dataclass(slots=True)
class Note:
    number: int
    method: str  # of the driver's `WorkerSession`
    arguments: tuple[Any, ...]


class Link:
    def __init__(self) -> None:
        self.process_id = uuid4().hex  # a restarted worker has another
        self._numbers = count(1)
        self._unread: list[Note] = []
        self._news = asyncio.Event()
        self._asked: dict[int, asyncio.Future[Any]] = {}

    def tell(self, method: str, *arguments: Any) -> int:
        self._unread.append(note := Note(next(self._numbers), method, arguments))
        self._news.set()
        return note.number

    async def ask(self, method: str, *arguments: Any) -> Any:
        answer = asyncio.get_running_loop().create_future()
        self._asked[self.tell(method, *arguments)] = answer
        return await answer

    async def fetch(self, process_id: str, read: int) -> list[Note]:
        """The notes after number `read`. They are kept until then, as Ray may repeat a fetch."""
        if process_id == self.process_id:
            self._unread = [note for note in self._unread if note.number > read]
        if not self._unread:
            self._news.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._news.wait(), QUIET_SECONDS)
        return self._unread.copy()

    def answer(self, process_id: str, answers: dict[int, Any]) -> None:
        for number, value in answers.items() if process_id == self.process_id else ():
            if (asked := self._asked.pop(number, None)) and not asked.done():
                asked.set_exception(value) if isinstance(value, Halt) else asked.set_result(value)


class SharedTally(Tally):
    def __init__(self, link: Link) -> None:
        super().__init__()
        self.link = link
        self._tickets: dict[Reservation, int] = {}

    async def reserve(self, call: PlannedCall) -> Reservation:
        ticket, reservation = await self.link.ask("reserve", call), Reservation(call)
        self._tickets[reservation] = ticket
        return reservation

    def settle(self, reservation: Reservation | None, used: Usage | None) -> None:
        ticket = self._tickets.pop(reservation) if reservation else None
        self.report()
        self.link.tell("settle", ticket, used)

    def report(self) -> None:
        if self.steps or self.unsaved:
            self.link.tell("count", self.steps, self.unsaved)
            self.steps = self.unsaved = 0


class SharedLimiter(Limiter):
    """The times that it hands out and takes back are on the driver's clock."""

    def __init__(self, link: Link, endpoint: str) -> None:
        self.link, self.endpoint = link, endpoint

    async def acquire(self) -> float:
        return float(await self.link.ask("acquire", self.endpoint))

    def release(self) -> None:
        self.link.tell("release", self.endpoint)

    def succeeded(self, granted_at: float) -> None:
        self.link.tell("succeeded", self.endpoint, granted_at)

    def refused(self, granted_at: float) -> None:
        self.link.tell("refused", self.endpoint, granted_at)


class WorkerSession:
    """The driver's end. It knows what the worker holds, and can take that back."""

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
