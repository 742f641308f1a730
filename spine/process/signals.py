"""Ctrl-C and SIGTERM: the first asks spine to stop, and a deadline sees that it does."""

import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from spine.process import watchdog

GRACE_SECONDS = 4.0
INTERRUPTED = 130
_SIGNALS = (signal.SIGINT, signal.SIGTERM)
_exit_message: list[tuple[int, Callable[[], str]]] = []


class _Stop:
    """More signals change nothing, so they cannot break into the tidying up."""

    def __init__(self) -> None:
        self.asked = self.heard = self.overdue = False

    def __call__(self, number: int, frame: object) -> None:
        if not self.asked:
            self.asked = True
            _after(GRACE_SECONDS / 2, self._interrupt_blocked)
            _after(GRACE_SECONDS, _abandon)
            asyncio = sys.modules.get("asyncio")
            with suppress(RuntimeError, AttributeError):  # no loop runs
                asyncio.get_running_loop().call_soon_threadsafe(self._raise)  # type: ignore[union-attr]
                return  # it is raised between two steps of the loop, and so breaks none
            self._raise()
        elif self.overdue:
            self._raise()

    def _raise(self) -> None:
        if not self.heard:
            self.heard = True
            raise KeyboardInterrupt

    def _interrupt_blocked(self) -> None:
        """Something blocks the loop, such as a download or a bot. Raise within that."""
        self.overdue = True
        if not self.heard and sys.platform != "win32":
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)


def install() -> None:
    stop = _Stop()
    for number in _SIGNALS:
        signal.signal(number, stop)
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=_restore)


@contextmanager
def exit_message(code: int, message: Callable[[], str]) -> Iterator[None]:
    """What to say and exit with, if the work within does not stop by the deadline.

    It stays in force after an error, since the deadline may pass while that is being reported.
    """
    _exit_message[:] = [(code, message)]
    yield
    _exit_message.clear()


def leave_soon(code: int) -> None:
    """The command is over. Python would wait without end for a bot's threads and exit hooks."""
    for number in _SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    _exit_message.append((code, str))
    _after(GRACE_SECONDS, _abandon)
    watchdog.alert()


def _restore() -> None:
    """A process that a bot forks is not spine."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)


def _after(seconds: float, act: Callable[[], None]) -> None:
    def wait() -> None:
        time.sleep(seconds)
        act()

    threading.Thread(target=wait, daemon=True).start()


def _abandon() -> None:
    code, message = _exit_message[-1] if _exit_message else (INTERRUPTED, str)
    try:
        if text := message():
            cursor = "\x1b[?25h\n" * os.isatty(2)  # a live display hides it
            os.write(2, f"{cursor}{text}\n".encode(errors="replace"))
    finally:
        os._exit(code)
