"""Open the models of a piece of work, each in its role, and close them again."""

import asyncio
import os
from collections import defaultdict
from collections.abc import AsyncIterator, Container, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from uuid import uuid4

from spine.errors import BadInput, CutShort, Halt
from spine.models.endpoint import Endpoint
from spine.models.limits import Pace, Queue
from spine.models.routes import route_of
from spine.models.routes.base import Shared
from spine.text.redaction import remember_environment
from spine.types.chat import TEST_CALL, Message, Request, Say
from spine.types.items import Item
from spine.types.models import TARGET, Cast, Role
from spine.types.records import Usage

_TEST = Request([Message("user", 'This is a connection test. Answer only {"ok": true}.')])


@dataclass
class Models:
    endpoints: list[Endpoint]

    def playing(self, role: Role) -> list[Endpoint]:
        return [end for end in self.endpoints if end.role == role.name]

    def target(self, label: str) -> Endpoint:
        return next(end for end in self.playing(TARGET) if end.spec.label == label)

    def first(self, role: str) -> Endpoint:
        """The first language model in that role."""
        for end in self.endpoints:
            if end.role == role and end.route.reads_prompts:
                return end
        raise BadInput(f"This protocol needs a language model as its {role}. Name a --{role}.")

    async def test(self, requests: Mapping[str, Request], known: Container[str] = ()) -> Usage:
        """One call to each model that is not `known`, with its role's request, so that a refusal
        shows before the run starts. What the model answers does not matter."""
        remote = (e for e in self.endpoints if not e.route.in_process and e.title not in known)
        tests = (_test(end, requests.get(end.role, _TEST)) for end in remote)
        results = await asyncio.gather(*tests, return_exceptions=True)
        if problem := next((each for each in results if isinstance(each, BaseException)), None):
            raise problem
        return Usage.total(each for each in results if isinstance(each, Usage))

    def windows(self) -> dict[str, int | None]:
        return {end.title: end.window for end in self.endpoints}

    def sent(self) -> dict[str, Any]:
        """For the manifest: how each model is called."""
        return {
            end.title: {
                "params": getattr(end.model, "sent", end.params.sent)(),
                "dropped": sorted(end.params.dropped),
                "route": getattr(end.model, "route", end.spec.model.partition(":")[0]),
            }
            for end in self.endpoints
            if end.params
        }

    def recall(self, sent: Mapping[str, Any]) -> None:
        """Leave out again what the models rejected earlier in this run."""
        for end in self.endpoints:
            if end.params:
                end.params.dropped |= set(sent.get(end.title, {}).get("dropped", ()))


def with_vars(requests: Mapping[str, Request], item: Item) -> dict[str, Request]:
    """A bot may need a case's `vars` to answer a test call."""
    return {**requests, TARGET.name: replace(requests.get(TARGET.name, _TEST), vars=item.vars)}


async def _test(end: Endpoint, request: Request) -> Usage:
    try:
        reply = await end.complete(replace(request, conversation=f"{TEST_CALL}{uuid4().hex[:8]}"))
    except CutShort as why:
        failure = Halt if why.passing and why.cause != "bot_error" else BadInput
        raise failure(f"The {end.title} failed a test call. {why}") from None
    return reply.usage


@asynccontextmanager
async def open_models(
    cast: Cast, say: Say, *, turns: int = 1, processes: int = 1
) -> AsyncIterator[Models]:
    """`processes` is the number of those that call the same models, and so split their pace."""
    remember_environment(*(f"{s.model.partition('/')[0].upper()}_" for _, s in cast))
    async with AsyncExitStack() as stack:
        shared, home, endpoints = Shared(cast, turns, say, stack), Path.cwd(), []
        for role, spec in cast:
            with _working_in(home):
                opened = await (route := route_of(spec)).open(role, shared)
            stack.push_async_callback(opened.model.close)
            endpoints.append(end := Endpoint(route, role, opened))
            if end.stateful and not role.under_test:
                raise BadInput(
                    f"As the {role.name}, {spec.model} must take `messages` and keep no state."
                )
        _share_limits(endpoints, processes)
        yield Models(endpoints)


@contextmanager
def _working_in(home: Path) -> Iterator[None]:
    """A bot may change the working directory. Every path means what it meant before that."""
    moved = Path.cwd()
    os.chdir(home)
    yield
    if Path.cwd() == home:
        os.chdir(moved)


def _share_limits(endpoints: Sequence[Endpoint], processes: int) -> None:
    """Roles on one server wait in one queue, and those with one model and key keep one pace."""
    queues: dict[str, Queue] = defaultdict(Queue)
    alike: dict[tuple[str, ...], list[Endpoint]] = defaultdict(list)
    for end in endpoints:
        end.queue = queues[end.route.server()]
        alike[end.spec.model, end.spec.api_base, end.spec.api_key_env].append(end)
    for ends in alike.values():
        limits = zip(
            *((e.spec.requests_per_minute, e.spec.tokens_per_minute) for e in ends), strict=True
        )
        requests, tokens = (min(filter(None, given), default=0) / processes for given in limits)
        pace = Pace(requests, tokens) if requests or tokens else None
        for end in ends:
            end.pace = pace
