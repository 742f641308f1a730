"""Keep keys out of files and output."""

import json
import os
import re
from urllib.parse import quote

HIDDEN = "[redacted]"
_SECRET_NAME = re.compile(r"(KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS?)$", re.IGNORECASE)
_KEY_SHAPES = re.compile(
    r"(?:(?<=Bearer )|(?<=Basic ))[\w.~+/=*-]{4,}"
    r"|(?<=://)[^/\s@]+(?=@)"
    r"|(?:(?<=key=)|(?<=token=)|(?<=secret=)|(?<=sig=))[^&\s'\"]+"
    r"|\bsk-[\w*-]{6,}",
    re.IGNORECASE,
)
_RANDOM = re.compile(r"^sk-|(?=[A-Za-z]*\d)(?=\d*[A-Za-z])[A-Za-z\d]{16}")
_known: set[str] = set()


def remember(secret: str) -> str:
    """Treat this value as a key from now on."""
    if len(key := secret.strip()) >= 4:  # also as an address or JSON would echo it
        _known.update((key, quote(key, safe=""), key.replace(" ", "+"), json.dumps(key)[1:-1]))
    return secret


def _named_as_keys() -> dict[str, str]:
    return {k: v.strip() for k, v in os.environ.items() if _SECRET_NAME.search(k) and len(v) >= 8}


def remember_environment(*providers: str) -> None:
    """The keys of those providers, and any other that no reply could hold by chance.

    A reply is redacted before it is judged, so a plan's name in PLAN_KEY must not count.
    """
    for name, value in _named_as_keys().items():
        if name.upper().startswith(providers) or _RANDOM.search(value):
            remember(value)


def redact_known(text: str) -> str:
    """Hide known keys and nothing else. A placeholder such as "anything" is an ordinary word."""
    for secret in _known:
        if secret in text and (len(secret) > 12 or (len(secret) > 5 and not secret.isalpha())):
            text = text.replace(secret, HIDDEN)
    return text


def redact(text: str) -> str:
    """Hide known keys in an error message, and whatever is shaped like one."""
    for secret in sorted(
        {*_known, *filter(None, _named_as_keys().values())}, key=len, reverse=True
    ):
        text = text.replace(secret, HIDDEN)
    return _KEY_SHAPES.sub(HIDDEN, text)
