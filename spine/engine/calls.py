"""Replay a recorded call, or make it and record it."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any, TypeVar

from spine.engine.budget import Budget, PlannedCall
from spine.errors import CutShort, Halt, SpineError, Unsaved, Unusable
from spine.models.endpoint import Endpoint
from spine.store.journal import GIVEN, CallKey, Journal
from spine.text import count, seed_of
from spine.types.chat import Reply, Request

T = TypeVar("T")
ATTEMPTS = 5
CONTEXT_FULL = "The context filled up in the middle of the reply."


@dataclass
class Tally(Budget):
    """A run's running totals, and the reason to stop if there is one."""

    total: int = 0
    outcomes: Counter[str] = field(default_factory=Counter)
    steps: int = 0  # replies received or found unnecessary since this start, for the time left
    steps_due: int = 0
    halt: SpineError | None = None
    unsaved: int = 0  # calls that were answered, and could not be written

    def add_saved(self, journal: Journal) -> None:
        for usage in journal.usage.values():
            self.usage.add(usage)
        for key, reply in journal.calls.items() if self.capped else ():
            self.saw_output(journal.roles[key], reply.output_tokens)

    def check(self) -> None:
        """Raise if no new call may start. Calls under way finish and are saved."""
        if why := self.halt or self.reached():
            raise Halt(str(why))

    def stopped(self, why: SpineError) -> SpineError:
        """The reason with the final sum, which is known once no call is under way."""
        used, lines = self.usage, [str(why)]
        if not isinstance(why, Halt) or not used.calls:
            return why
        calls = f"{used.tokens:,} tokens in {count(used.calls, 'call')}"
        if used.known_cost:
            rest = f", {used.unpriced_calls:,} of them without a price" * bool(used.unpriced_calls)
            lines.append(f"Spent ${used.known_cost:,.4f} in all, on {calls}{rest}.")
        else:
            lines.append(f"Used {calls}.")
        if self.unsaved:
            lines.append(
                f"Of those calls, {self.unsaved:,} could not be saved and will be repeated."
            )
        return (Unsaved if self.unsaved else Halt)("\n".join(lines))


@dataclass
class Calls:
    """The calls of one conversation. One that is saved is never made again."""

    journal: Journal
    tally: Tally
    conversation: str
    seed: int
    under: CallKey | None = None  # they are saved below this key, apart from the conversation's own

    def saved(self, key: CallKey) -> Reply | None:
        return self.journal.calls.get(self._saved_as(key))

    def _saved_as(self, key: CallKey) -> CallKey:
        return self.under / key if self.under else key

    def target_key(self, turn: int) -> CallKey:
        return self.journal.target_key(turn)

    def given(self, key: CallKey, reply: Reply) -> CallKey:
        """Save a reply that spine put together, and that no model was paid for."""
        if not self.saved(key):
            self.journal.add_call(self._saved_as(key), GIVEN, reply)
        return key

    async def ask(self, key: CallKey, role: str, model: Endpoint, request: Request) -> Reply:
        seed = seed_of(self.seed, key) + self.journal.retried
        raised = self.journal.raised.get(model.title, {})
        request = replace(request, conversation=self.conversation, seed=seed, raised=raised)
        mode = "schema" if request.schema else "text"
        planned = None
        if self.tally.capped and not self.saved(key):
            planned = PlannedCall.of(model.title, role, request, model.spec.params)
        return await self.once(key, role, partial(model.complete, request), mode, planned)

    async def once(
        self,
        key: CallKey,
        role: str,
        call: Callable[[], Awaitable[Reply]],
        mode: str = "text",
        planned: PlannedCall | None = None,
    ) -> Reply:
        if saved := self.saved(key):
            return saved
        self.tally.check()
        reservation, used = await self.tally.reserve(planned) if planned else None, None
        try:
            if self.tally.halt:  # it came while this call waited
                raise Halt(str(self.tally.halt))
            reply = await call()
            used = reply.usage
            self.journal.add_call(self._saved_as(key), role, reply, mode)
        except CutShort as why:
            why.role = role
            raise
        except SpineError as why:
            self.tally.halt = self.tally.halt or why
            self.tally.unsaved += used is not None
            raise
        finally:
            self.tally.settle(reservation, used)
        self.tally.steps += role == "target"
        return reply

    async def ask_until_valid(
        self,
        key: CallKey,
        role: str,
        model: Endpoint,
        request: Callable[[list[str]], Request],
        read: Callable[[str], T],
    ) -> tuple[T, list[str]]:
        """Ask until `read` accepts the answer. `request` is told the problems so far."""
        problems: list[str] = []
        plain = False
        for attempt in range(ATTEMPTS):
            asked = request(problems)
            asked = replace(asked, schema=None) if plain else asked
            reply = await self.ask(key / attempt, role, model, asked)
            superseded = self.saved(key / (attempt + 1))
            if not superseded:
                _require_chance(reply, role)
            plain = plain or not reply.text.strip()  # some models say nothing in schema mode
            try:
                found = read(reply.text)
                if superseded:  # it was rejected before a resume, so it must not come back
                    raise Unusable("replaced")
                return found, problems
            except Unusable as problem:
                ran_on = reply.finish == "length" and str(problem) == "not_json"
                problems.append("too_long" if ran_on else str(problem))
        detail = f"No usable answer in {ATTEMPTS} attempts ({', '.join(problems)})."
        if reply.finish == "length":
            flag = f"--{role.replace('_', '-')}-option"
            detail += f" It ran out of tokens: add --retry-failed {flag} max_tokens=N."
        if reply.refusal or reply.finish == "content_filter":
            detail += f" The provider refused ({reply.refusal[:300] or 'by its filter'})."
        raise CutShort(f"{role}_failed", f"{detail} The last was: {reply.text[:500]}", role=role)


def _require_chance(reply: Reply, role: str) -> None:
    """Raise if asking again cannot help. A proxy can write something else; a judge cannot."""
    if reply.finish == "context_overflow":
        raise CutShort("context_overflow", CONTEXT_FULL, role=role)
    if role != "proxy" and (reply.refusal or reply.finish == "content_filter"):
        why = reply.refusal[:300] or "by the provider's filter"
        raise CutShort("content_filter", f"The {role}'s answer was a refusal ({why}).", role=role)


async def together(*work: Awaitable[Any]) -> list[Any]:
    """Like `gather`, but an error waits for the others, so that every paid call is saved."""
    if len(work) == 1:
        return [await work[0]]
    results = await asyncio.gather(*work, return_exceptions=True)
    for result in results:
        if isinstance(result, BaseException):
            raise result
    return results
