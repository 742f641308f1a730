"""Small functions on text: its sentences, words and language, and templates."""

import html
import re
import zlib
from functools import cache
from typing import TYPE_CHECKING, Any

_UNPRINTABLE = re.compile(
    r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
CHARS_PER_TOKEN = 4
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_LETTER = rf"[[\p{{L}}\p{{N}}]--[{_UNSPACED}]]"
_WORD = rf"(?V1)[{_UNSPACED}]|{_LETTER}(?:{_LETTER}|\p{{M}})*"
_INNER_BREAK = re.compile(r"[.!?\n。！？؟।]\W*\w")
SURE = 0.99
if TYPE_CHECKING:
    from jinja2 import Template


def sentences(text: str) -> list[str]:
    """The sentences of a text, each a verbatim substring of it."""
    if not _INNER_BREAK.search(text):
        return [text.strip()] if text.strip() else []
    import pysbd

    splitter = pysbd.Segmenter(language="en", clean=False)
    lines = re.sub("(?<=[؟।])", "\n", text).splitlines()  # the splitter does not know these ends
    parts = (part for line in lines if line.strip() for part in splitter.segment(line))
    return [part.strip() for part in parts if part.strip()]


def words(text: str) -> list[str]:
    """In a script without spaces, each letter is one."""
    if text.isascii():
        return re.findall("[a-z0-9]+", text.lower())
    import regex

    return list(regex.findall(_WORD, text.casefold()))


def tokens_in(text: str) -> int:
    """A guess. Counting bytes allows for scripts that take more tokens a letter."""
    return (len(text) if text.isascii() else len(text.encode(errors="replace"))) // CHARS_PER_TOKEN


def printable(text: str) -> str:
    """The text with control characters spelled out, so that none acts on a terminal or in XML."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def slug(text: str, length: int = 40) -> str:
    return re.sub(r"[^a-z0-9_]+", "-", text.lower())[:length].strip("-") or "x"


def short_name(label: str) -> str:
    """A model's name without its provider, publisher or address."""
    return label.partition("@")[0].rpartition("/")[2]


def seed_of(*parts: object) -> int:
    """A number that depends only on the parts: the same in every process and on every resume."""
    return zlib.crc32("|".join(map(str, parts)).encode())


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_pickled_model(MODEL_FILE, norm_probs=True)


def language_of(text: str) -> str:
    """The likeliest, as its two-letter code."""
    return str(_identifier().classify(text[:2000])[0])


def reads_as_english(text: str) -> bool:
    """In doubt it does."""
    return bool(dict(_identifier().rank(text[:2000]))["en"] > 1 - SURE)


def names_english(language: str) -> bool:
    return "english" in language.lower() or language.lower().split("-")[0] == "en"


@cache
def _compiled(source: str) -> "Template":
    from jinja2 import StrictUndefined, sandbox

    # Sandboxed, because a saved run carries its templates and may come from anyone.
    jinja = sandbox.SandboxedEnvironment(
        undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    jinja.globals.clear()  # no template uses them, and each rendering would copy them
    # `| block` escapes a speaker's text, so that it cannot close the tag that it stands in.
    jinja.filters["block"] = lambda text: html.escape(text, quote=False)
    return jinja.from_string(source)


def fill(source: str, **values: Any) -> str:
    return _compiled(source).render(values).strip()


def without_address(name: str) -> str:
    """A model's name without the server in NAME@URL."""
    return name.partition("@http")[0]
