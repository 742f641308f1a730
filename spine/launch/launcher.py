"""The one way in which work that calls models is carried out.

A run, a fork, a re-judging, a draft and the rest each hand their jobs to a `Launcher`. It opens the
models, keeps the caps, holds the judge's exam beside the work, and stops with every call saved.
"""

import asyncio
from collections.abc import (
    AsyncIterator,
    Awaitable,
    Callable,
    Container,
    Iterable,
    Mapping,
    Sequence,
)
from contextlib import asynccontextmanager
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path
from typing import TypeVar

from spine.engine.calls import Tally, together
from spine.errors import BadInput, Halt, SpineError
from spine.files import keep_spares, room_for
from spine.judging.exam import Examination
from spine.judging.labelled import Labelled
from spine.launch.job import Runner, Submit
from spine.launch.watch import Watcher
from spine.models.cast import Models, open_models
from spine.models.routes import route_of
from spine.store.journal import Journal
from spine.types.chat import Request
from spine.types.models import JUDGE, SECOND_JUDGE, Cast
from spine.types.records import Usage
from spine.types.settings import Settings

T = TypeVar("T")
CONCURRENCY, LOCAL_CONCURRENCY = 32, 8


@dataclass
class ExamToSit:
    examination: Examination
    journal: Journal
    ended: Callable[[], None]  # saves the result, finished or not


class Launcher:
    models: Models  # while it is `opened`

    def __init__(self, settings: Settings, watcher: Watcher, cast: Cast | None = None) -> None:
        """The `cast` is that of the settings, unless the work has roles of its own."""
        self.settings, self.watcher = settings, watcher
        self.cast = settings.cast() if cast is None else cast
        self._routes = {role.title(spec): route_of(spec) for role, spec in self.cast}
        prices = {
            role.title(spec): route_of(spec).price_as(role.name)
            for role, spec in self.cast
            if settings.max_cost
        }
        self.tally = Tally(Usage(), settings.max_cost, settings.max_tokens_total, prices)
        self._check_limits()

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[Models]:
        async with open_models(self.cast, self.watcher.say, turns=self.settings.turns) as models:
            self.models = models
            yield models

    async def test(self, requests: Mapping[str, Request], known: Container[str] = ()) -> Usage:
        """Make the test calls, which count against the caps. `requests` are by role."""
        second = {SECOND_JUDGE.name: requests[JUDGE.name]} if JUDGE.name in requests else {}
        used = await self.models.test({**second, **requests}, known)
        self.tally.usage.add(used)
        return used

    def concurrency(self, jobs: int, *, quietly: bool = False) -> int:
        """As many as were asked for, if there are open files enough for their connections."""
        routes = self._routes.values()
        usual = CONCURRENCY if all(route.serves_many for route in routes) else LOCAL_CONCURRENCY
        wanted = min(jobs, self.settings.concurrency or usual)
        keep_spares()
        examined = map(route_of, self.settings.judges())  # the exam needs connections too
        connections = sum(not route.in_process for route in (*routes, *examined))
        if self.settings.ray or not connections:
            return wanted
        possible = max(1, room_for(wanted * connections) // connections)
        if possible < wanted and not quietly:
            self.watcher.say(
                f"The limit on open files allows {possible:,} at once, not {wanted:,}. "
                "To go faster, raise it with ulimit -n."
            )
        return min(wanted, possible)

    async def run_each(
        self,
        jobs: Sequence[T],
        work: Callable[[T], Awaitable[list[str]]],
        exam: ExamToSit | None = None,
    ) -> None:
        """`work` does one job, and returns its outcomes."""
        await self.run(work_through(jobs, work, self.concurrency(len(jobs)), self.tally), exam)

    async def run(self, work: Awaitable[None], exam: ExamToSit | None = None) -> None:
        beside = [self._sit(exam)] if exam and exam.examination.turns else []
        for note in exam.examination.notes() if exam else ():
            self.watcher.say(note)
        try:
            with self.watcher.watching(self.tally):
                await together(work, *beside)
        except SpineError as why:  # only now is the whole sum known
            raise self.tally.stopped(self.tally.halt) if self.tally.halt else why from None

    async def _sit(self, exam: ExamToSit) -> None:
        examination = exam.examination

        async def ask(row: Labelled) -> list[str]:
            await examination.ask(row, exam.journal, self.models, self.tally)
            return []

        at_once = self.concurrency(sum(map(len, examination.turns.values())), quietly=True)
        try:
            await work_through(examination.questions(), ask, at_once, self.tally)
        finally:
            examination.remember_passes()
            exam.ended()

    def _check_limits(self) -> None:
        settings = self.settings
        unpriced = [title for title, price in self.tally.prices.items() if price is None]
        if unpriced and not settings.max_tokens_total:
            raise BadInput(
                f"--max-cost cannot be kept: the price of {self._routes[unpriced[0]].spec.label} "
                "is unknown. Give it the options price_in and price_out (dollars per million "
                "tokens), or add --max-tokens-total."
            )
        if not settings.ray:
            return
        if not find_spec("ray"):
            raise BadInput('--ray needs the `ray` extra: pip install ".[ray]" in a checkout.')
        if settings.ray == "local":
            raise BadInput("--ray takes the address of a running cluster. See docs/scale.md.")
        for route in (route for route in self._routes.values() if not route.reachable_by_workers):
            raise BadInput(f"Ray workers cannot reach {route.spec.model}. Use vllm:NAME@URL,URL.")


@asynccontextmanager
async def workers(runner: Runner, concurrency: int, home: Path) -> AsyncIterator[Submit]:
    """`home` is where a worker looks for a bot's file or module."""
    if runner.manifest.settings.ray:
        from spine.launch.ray import cluster

        async with cluster(runner, concurrency, home) as submit:
            yield submit
    else:
        yield runner.submit


async def work_through(
    jobs: Iterable[T],
    work: Callable[[T], Awaitable[list[str]]],
    concurrency: int,
    tally: Tally,
    ended: Callable[[T], None] = lambda job: None,
) -> None:
    """After a halt no job starts, and those under way save their calls before it is raised."""
    remaining = iter(jobs)

    async def worker() -> None:
        try:
            for job in remaining:
                tally.outcomes.update(await work(job))
                ended(job)
                if tally.halt:
                    return
        except SpineError as why:
            tally.halt = tally.halt or why
        except OSError as error:
            tally.halt = tally.halt or Halt(f"{error.filename or 'Error'}: {error.strerror}.")

    async with asyncio.TaskGroup() as group:
        for _ in range(concurrency):
            group.create_task(worker())
    if tally.halt:
        raise tally.halt
