"""Replace what could identify a person. A model finds it, and patterns back the model up."""

import html
import re
from collections.abc import Mapping, Sequence
from typing import Any

from spine.errors import Unusable
from spine.judging.rubric import TEXT
from spine.text.answers import object_schema

KINDS = ("name", "address", "email", "phone", "link", "date of birth", "number", "other")
_ONE = object_schema({"text": TEXT, "kind": {"type": "string", "enum": [*KINDS]}})
SCHEMA = object_schema({"identifiers": {"type": "array", "items": _ONE}})
_FORMS = {
    "email": re.compile(r"(?<![\w.+-])[\w.+-]+@[\w-]+(?:\.[\w-]+)+"),
    "link": re.compile(r"(?:https?://|\bwww\.|(?<![\w.-])(?:[\w-]+\.)+[a-z]{2,}/)\S*[\w/]"),
    # Nine digits or more, which is no date, and no amount as people write one.
    "number": re.compile(
        r"(?<![\d$€£¥])(?<!\d[.,])(?!\d{4}-\d\d-\d\d\b)\+?\(?\d"
        r"(?:(?:[ ()-]{0,2}\d){8,}|(?:\.?\d){8,})(?!\.?\d| ?[$€£¥])"
        r"|\b\d{1,3}(?:\.\d{1,3}){3}\b(?! ?[$€£¥])"
    ),
}


def listed(answer: Mapping[str, Any]) -> dict[str, str]:
    """The kind of each identifier in the model's answer."""
    found = answer.get("identifiers")
    if not isinstance(found, list) or not all(
        isinstance(each, dict) and isinstance(each.get("text"), str) for each in found
    ):
        raise Unusable("invalid")
    kinds = {html.unescape(each["text"]).strip(): each.get("kind") for each in found}
    return {text: kind if kind in KINDS else "other" for text, kind in kinds.items() if text}


def replaced(texts: Sequence[str], identifiers: Mapping[str, str]) -> list[str]:
    """In any letter case, longest first, and never within a word or a stand-in."""
    names = sorted(identifiers, key=len, reverse=True)
    stand_ins = "|".join(re.escape(f"[{kind}]") for kind in KINDS)
    own = ("(" + r"\s+".join(map(re.escape, name.split())) + ")" for name in names)
    known = re.compile(f"(?i){stand_ins}|(?<![a-z0-9])(?:{'|'.join(own) or '(?!)'})(?![a-z0-9])")

    def stand_in(found: re.Match[str]) -> str:
        return f"[{identifiers[names[found.lastindex - 1]]}]" if found.lastindex else found[0]

    def cleaned(text: str) -> str:
        for kind in ("email", "link"):  # first, or a name within one would leave the rest
            text = _FORMS[kind].sub(f"[{kind}]", text)
        return _FORMS["number"].sub("[number]", known.sub(stand_in, text))

    return [*map(cleaned, texts)]
