"""Safe use of the file system: outputs that are written whole, locks, and open files."""

import errno
import hashlib
import os
import shutil
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar
from uuid import uuid4

import orjson
from filelock import FileLock, Timeout
from platformdirs import user_cache_path

from spine.errors import BadInput, Halt

LOCK = ".lock"
T = TypeVar("T")
OTHER_FILES = 64  # for libraries, locks and name look-ups, besides those open already
_spares: list[int] = []


def write_atomically(path: Path, content: bytes) -> None:
    """A kill or a full disk leaves the old file as it was."""
    if path.exists() and not path.is_file():  # such as /dev/stdout, which cannot be replaced
        path.write_bytes(content)
        return
    real = path.resolve()
    real.parent.mkdir(parents=True, exist_ok=True)
    partial = real.with_name(f".{uuid4().hex}.partial")
    try:
        partial.write_bytes(content)
        if real.exists():
            shutil.copymode(real, partial)
        partial.replace(real)
    except OSError as error:
        raise BadInput(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        partial.unlink(missing_ok=True)


def has_content(path: Path) -> bool:
    return path.is_file() and path.stat().st_size > 0


def write_new(path: Path, content: bytes) -> None:
    """For a file that users go on to edit, such as a sheet to label."""
    if has_content(path):
        raise BadInput(f"{path} exists and may hold your work. Choose another --out.")
    write_atomically(path, content)


def write_stamped(path: Path, text: str, kind: str) -> None:
    """For HTML, XML and Markdown. A closing comment lets spine know the file again, unedited."""
    require_replaceable(path, kind)
    body = f"{text.rstrip()}\n\n".encode()
    write_atomically(path, body + _stamp(body, kind))


def require_replaceable(path: Path, kind: str) -> None:
    if path.is_dir():
        raise BadInput(f"{path} is a folder. Name a file.")
    if has_content(path):
        content, length = path.read_bytes(), len(_stamp(b"", kind))
        if content[-length:] != _stamp(content[:-length], kind):
            raise BadInput(
                f"{path} is not a {kind} as spine left it, and may hold your work. Remove it, or "
                "name another file."
            )


def _stamp(body: bytes, kind: str) -> bytes:
    return f"<!-- spine {kind} {hashlib.sha256(body).hexdigest()[:16]} -->\n".encode()


def cache_dir() -> Path:
    """Where converted models and the passes of exams are kept."""
    path = Path(os.environ.get("SPINE_CACHE") or user_cache_path("spine")).absolute()
    path.mkdir(parents=True, exist_ok=True)
    return path


def write_json(path: Path, data: Any) -> None:
    """Write JSON so that a kill leaves either the old file or the new one."""
    draft = path.with_name(f"{path.name}.partial")
    draft.write_bytes(orjson.dumps(data, option=orjson.OPT_INDENT_2))
    draft.replace(path)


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
    """Reserve descriptors for `with_spare`: several, as another thread may grab a freed one."""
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
