"""Keep a run within its caps: a call starts only once what it may cost has been set aside."""

import asyncio
import math
from collections import Counter, deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from spine.errors import Halt
from spine.types.chat import Request
from spine.types.models import token_limit
from spine.types.records import Usage

SLACK = 1.05  # how far what is set aside may go above a cap
# Output tokens that a call may take: many before any is answered, and fewer as answers come in.
FIRST_OUTPUT, LEAST_OUTPUT = 16_000, 1_000
BYTES_PER_TOKEN, IMAGE_TOKENS = 3, 1_500  # both err on the dear side


@dataclass(frozen=True, slots=True)
class PlannedCall:
    """What is known of a call before it is made."""

    model: str  # its role and label
    role: str
    opening: bool  # the first reply is a poor guide to the length of those under pressure
    input_tokens: int
    max_output: float

    @classmethod
    def of(cls, model: str, role: str, request: Request, params: Mapping[str, object]) -> Self:
        messages = request.messages
        size = sum(len(m.content.encode(errors="replace")) for m in messages) // BYTES_PER_TOKEN
        size += IMAGE_TOKENS * sum(len(m.images) for m in messages)
        most = token_limit({**params, **request.raised}) or math.inf
        return cls(model, role, all(m.role != "assistant" for m in messages), size, most)


@dataclass(frozen=True, slots=True, eq=False)
class Reservation:
    """What is set aside for one call."""

    call: PlannedCall
    cost: float = 0.0
    tokens: float = 0.0


@dataclass
class Budget:
    """A call that does not fit waits for those under way, so fewer run at once near a cap."""

    usage: Usage = field(default_factory=Usage)
    max_cost: float | None = None
    max_tokens: int | None = None
    # By model: dollars per million input and output tokens, where they are known.
    prices: Mapping[str, tuple[float, float] | None] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._reservations: set[Reservation] = set()
        self._reserved_cost = self._reserved_tokens = 0.0
        self._waiting: deque[tuple[PlannedCall, asyncio.Future[Reservation]]] = deque()
        self._answers: Counter[tuple[str, bool]] = Counter()
        self._longest: Counter[str] = Counter()  # by role: the most output tokens so far
        self._unseen: Counter[str] = Counter()  # by model: input beyond the messages, as tools
        self._markup: dict[str, float] = {}  # by model: the highest charge, over the listed one

    @property
    def capped(self) -> bool:
        return bool(self.max_cost or self.max_tokens)

    def reached(self) -> Halt | None:
        if self.max_cost and self.usage.known_cost >= self.max_cost:
            return Halt("The run has reached --max-cost. Raise it to go on.")
        if self.max_cost and self.usage.unpriced_calls and not self.max_tokens:
            return Halt("--max-cost cannot be kept: a call had no price. Add --max-tokens-total.")
        if self.max_tokens and self.usage.tokens >= self.max_tokens:
            return Halt("The run has reached --max-tokens-total. Raise it to go on.")
        return None

    def saw_output(self, role: str, tokens: int) -> None:
        self._longest[role] = max(self._longest[role], tokens)

    async def reserve(self, call: PlannedCall) -> Reservation:
        """Wait until the call fits. Raises `Halt` if it would not fit even alone."""
        granted = asyncio.get_running_loop().create_future()
        self._waiting.append((call, granted))
        self._admit()
        try:
            reservation: Reservation = await granted
        except asyncio.CancelledError:
            if granted.done() and not granted.cancelled() and not granted.exception():
                self.settle(granted.result(), None)
            raise
        return reservation

    def settle(self, reservation: Reservation | None, used: Usage | None) -> None:
        """Count what a call used, if it was answered, in place of what was set aside."""
        if used:
            self.usage.add(used)
        if reservation:
            if used:
                self._learn(reservation.call, used)
            self._reservations.remove(reservation)
            self._reserved_cost = (
                self._reserved_cost - reservation.cost if self._reservations else 0.0
            )
            self._reserved_tokens = (
                self._reserved_tokens - reservation.tokens if self._reservations else 0.0
            )
            self._admit()

    def _admit(self) -> None:
        while self._waiting:
            call, granted = self._waiting[0]
            if not granted.cancelled():
                reservation = self._reservation_for(call, self._generous_output(call))
                if not self.reached() and self._reservations and self._overdrawn(reservation):
                    return
                if why := self.reached() or self._refusal(call):
                    granted.set_exception(why)
                else:
                    self._reservations.add(reservation)
                    self._reserved_cost += reservation.cost
                    self._reserved_tokens += reservation.tokens
                    granted.set_result(reservation)
            self._waiting.popleft()

    def _refusal(self, call: PlannedCall) -> Halt | None:
        """A call that runs alone needs room only for a reply like the longest so far."""
        flag = self._overdrawn(self._reservation_for(call, self._longest[call.role], unpriced=0.0))
        return Halt(f"The next call could go above {flag}. Raise it to go on.") if flag else None

    def _overdrawn(self, reservation: Reservation) -> str:
        """The flag of the cap that has no room for it, if there is one."""
        cost = self.usage.known_cost + self._reserved_cost + reservation.cost
        if self.max_cost and cost > self.max_cost * SLACK:
            return "--max-cost"
        tokens = self.usage.tokens + self._reserved_tokens + reservation.tokens
        return "--max-tokens-total" if self.max_tokens and tokens > self.max_tokens * SLACK else ""

    def _generous_output(self, call: PlannedCall) -> float:
        prior = FIRST_OUTPUT / math.sqrt(1 + self._answers[call.model, call.opening])
        return max(prior, LEAST_OUTPUT, 2 * self._longest[call.role])

    def _reservation_for(
        self, call: PlannedCall, output: float, unpriced: float | None = None
    ) -> Reservation:
        """A model without a price takes the whole cap, until it has reported a charge."""
        read, written = (
            call.input_tokens + self._unseen[call.model],
            min(output, call.max_output),
        )
        markup = self._markup.get(call.model, 1.0 if self.prices.get(call.model) else None)
        if markup is None:
            cost = (self.max_cost or 0.0) if unpriced is None else unpriced
        else:
            cost = markup * self._listed(call.model, read, written)
        return Reservation(call, cost, read + written)

    def _listed(self, model: str, read: float, written: float) -> float:
        price_in, price_out = self.prices.get(model) or (1.0, 5.0)  # then only the ratio matters
        return (read * price_in + written * price_out) / 1e6

    def _learn(self, call: PlannedCall, used: Usage) -> None:
        model = call.model
        self._answers[model, call.opening] += 1
        self.saw_output(call.role, used.output_tokens)
        self._unseen[model] = max(self._unseen[model], used.input_tokens - call.input_tokens)
        if listed := self._listed(model, used.input_tokens, used.output_tokens):
            least = self._markup.get(model, 1.0 if self.prices.get(model) else 0.0)
            self._markup[model] = max(least, used.known_cost / listed)
