"""Write files whole, and never over a user's work."""

import hashlib
import os
import shutil
from pathlib import Path
from typing import Any
from uuid import uuid4

import orjson
from platformdirs import user_cache_path

from spine.errors import BadInput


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
