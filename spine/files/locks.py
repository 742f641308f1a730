"""Lock a folder for writing, and clear away one that came to nothing."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from spine.errors import BadInput, Halt

LOCK = ".lock"


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Hold the folder's lock. The system frees it even after `kill -9`."""
    lock = FileLock(folder / LOCK, timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
        yield
    except Timeout:
        raise BadInput(f"Another spine process is writing {folder}.") from None
    except OSError as error:
        raise Halt(f"Cannot write {error.filename or folder}: {error.strerror}.") from None
    finally:
        lock.release()


def remove_if_unused(folder: Path) -> None:
    """Remove a folder that spine made, if it holds nothing but a lock that nobody has."""
    with suppress(OSError, BadInput, Halt):
        if {path.name for path in folder.iterdir()} <= {LOCK}:
            with sole_writer(folder):
                (folder / LOCK).unlink()
            folder.rmdir()
