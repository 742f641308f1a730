"""The files of a log, within folders and archives, and the rows of each."""

import codecs
import gzip
import io
import re
import sys
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path, PurePosixPath
from typing import IO, Any, cast

from spine.errors import BadInput
from spine.logs import tables
from spine.logs.damage import Broken, NoChats
from spine.logs.fields import Columns
from spine.logs.json_stream import CHUNK, Document, Rows, Wraps, is_json_lines, json_lines

_READ = re.compile(r"\.(jsonl?|ndjson|csv|tsv|log|xlsx|parquet|eval|zip)(\.\d+)?(\.gz)?$", re.I)
_EXPORTED = re.compile(r"conversations(-\d+)?\.json")
_BESIDE_EXPORTED = {"user.json", "users.json", "chat.html", "projects.json"}
_ZSTANDARD = 93


@dataclass(frozen=True)
class File:
    name: str
    open: Callable[[], IO[bytes]]
    given: bool = False  # the user named it, and not only its folder


def files_of(paths: Sequence[Path]) -> Iterator[File]:
    for path in paths:
        if not path.exists():
            raise BadInput(f"{path}: no such file or folder")
        for each in _inside(path) if path.is_dir() else [path]:
            if each.suffix.lower() not in (".zip", ".eval"):
                yield File(str(each), partial(_opened, each), given=each is path)
                continue
            try:
                yield from _members(each)
            except NoChats as error:
                yield File(str(each), partial(_refused, error), given=each is path)


def _inside(folder: Path) -> list[Path]:
    names = {each.relative_to(folder).as_posix() for each in folder.rglob("*")}
    if PurePosixPath() in _runs([*names]):
        raise BadInput(f"{folder}: the folder is a run of spine's; name the log's own files")
    found = [folder / name for name in _logs(sorted(names)) if (folder / name).is_file()]
    if not found:
        raise BadInput(f"{folder}: the folder holds no JSON, JSON Lines, CSV or other log")
    return found


def _runs(names: Sequence[str]) -> set[PurePosixPath]:
    """The folders that spine wrote, as an audit's may lie within its log's."""
    paths = {*map(PurePosixPath, names)}
    paths |= {path.parent for path in paths}
    folders = {path.parent for path in paths if path.name == "manifest.json"}
    return {each for each in folders if paths & {each / ".lock", each / "conversations"}}


def _refused(error: NoChats) -> IO[bytes]:
    raise error


def _opened(path: Path) -> IO[bytes]:
    return path.open("rb")


def _logs(names: Sequence[str]) -> list[str]:
    runs, every = _runs(names), map(PurePosixPath, names)
    paths = {n: path for n, path in zip(names, every, strict=True) if runs.isdisjoint(path.parents)}
    exports = {path.parent for path in paths.values() if _EXPORTED.fullmatch(path.name)}
    exports &= {path.parent for path in paths.values() if path.name in _BESIDE_EXPORTED}
    return [
        name
        for name, path in paths.items()
        if _READ.search(name) and not any(p.startswith((".", "__MACOSX")) for p in path.parts)
        if _EXPORTED.fullmatch(path.name) or exports.isdisjoint(path.parents)
    ]


def _members(path: Path) -> Iterator[File]:
    try:
        archive = zipfile.ZipFile(path)
    except (OSError, ValueError, zipfile.BadZipFile, NotImplementedError):
        raise NoChats(str(path), "not a complete zip archive; export or copy it again") from None
    with archive:
        zstandard = any(member.compress_type == _ZSTANDARD for member in archive.infolist())
        if zstandard and sys.version_info < (3, 14):
            import_module("zipfile_zstd")  # it patches zipfile, so it is loaded only when needed
        names = archive.namelist()  # of two members with one name, the later is opened
        if "header.json" in names or "_journal/start.json" in names:
            names = [name for name in names if name.startswith("samples/")]
        elif exported := [name for name in names if _EXPORTED.fullmatch(PurePosixPath(name).name)]:
            names = exported
        if not (names := _logs(names)):
            raise NoChats(str(path), "the archive holds no chats")
        for name in names:
            yield File(f"{path}/{name}", partial(archive.open, name))


def rows_of(file: File, encoding: str | None, wraps: Wraps, columns: Columns) -> Rows:
    try:
        raw = file.open()
    except OSError as error:
        raise NoChats(file.name, f"cannot be read: {error.strerror}") from None
    except (RuntimeError, zipfile.BadZipFile):
        raise NoChats(file.name, "cannot be unpacked; unpack the archive first") from None
    with raw:
        source = _Source(raw)
        if source.head.startswith(b"\x1f\x8b"):
            source = _Source(cast(IO[bytes], gzip.GzipFile(fileobj=source)))
        line, record = 0, None
        for line, record in _rows(file.name, raw, source, encoding, wraps, columns):
            yield line, record
        if source.torn:  # a table's last row may be cut short and still look whole
            cause = "the packed file is damaged or cut short, and the rest is lost"
            yield line + 1, Broken(cause, [record])


def _rows(
    name: str,
    raw: IO[bytes],
    source: "_Source",
    encoding: str | None,
    wraps: Wraps,
    columns: Columns,
) -> Rows:
    if source.head.startswith(b"PK\x03\x04"):
        return tables.workbook(name, raw, columns)
    if source.head.startswith(b"PAR1"):
        return tables.parquet(name, raw)
    if source.head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    elif source.head.startswith(codecs.BOM_UTF8) or not encoding:
        encoding = "utf-8-sig"
    codecs.register_error(__name__, _undecoded)
    try:
        head = source.head.decode(encoding, __name__)
    except (LookupError, ValueError):
        raise BadInput(f"--encoding: no code page is called {encoding!r}; try cp1251") from None
    text = io.TextIOWrapper(io.BufferedReader(source), encoding, __name__)
    if is_json_lines(head):
        return json_lines(text, wraps)
    if re.match(r'\s*(\{\s*("|\}|$)|\[\s*([\[\]{"]|$))', head):
        return Document(text, wraps).rows()
    if re.search(r"\.(jsonl?|ndjson)(\.gz)?$", name, re.I):
        return json_lines(text, wraps)
    return tables.delimited(text, head, columns)


def _undecoded(error: UnicodeError) -> tuple[str, int]:
    """A lone surrogate marks the row as damaged. `surrogateescape` does not serve for UTF-16."""
    return "\udcff", cast(UnicodeDecodeError, error).end


class _Source(io.RawIOBase):
    """Bytes whose beginning can be looked at, and which end where unpacking them fails."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.torn = cast(io.BufferedIOBase, file), False
        self.head = b""
        while len(self.head) < CHUNK and (more := self._read(CHUNK)):
            self.head += more
        self.unread = io.BytesIO(self.head)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        data = self.unread.read(len(buffer)) or self._read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def _read(self, size: int) -> bytes:
        if not self.torn:
            with suppress(Exception):  # each way of packing has errors of its own
                return self.file.read1(size)
        self.torn = True
        return b""
