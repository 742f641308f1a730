"""A file as text."""

import gzip
import re
import zlib
from pathlib import Path

from charset_normalizer import from_bytes

from spine.errors import BadInput
from spine.readers.limits import MAX_BYTES
from spine.text import language_of

_OFFICE = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers")
_SAVE = "save it as UTF-8 (from a spreadsheet, as CSV UTF-8)"
_NAME_IT = (
    f"{_SAVE}, or name its code page with --encoding, such as cp1250, cp1251, gbk or shift_jis"
)
_WORD = re.compile(r'[^\s,;|"]+')
_SHARED_LETTER = re.compile("[a-z][³¹º¿ãæèêìïðñòõøùûýþœŸ]|[ÆÈÐÝÞØŒ£¯][a-z]")
_SYMBOL_IN_WORD = re.compile("[a-z][³¹¼¾¿£¥¯][a-z]")
_WESTERN = ("fr", "it", "pt", "es", "ca", "da", "no", "nb", "nn", "nl")
_EASTERN = {"cp1250": ("cs", "sk", "pl", "hu", "sl", "hr", "bs", "ro"), "cp1254": ("tr",)}


def read_text(path: Path, limit: int = MAX_BYTES, encoding: str | None = None) -> str:
    """The file's text, with \\n for every line end. A *.gz file is unpacked."""
    if path.suffix.lower() in _OFFICE:
        raise BadInput(f"{path}: this is a workbook; save the sheet as CSV UTF-8")
    data = read_bytes(path, limit)
    text = unix_newlines(_named(path, data, encoding) if encoding else _usual(path, data))
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise BadInput(f"{path}:{line}: not text: it holds a NUL byte; {_SAVE}")
    return text


def _named(path: Path, data: bytes, encoding: str) -> str:
    try:
        return data.decode(encoding).encode().decode("utf-8-sig")
    except UnicodeError:
        raise BadInput(f"{path}: not text in {encoding}; check --encoding") from None
    except (LookupError, ValueError):
        raise BadInput(f"--encoding: no code page is called {encoding!r}; try cp1251") from None


def _usual(path: Path, data: bytes) -> str:
    # With nothing sampled, the first encoding that fits wins, so valid UTF-8 is always UTF-8.
    match = from_bytes(
        data,
        steps=1,
        chunk_size=0,
        cp_isolation=["utf_8", "utf_16", "utf_32", "cp1252"],
        preemptive_behaviour=False,
    ).best()
    if match is None or (match.encoding == "cp1252" and _garbled(str(match))):
        raise BadInput(f"{path}: not text in UTF-8, UTF-16 or Windows-1252; {_NAME_IT}")
    if match.encoding == "cp1252" and (odd := _not_western(str(match))):
        raise BadInput(
            f"{path}: read as Windows-1252, it has {odd[:80]!r}. If that is garbled, {_NAME_IT}"
        )
    return str(match)


def _not_western(text: str) -> str:
    """A line in a language of another code page, whose letters pass for Western ones."""
    lines = [line for line in text[:100_000].splitlines() if _SHARED_LETTER.search(line)]
    symbol = next(filter(_SYMBOL_IN_WORD.search, lines), "")
    raw = " ".join(lines).encode("cp1252")
    fits = (language_of(raw.decode(page, "replace")) in own for page, own in _EASTERN.items())
    western = not lines or language_of(" ".join(lines)) in _WESTERN
    return symbol or ("" if western or not any(fits) else lines[0])


def _garbled(text: str) -> bool:
    """Western words have an accent here and there, but another script turns into nothing else.

    The library alone took 50 of 50 English files with one line of Windows-1251 for Windows-1252.
    """
    odd = [
        (len(word) - len(word.encode("ascii", "ignore")), len(word))
        for word in _WORD.findall(text)
        if not word.isascii() and any(map(str.isalpha, word))
    ]
    crowded = sum(high for high, length in odd if high >= max(3, 0.7 * length))
    return crowded >= max(8, 0.6 * sum(high for high, _ in odd))


def unix_newlines(text: str) -> str:
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    packed = path.suffix.lower() == ".gz"
    try:
        with gzip.open(path) if packed else path.open("rb") as file:
            data = file.read(limit + 1)
    except FileNotFoundError:
        raise BadInput(f"{path}: no such file") from None
    except IsADirectoryError:
        raise BadInput(f"{path}: this is a folder, and a file is needed") from None
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise BadInput(f"{path}: not a complete gzip file") from None
    except OSError as error:
        raise BadInput(f"{path}: cannot be read: {error.strerror}") from None
    if len(data) > limit:
        unpacked = " when unpacked" if packed else ""
        raise BadInput(f"{path}: larger than the limit of {limit:,} bytes{unpacked}")
    return data
