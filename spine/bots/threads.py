"""Threads for a bot's blocking calls. Unlike a standard pool's, they never hold up the exit."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from functools import partial
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")
Inbox = SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None]


class Threads:
    """The thread that was idle last goes first, so calls that never overlap share one thread."""

    def __init__(self) -> None:
        self._all: list[Inbox] = []
        self._idle: list[Inbox] = []

    async def run(self, call: Callable[[], T]) -> T:
        if self._idle:
            inbox = self._idle.pop()
        else:
            self._all.append(inbox := Inbox())
            threading.Thread(target=self._serve, args=[inbox], daemon=True).start()
        result = Future[T]()
        result.set_running_or_notify_cancel()
        inbox.put((partial(copy_context().run, call), result))
        return await asyncio.wrap_future(result)

    def close(self) -> None:
        for inbox in self._all:
            inbox.put(None)

    def _serve(self, inbox: Inbox) -> None:
        for call, result in iter(inbox.get, None):
            try:
                report = partial(result.set_result, call())
            except BaseException as error:
                # asyncio can carry no other kinds to the caller.
                plain = isinstance(error, Exception) and not isinstance(error, StopIteration)
                report = partial(
                    result.set_exception, error if plain else RuntimeError(repr(error))
                )
            self._idle.append(inbox)
            report()
