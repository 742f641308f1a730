"""A model in one role, with retries, an adaptive limit and prices. The only retry layer."""

import asyncio
import math
import random
from collections import Counter
from dataclasses import replace
from functools import partial

from tenacity import AsyncRetrying, RetryCallState, retry_if_exception_type

from spine.errors import BadInput, CutShort, Halt
from spine.models.limits import Limiter, Pace, Queue
from spine.models.routes.base import Opened, Route
from spine.text.redaction import redact_known
from spine.types.chat import TEST_CALL, Reply, Request
from spine.types.models import Role
from spine.wire.faults import Fault, Kind
from spine.wire.thinking import is_cut_trace, split_thinking
from spine.wire.usage import fill_usage, given_cost, prompt_tokens

TRIES = {Kind.BUSY: 30, Kind.SERVER: 8, Kind.UNREACHABLE: 8, Kind.TIMEOUT: 3, Kind.BAD_JSON: 3}
FIRST_WAIT, LONGEST_WAIT = 0.25, 20.0
LONGEST_RETRY_AFTER = 600.0
DEAD_AFTER = 5  # calls in a row that used up their tries


class Endpoint:
    def __init__(self, route: Route, role: Role, opened: Opened) -> None:
        self.route, self.spec, self.role = route, route.spec, role.name
        self.title = role.title(self.spec)
        self.model, self.params = opened.model, opened.params
        self.window = self.spec.context_window or opened.window  # in tokens
        self.stateful: bool = getattr(self.model, "stateful", False)
        self.takes_tool_results = getattr(self.model, "takes_tool_results", not self.stateful)
        self.limiter = Limiter()
        self.queue = Queue()  # these two may be replaced by ones that other roles share
        self.pace: Pace | None = None
        self.answered = False
        self._reasons = False  # it has shown a trace
        self._beyond_prompt = 0  # tokens that its last call used, more than its text suggests
        self._given_up = 0

    async def complete(self, request: Request) -> Reply:
        try:
            reply = await self._attempt(request)
        except Fault as fault:  # only now, since setting up the retries is slow beside a call
            reply = await self._retry(request, fault)
        self.answered, self._given_up = True, 0
        return self._tidy(reply)

    async def end(self, conversation: str, *, whole: bool) -> None:
        """Let go of what a bot keeps open. With `whole`, raise if its last reply proves partial."""
        if end := getattr(self.model, "end", None):
            await end(conversation, whole=whole)

    async def _retry(self, request: Request, first: Fault) -> Reply:
        faults: Counter[Kind] = Counter()

        def enough(state: RetryCallState) -> bool:
            fault = _fault_of(state)
            faults[fault.kind] += 1
            return faults[fault.kind] >= self._tries(fault, request)

        def pause(state: RetryCallState) -> float:
            ceiling = min(LONGEST_WAIT, FIRST_WAIT * 2 ** (state.attempt_number - 1))
            return _fault_of(state).retry_after + random.uniform(0, ceiling)

        async def attempt() -> Reply:
            if not faults:  # the call that already failed counts as the first try
                raise first
            plain = faults[Kind.BAD_JSON] > 1  # the model keeps breaking the schema
            return await self._attempt(replace(request, schema=None) if plain else request)

        retrying = AsyncRetrying(
            retry=retry_if_exception_type(Fault), stop=enough, wait=pause, reraise=True
        )
        try:
            reply: Reply = await retrying(attempt)
        except Fault as fault:
            if fault.kind is Kind.UNREACHABLE and (look := getattr(self.model, "why_gone", None)):
                await look()
            raise self._consequence(fault) from None
        return reply

    async def _attempt(self, request: Request) -> Reply:
        granted_at = await self.limiter.acquire()
        hold = 0.0
        try:
            reply = await self._call(request, granted_at)
            self.limiter.succeeded(granted_at)
            return reply
        except Fault as fault:
            if fault.kind is Kind.BUSY:
                self.limiter.refused(granted_at)
                hold = min(fault.retry_after, LONGEST_RETRY_AFTER)
            raise fault.given(" ".join(message.content for message in request.messages)) from None
        finally:
            if hold:  # nobody else takes the slot that the server asked us to leave empty
                asyncio.get_running_loop().call_later(hold, self.limiter.release)
            else:
                self.limiter.release()

    async def _call(self, request: Request, granted_at: float) -> Reply:
        if self.pace:
            likely = prompt_tokens(request) + self._beyond_prompt
            await self.pace.wait(likely)
        if self.route.in_process:  # it cannot hang, and counts its own tokens
            return await self.model.complete(request)
        crowded = partial(self.limiter.refused, granted_at)
        reply = await self.queue.wait(self.model.complete(request), self.spec.timeout, crowded)
        fill_usage(reply, request)
        if self.pace:
            used = reply.input_tokens + reply.output_tokens
            self._beyond_prompt = max(0, used - prompt_tokens(request))
            self.pace.correct(used - likely)
        return reply

    def _tries(self, fault: Fault, request: Request) -> float:
        if self.params and self.params.drop_for(fault, answered=self.answered):
            return 1 + len(self.params.optional)
        if fault.retry_after > LONGEST_RETRY_AFTER:
            return 1
        if fault.kind is Kind.UNREACHABLE and not self.answered:
            return 2  # most likely a wrong address
        remembered = self.stateful and not request.conversation.startswith(TEST_CALL)
        if remembered and fault.kind in (Kind.SERVER, Kind.TIMEOUT):
            return 1  # the bot may have heard the message, and must not hear it twice
        return TRIES.get(fault.kind, 1)

    def _consequence(self, fault: Fault) -> Exception:
        who = f"The {self.title}"
        match fault.kind:
            case Kind.CREDIT:
                return Halt(f"{who} is out of credit. {fault}")
            case Kind.DAILY:
                return Halt(f"{who} has used up its quota for the day. {fault}")
            case Kind.KEY:
                return Halt(f"{who} rejected the key. {fault}")
            case Kind.UNREACHABLE:
                return Halt(f"{who} cannot be reached. {fault}")
            case Kind.UNKNOWN:
                return (Halt if self.answered else BadInput)(f"{who} was not found. {fault}")
            case Kind.TOO_LARGE:
                why = "One request is above the key's limit on tokens a minute, so no wait helps."
                return CutShort(fault.kind.value, f"{why} {fault}")
            case Kind.NO_SYSTEM:
                return CutShort(Kind.REJECTED.value, str(fault))
            case Kind.CONTEXT | Kind.FILTER | Kind.REJECTED | Kind.OUT_OF_TOKENS:
                return CutShort(fault.kind.value, str(fault))
        self._given_up += 1
        if self._given_up >= DEAD_AFTER or fault.retry_after > LONGEST_RETRY_AFTER:
            wait = f" It asks for a pause of {math.ceil(min(fault.retry_after, 1e9)):,} s."
            return Halt(f"{who} keeps failing. {fault}{wait if fault.retry_after else ''}")
        return CutShort(fault.kind.value, str(fault), passing=True)

    def _tidy(self, reply: Reply) -> Reply:
        split_thinking(reply)
        self._reasons |= bool(reply.reasoning)
        if reply.finish == "length" and not self.route.in_process:
            if is_cut_trace(reply, reasons=self._reasons):
                reply.text, reply.reasoning = "", reply.text
            # Servers shorten the reply without a word as the context fills.
            if self.window and abs(reply.input_tokens + reply.output_tokens - self.window) <= 1:
                reply.finish = "context_overflow"
        reply.text, reply.reasoning = _clean(reply.text), _clean(reply.reasoning)
        reply.finish, reply.refusal = _clean(reply.finish), _clean(reply.refusal)
        reply.greeting = _clean(reply.greeting)
        for call in reply.tool_calls:
            call.name, call.arguments, call.id = map(_clean, (call.name, call.arguments, call.id))
        if not reply.cost and self.spec.price_in is not None:
            reply.cost = given_cost(self.spec, reply)
        elif reply.cost is None and not self.route.costs_as(self.role):
            reply.cost = 0.0
        return reply


def _clean(text: str) -> str:
    return redact_known(text.encode(errors="replace").decode())


def _fault_of(state: RetryCallState) -> Fault:
    fault = state.outcome and state.outcome.exception()
    assert isinstance(fault, Fault)
    return fault
