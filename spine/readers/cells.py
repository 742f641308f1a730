"""What a cell of a workbook shows."""

import re
from datetime import datetime, time
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

_PIECE = re.compile(
    r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|(General|.)', re.S | re.I
)
_DIGITS = re.compile(r"([#0?,]*)(?:\.([#0?]*))?")
_SECTIONS = re.compile(r'(?:"[^"]*"|\\.|[^;])+')


def shown(cell: Any) -> str:
    """Raises ValueError for a format that would show a number in a way that is not known here."""
    value = cell.value
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float):
        return _number(Decimal(f"{value:.15g}"), cell.number_format or "General")
    return str(value.date() if isinstance(value, datetime) and value.time() == time() else value)


def _number(value: Decimal, form: str) -> str:
    if form in ("General", "@"):
        return f"{float(value):.15g}"
    sections = _SECTIONS.findall(form) or [""]  # for positive numbers, negative ones and zero
    place = 1 if value < 0 else 2 if not value else 0
    section, sign = (
        (sections[place], "") if place < len(sections) else (sections[0], "-" * (value < 0))
    )
    before, digits, after, value = "", "", "", abs(value)
    for piece in _PIECE.finditer(section):
        code = piece[4] or ""
        if (
            re.match(r"\[[<>=]", piece[0])
            or code in ("E", "e", "/")
            or (after and code in ("0", "#"))
        ):
            raise ValueError(form)
        value *= 100 if code == "%" else 1
        if not after and (code.lower() == "general" or (code and code in "#0?.,")):
            digits += code
        elif digits:
            after += "".join(filter(None, piece.groups()))
        else:
            before += "".join(filter(None, piece.groups()))
    return f"{sign}{before}{_digits(value, digits) if digits else ''}{after}".strip()


def _digits(value: Decimal, form: str) -> str:
    if form.lower() == "general":
        return f"{float(value):.15g}"
    if not (found := _DIGITS.fullmatch(form)) or found[1].endswith(","):
        raise ValueError(form)
    whole, places = found[1], found[2] or ""
    rounded = value.scaleb(len(places)).to_integral_value(ROUND_HALF_UP).scaleb(-len(places))
    left, _, right = f"{rounded:{',' * (',' in whole)}.{len(places)}f}".partition(".")
    left = left.lstrip("0").zfill(whole.count("0"))
    right = right.rstrip("0").ljust(places.count("0"), "0")
    return f"{left}.{right}" if right else left
