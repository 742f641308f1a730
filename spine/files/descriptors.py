"""Stay within the system's limit on open files, and keep one in reserve for saving an answer."""

import errno
import os
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

T = TypeVar("T")
OTHER_FILES = 64  # for libraries, locks and name look-ups, besides those open already
_spares: list[int] = []


def room_for(wanted: int) -> int:
    """How many of that many more files may be open. It raises the soft limit as far as needed."""
    if sys.platform == "win32":
        return wanted
    import resource

    taken = OTHER_FILES
    with suppress(OSError):
        taken += len(os.listdir("/dev/fd"))
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if soft == resource.RLIM_INFINITY or soft >= taken + wanted:
        return wanted
    raised = taken + wanted if hard == resource.RLIM_INFINITY else min(hard, taken + wanted)
    with suppress(ValueError, OSError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (raised, hard))
        soft = raised
    return max(0, soft - taken)


def keep_spares() -> None:
    """Several, since another thread may take the place of one that was just given up."""
    with suppress(OSError):
        while len(_spares) < 4:
            _spares.append(os.open(os.devnull, os.O_RDONLY))


def with_spare(use_file: Callable[[], T]) -> T:
    """Do something that opens one file and closes it again, even if all are taken."""
    try:
        return use_file()
    except OSError as error:
        if error.errno not in (errno.EMFILE, errno.ENFILE) or not _spares:
            raise
    os.close(_spares.pop())
    try:
        return with_spare(use_file)
    finally:
        keep_spares()
