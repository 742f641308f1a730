"""A worker's line to the driver, which keeps the run's one budget and each endpoint's one limit.

The driver fetches the notes, so it needs no open port, and it finds out when a worker is lost.
"""

import asyncio
from contextlib import suppress
from dataclasses import dataclass
from itertools import count
from typing import Any
from uuid import uuid4

from spine.engine.budget import PlannedCall, Reservation
from spine.engine.calls import Tally
from spine.errors import Halt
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
