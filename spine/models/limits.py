"""When a call may start and how long it may take: at once, by the minute, and in a queue."""

import asyncio
import math
import time
from asyncio import Lock, sleep
from collections import deque
from collections.abc import Awaitable, Callable
from time import monotonic

from spine.types.chat import Reply
from spine.wire.faults import Fault, Kind


class Limiter:
    """How many calls one endpoint gets at once: halved on a 429, and raised by successes."""

    def __init__(self) -> None:
        self.limit = math.inf
        self.busy = 0
        self._lowered_at = -math.inf
        self._waiting: deque[asyncio.Future[None]] = deque()

    async def acquire(self) -> float:
        """Wait for a slot. Returns the time at which it was granted."""
        if self._waiting or self.busy + 1 > self.limit:
            slot = asyncio.get_running_loop().create_future()
            self._waiting.append(slot)
            try:
                await slot
            except asyncio.CancelledError:
                if not slot.cancelled():
                    self.release()
                raise
        else:
            self.busy += 1
        return time.monotonic()

    def release(self) -> None:
        self.busy -= 1
        while self._waiting and self.busy + 1 <= self.limit:
            if not (slot := self._waiting.popleft()).cancelled():
                self.busy += 1
                slot.set_result(None)

    def succeeded(self, granted_at: float) -> None:
        """A call made before the last cut says nothing about the load since."""
        if granted_at > self._lowered_at:
            self.limit += 1 / math.sqrt(self.limit)

    def refused(self, granted_at: float) -> None:
        """A burst of refusals counts once: only a call made since the last cut cuts again."""
        if granted_at > self._lowered_at:
            self.limit = max(1.0, min(self.limit, self.busy) / 2)
            self._lowered_at = time.monotonic()


class Pace:
    """Spaces calls evenly, so that a model gets no more requests or tokens a minute than allowed.

    A leaky bucket (aiolimiter) let 1.9 times the limit through in its first period. A smaller one
    refuses a long request, and neither can be told afterwards what a call really used.
    """

    def __init__(self, requests_per_minute: float | None, tokens_per_minute: float | None) -> None:
        self._per_request = 60 / requests_per_minute if requests_per_minute else 0.0
        self._per_token = 60 / tokens_per_minute if tokens_per_minute else 0.0
        self._requests_free = self._tokens_free = monotonic()  # when the next call may start
        self._turn = Lock()

    async def wait(self, tokens: int) -> None:
        """Wait for the turn of a call that is likely to use this many tokens."""
        async with self._turn:
            while (left := max(self._requests_free, self._tokens_free) - monotonic()) > 0:
                await sleep(min(left, 1.0))  # a correction may bring its turn forward
            now = monotonic()
            self._requests_free = now + self._per_request
            self._tokens_free = now + tokens * self._per_token

    def correct(self, tokens: int) -> None:
        """A call used this many more than was thought, or fewer."""
        start = max(self._tokens_free, monotonic()) if tokens > 0 else self._tokens_free
        self._tokens_free = start + tokens * self._per_token


class Queue:
    """The calls under way at one server, which may be answering them one at a time."""

    def __init__(self) -> None:
        self._sent = self._under_way = 0
        self._answers: deque[tuple[int, float]] = deque(maxlen=64)  # a call's number, and when

    async def wait(
        self, call: Awaitable[Reply], timeout: float, crowded: Callable[[], None]
    ) -> Reply:
        """The time-out runs from the last answer to a call that was ahead of this one. `crowded`
        is told when the wait, with the time in the queue, grows longer than that."""
        loop, alone = asyncio.get_running_loop(), not self._under_way
        self._sent = number = self._sent + 1
        timer: asyncio.TimerHandle

        def overdue() -> None:
            nonlocal timer
            crowded()
            ahead = [when + timeout for other, when in self._answers if other < number]
            if ahead and ahead[-1] > loop.time():
                timer = loop.call_at(ahead[-1], overdue)
            else:
                deadline.reschedule(0)

        timer = loop.call_later(timeout, overdue)
        self._under_way += 1
        try:
            async with asyncio.timeout(None) as deadline:
                reply = await call
        except TimeoutError:
            raise Fault(Kind.TIMEOUT, f"No answer in {timeout:g} s.") from None
        except Fault as fault:
            if fault.kind is Kind.SHARED_CONTEXT:
                fault.kind = Kind.CONTEXT if alone and number == self._sent else Kind.BUSY
            raise
        finally:
            timer.cancel()
            self._under_way -= 1
        self._answers.append((number, loop.time()))
        return reply
