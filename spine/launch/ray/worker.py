"""A Ray actor. It reads the run from shared storage and keys from its own environment."""

import asyncio
import os
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AsyncExitStack, asynccontextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

from filelock import AsyncFileLock, Timeout

from spine.errors import Halt, SpineError
from spine.files import keep_spares
from spine.launch.job import R, Runner
from spine.launch.ray.link import Link, Note, SharedLimiter, SharedTally
from spine.models.cast import open_models
from spine.store.manifest import NAME, read_manifest


class Worker:
    def __init__(self, folder: Path, directory: Path, lock_seconds: float, workers: int) -> None:
        self.folder, self.directory, self.lock_seconds = folder, directory, lock_seconds
        self.workers, self.link = workers, Link()
        self.tally = SharedTally(self.link)
        self.stack = AsyncExitStack()
        self.opening: asyncio.Task[Runner] | None = None

    async def run(self, step: Callable[[Runner, Any], Awaitable[R]], job: Any) -> tuple[R] | str:
        """The step's result, or why the run must stop."""
        self.opening = self.opening or asyncio.create_task(self._open())
        try:
            runner = await self.opening
            async with self._lock(job.id) if job.id else nullcontext():
                return (await step(runner, job),)
        except SpineError as why:
            return str(why)
        finally:
            self.tally.report()
            await self.link.ask("flush")

    async def fetch(self, process_id: str, read: int, halt: str) -> tuple[str, list[Note]]:
        self.tally.halt = self.tally.halt or (Halt(halt) if halt else None)
        return self.link.process_id, await self.link.fetch(process_id, read)

    async def answer(self, process_id: str, answers: dict[int, Any]) -> None:
        self.link.answer(process_id, answers)

    async def close(self) -> None:
        await self.stack.aclose()

    async def _open(self) -> Runner:
        if not (self.folder / NAME).is_file():
            raise Halt(f"A Ray worker cannot see {self.folder}. Put --out on shared storage.")
        with suppress(OSError):
            os.chdir(self.directory)  # where a bot's file or module is looked for
        keep_spares()
        manifest = read_manifest(self.folder)
        settings = manifest.settings
        self.tally.max_cost, self.tally.max_tokens = settings.max_cost, settings.max_tokens_total
        opened = open_models(
            settings.cast(), self._say, turns=settings.turns, processes=self.workers
        )
        models = await self.stack.enter_async_context(opened)
        models.recall(manifest.sent)
        for end in models.endpoints:
            end.limiter = SharedLimiter(self.link, end.title)
        return Runner(self.folder, manifest, models, self.tally, self._say)

    def _say(self, notice: str) -> None:
        self.link.tell("say", notice)

    @asynccontextmanager
    async def _lock(self, name: str) -> AsyncIterator[None]:
        """A worker that Ray has given up on may still be writing, or its lock may outlive it.

        To go on without the lock is safe: that worker is granted no further call, and a
        journal takes no record from a writer who has missed one.
        """
        lock = AsyncFileLock(self.folder / ".locks" / name, run_in_executor=False)
        try:
            await lock.acquire(self.lock_seconds)
        except Timeout:
            self._say(f"Taking over {name}: a lost worker still has its lock.")
        try:
            yield
        finally:
            await lock.release()
