"""Parse what a browser's "Copy as cURL" gives. Nothing in it is ever run, and no file is read."""

import re
import shlex
from base64 import b64encode
from dataclasses import dataclass, field
from urllib.parse import quote

from spine.errors import BadInput

MAX_BYTES = 1_000_000
_DATA = (
    "-d",
    "--data",
    "--data-raw",
    "--data-binary",
    "--data-ascii",
    "--data-urlencode",
    "--json",
)
_HEADERS = {"-b": "Cookie", "--cookie": "Cookie", "-A": "User-Agent", "--user-agent": "User-Agent"}
_HEADERS |= {"-e": "Referer", "--referer": "Referer"}
_WITH_VALUE = (*_DATA, *_HEADERS, "-H", "--header", "-X", "--request", "--url", "-u", "--user")
_HARMLESS = re.compile(
    r"-[sSLkivNgf]+|--(compressed|insecure|location|silent|show-error|globoff|no-buffer|include"
    r"|verbose|fail|http[\d.]+)"
)
_QUOTED = re.compile(r"""\$'((?:[^'\\]|\\.)*)'|'[^']*'|"(?:[^"\\]|\\.)*"|\\\n|\\.""", re.S)


@dataclass
class Copied:
    url: str = ""
    method: str = ""
    headers: dict[str, str] = field(default_factory=dict)
    data: str | None = None


def parse_curl(text: str) -> Copied:
    program, *words = _words(text.strip().removeprefix("$ ")) or [""]
    if program.lower() not in ("curl", "curl.exe"):
        raise BadInput(
            "This is no cURL command. In the browser's Network panel, right-click the request "
            "that carried your message, and choose Copy as cURL."
        )
    copied, rest = Copied(), iter(words)
    for word in rest:
        flag, value = word.partition("=")[::2] if word.startswith("--") else (word[:2], word[2:])
        if flag in _WITH_VALUE:
            _take(copied, flag, value or next(rest, ""))
        elif word.startswith("-") and not _HARMLESS.fullmatch(word):
            raise BadInput(f"The command has {flag[:30]}, which spine cannot send. Take it out.")
        elif not word.startswith("-"):
            _take(copied, "--url", word)
    if not copied.url:
        raise BadInput("The command has no address.")
    copied.method = copied.method or ("GET" if copied.data is None else "POST")
    return copied


def _take(copied: Copied, flag: str, value: str) -> None:
    if flag == "--url":
        if copied.url:
            raise BadInput("Give one cURL command, with one address and nothing after it.")
        copied.url = re.sub(r"\\([][{}])", r"\1", value)
    elif flag in ("-H", "--header"):
        name, _, content = value.partition(":")
        copied.headers |= {name.strip(): content.strip()} if content.strip() else {}
    elif flag in _HEADERS:
        copied.headers[_HEADERS[flag]] = value
    elif flag in ("-u", "--user"):
        copied.headers["Authorization"] = f"Basic {b64encode(value.encode()).decode()}"
    elif flag in ("-X", "--request"):
        copied.method = value.upper()
    elif value.startswith("@") and flag != "--data-raw":
        raise BadInput("The command reads its body from a file. Put the body in the command.")
    else:
        if flag == "--data-urlencode":
            name, equals, content = value.partition("=")
            value = name + equals + quote(content)
        copied.data = value if copied.data is None else f"{copied.data}&{value}"


def _words(text: str) -> list[str]:
    if re.search(r'\^"| \^\n', text):  # for Windows, where a caret escapes the next character
        text = re.sub(
            r"\^(.)", r"\1", text.replace(" ^\n", " ").replace("^\n\n", "^\n"), flags=re.S
        )
    try:
        return shlex.split(_QUOTED.sub(_in_plain_quotes, text).rstrip("; \n"))
    except ValueError:
        raise BadInput("A quote in the command is not closed. Copy the whole of it.") from None


def _in_plain_quotes(found: re.Match[str]) -> str:
    """shlex knows neither bash's $'...' nor a line that goes on."""
    if found[1] is None:
        return " " if found[0] == "\\\n" else found[0]
    text = found[1].encode("latin-1", "backslashreplace").decode("unicode_escape")
    return shlex.quote(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
