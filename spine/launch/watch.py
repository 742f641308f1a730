"""How a run tells of its progress, and the one way into async code."""

import asyncio
import threading
from collections.abc import Callable, Coroutine, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from spine.engine.calls import Tally
from spine.store.manifest import Job, Manifest
from spine.types.records import Turn

T = TypeVar("T")
CLOSING_SECONDS = 1.0


class Watcher:
    """This one passes notices on, and shows no progress."""

    def __init__(self, say: Callable[[str], None] = lambda notice: None) -> None:
        self.say = say

    def __call__(self, notice: str) -> None:
        self.say(notice)

    def begin(self, manifest: Manifest, out: Path) -> None:
        """A run is about to start, or to go on."""

    def turn(self, conversation: str, turn: Turn) -> None:
        """A turn of a small, slow run has been graded."""

    def examined(self, manifest: Manifest) -> None:
        """The judge's exam has ended, or was stopped."""
        if manifest.exam and manifest.exam.passed is not None:
            going_on = " The conversations go on." * (not manifest.exam.passed)
            self.say(manifest.exam.summary(manifest.kinds) + going_on)

    def ended(self, job: Job) -> None:
        """The conversations of a job have ended, and are saved."""

    @contextmanager
    def watching(self, tally: Tally) -> Iterator[None]:
        yield


def run_sync(work: Coroutine[Any, Any, T]) -> T:
    runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
    task = runner.get_loop().create_task(work)
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _beside_running_loop(runner, task)
    return _finish(runner, task)


def _beside_running_loop(runner: asyncio.Runner, task: asyncio.Task[T]) -> T:
    """A notebook has a loop of its own, so ours goes on another thread."""
    with ThreadPoolExecutor(1) as thread:
        try:
            return thread.submit(_finish, runner, task).result()
        except KeyboardInterrupt:
            task.get_loop().call_soon_threadsafe(task.cancel)
            raise


def _finish(runner: asyncio.Runner, task: asyncio.Task[T]) -> T:
    async def result() -> T:
        return await task

    loop = runner.get_loop()
    try:
        return runner.run(result())
    except KeyboardInterrupt:
        loop.set_exception_handler(lambda *_: None)  # it may be left in tasks that nobody awaits
        task.cancel()
        runner.run(asyncio.wait([task]))
        raise
    finally:
        # Closing waits for every task and thread that a bot has left on the loop.
        closing = threading.Thread(target=runner.close, daemon=True)
        closing.start()
        closing.join(CLOSING_SECONDS)
