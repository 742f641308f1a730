"""The same jobs on a Ray cluster. Ray restarts a lost worker, whose jobs resume from journals."""

import os

os.environ["RAY_USAGE_STATS_ENABLED"] = "0"

import asyncio
import logging
import signal
from collections import Counter
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

import ray
from ray.exceptions import ActorDiedError, RayError
from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

from spine.errors import Halt
from spine.launch.job import J, R, Runner, Submit
from spine.launch.ray.link import QUIET_SECONDS, WorkerSession
from spine.launch.ray.worker import Worker
from spine.text.redaction import redact

RESTARTS = 10
LOCK_SECONDS = 30.0


@asynccontextmanager
async def cluster(runner: Runner, concurrency: int, home: Path) -> AsyncIterator[Submit]:
    _connect(runner.manifest.settings.ray)
    try:
        workers = _workers(runner.folder.resolve(), home, concurrency)
        load = Counter(dict.fromkeys(range(len(workers)), 0))

        async def submit(step: Callable[[Runner, J], Awaitable[R]], job: J, /) -> R:
            chosen = min(load, key=load.__getitem__)
            load[chosen] += 1
            try:
                result: tuple[R] | str = await workers[chosen].run.remote(step, job)
            except RayError as error:
                result = f"A Ray worker failed: {redact(str(error))[-600:]}"
            load[chosen] -= 1
            if isinstance(result, str):
                raise Halt(result)
            return result[0]

        followers = [asyncio.create_task(_follow(worker, runner)) for worker in workers]
        try:
            yield submit
            await asyncio.gather(*(w.close.remote() for w in workers), return_exceptions=True)
        finally:
            for follower in followers:
                follower.cancel()
            await asyncio.wait(followers)
    finally:
        ray.shutdown()


def _connect(address: str | None) -> None:
    on_sigterm = signal.getsignal(signal.SIGTERM)
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, ValueError, RuntimeError) as error:
        raise Halt(f"Cannot join a Ray cluster at {address}: {redact(str(error))}") from None
    finally:
        with suppress(ValueError, TypeError):  # off the main thread, Ray has not replaced it
            signal.signal(signal.SIGTERM, on_sigterm)


async def _follow(worker: Any, runner: Runner) -> None:
    """Serve a worker's notes. When it is lost, the others get what it held."""
    session = WorkerSession(runner, "", worker.answer.remote)
    try:
        while True:
            halt = str(runner.tally.halt or "")
            try:
                process_id, notes = await worker.fetch.remote(
                    session.process_id, session.read, halt
                )
            except ActorDiedError:
                return
            except RayError:
                await asyncio.sleep(QUIET_SECONDS)
                continue
            if process_id != session.process_id:
                session.close()
                session = WorkerSession(runner, process_id, worker.answer.remote)
            session.take(notes)
    finally:
        session.close()


def _workers(folder: Path, home: Path, concurrency: int) -> list[Any]:
    """One for each CPU. They reserve none, so a lost one can restart on any node that is left."""
    nodes = [node for node in ray.nodes() if node["Alive"]]
    places = sorted(
        (cpu, node["NodeID"])
        for node in nodes
        for cpu in range(int(node["Resources"].get("CPU", 0)))
    )[:concurrency]
    if not places:
        raise Halt("The Ray cluster has no node with a CPU.")
    actor = ray.remote(Worker)
    return [
        actor.options(
            num_cpus=0,
            memory=2**20,  # Ray puts an actor that asks for nothing on a random node
            scheduling_strategy=NodeAffinitySchedulingStrategy(node, soft=True),
            max_restarts=RESTARTS,
            max_task_retries=RESTARTS,
            max_concurrency=concurrency + 8,
        ).remote(folder, home, LOCK_SECONDS, len(places))
        for _, node in places
    ]
