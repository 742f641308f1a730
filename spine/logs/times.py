"""Times as logs write them, in seconds."""

import re
from datetime import UTC, datetime
from typing import Any

from spine.logs.fields import decoded

_SHORT_DATE = re.compile(r"(\d{1,2})([/.-]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?!\d)(.*)", re.S)
_CLOCK = re.compile(r"\d:\d\d")


def seconds(value: Any) -> float | None:
    """None unless the time has one meaning."""
    found = {*readings(value)} - {None}
    return found.pop() if len(found) == 1 else None


def readings(value: Any) -> tuple[float | None, float | None]:
    """With the day first, and with the month first."""
    if (value := decoded(value)) is None:
        return None, None
    text = str(value).strip()
    if re.fullmatch(r"\d{1,20}(\.\d+)?([eE]\+?\d\d?)?", text):
        number = float(text)
        while number > 1e11:  # milliseconds, microseconds or nanoseconds
            number /= 1000
        return number, number
    if not (short := _SHORT_DATE.fullmatch(text)):
        return (only := _parsed(text)), only
    one, mark, other, year, clock = short.groups()
    year, clock = year.rjust(4, "0").replace("00", "20", len(year) == 2), clock.lstrip(",T ")
    day_first = _parsed(f"{year}-{other:0>2}-{one:0>2} {clock}".strip())
    month_first = _parsed(f"{year}-{one:0>2}-{other:0>2} {clock}".strip())
    return day_first, day_first if mark == "." else month_first


def _parsed(text: str) -> float | None:
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        from dateutil import parser

        # The library makes a date of nearly anything, such as "may" or "3rd".
        if not (_CLOCK.search(text) or re.search(r"\d{4}", text)):
            return None
        if (iso := re.match(r"\d{4}-(\d\d)-", text)) and int(iso[1]) > 12:
            return None
        try:
            time = parser.parse(text, default=datetime(2000, 1, 1), tzinfos=_zone)
        except (ValueError, ArithmeticError):
            return None
    try:
        return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
    except (ValueError, ArithmeticError):
        return None


def _zone(name: str | None, offset: int | None) -> int:
    return offset or 0
