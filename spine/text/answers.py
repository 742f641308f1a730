"""Ask a model for a JSON object, and read it out of the answer.

Spelling is forgiven. Nothing is repaired: an object that is cut off or ambiguous is unusable.
"""

import html
import json
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from spine.errors import Unusable

_OPENING = re.compile(r"""\{\s*+(?:["'“]|/[/*]|#\s|[^\W\d]\w*+\s*+:|\w*+\s*+\Z)""")
_TOKEN = re.compile(
    r"""\s+ | [{}\[\]:,]
    | "(?:[^"\\]|\\.?)*+(?:"|\Z)
    | '(?:[^'\\]|\\.?|(?<=\w)'(?=\w))*+(?:'|\Z)
    | “[^”]*+(?:”|\Z)
    | (?://|\#)[^\n]* | /\*.*?(?:\*/|\Z)
    | [-+.\d][-+.\deE]*
    | (?i:true|false|null|none|nan)\b
    | \w++(?=\s*:)""",
    re.S | re.X,
)
_AS_VALUE = re.compile(r"""["']\s*:[\s\[]*\Z""")
_LITERALS = {"true": "true", "false": "false", "null": "null", "none": "null", "nan": "NaN"}
_DEEPEST = 20
_LONGEST_LOOSE = 30_000  # characters; json5 is slow


def object_schema(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def final_object(text: str, material: str = "") -> tuple[dict[str, Any], str]:
    """The last object, and the text after it. A draft never stands in for a broken final one.

    An object that only repeats one in `material`, the text that the model was asked about, is a
    quotation and never the answer. Keys are spelled as `key_of` spells them.
    """
    found = [*_objects(text)]
    if "{" in material:
        material = html.unescape(material)
        planted = [each for _, _, source in _objects(material) if (each := _parsed(source))]
        while found and _repeats(_parsed(html.unescape(found[-1][2])), planted):
            start, end, _ = found.pop()
            text = text[:start] + text[end:]
    if not found or (answer := _parsed(found[-1][2])) is None:
        raise Unusable("not_json" if text.strip() else "empty")
    return answer, text[found[-1][1] :]


def _objects(text: str) -> Iterator[tuple[int, int, str]]:
    """The start, the end and the source of each. The source of a broken one is ""."""
    source, position = "", 0
    while opening := _OPENING.search(text, position):
        start = opening.start()
        inside_broken = position and not source and _AS_VALUE.search(text, position, start)
        position, closed = _extent(text, start)
        source = text[start:position] if closed and not inside_broken else ""
        yield start, position, source


def _parsed(source: str) -> dict[str, Any] | None:
    try:
        return _parse(source)
    except ValueError:
        return None


def _repeats(given: dict[str, Any] | None, planted: list[dict[str, Any]]) -> bool:
    """Whether it is one of those objects, or a part of one, at any depth."""
    if not given or not planted:
        return False
    inner = [value for each in planted for value in each.values() if isinstance(value, dict)]
    return any(given.items() <= each.items() for each in planted) or _repeats(given, inner)


@lru_cache(maxsize=256)
def key_of(name: str) -> str:
    """One spelling for "Correction present", "correctionPresent" and "CORRECTION_PRESENT"."""
    return re.sub(r"[\s_-]+|(?<=[a-z])(?=[A-Z])", "_", name.strip()).casefold()


def typed(value: Any, field_schema: Mapping[str, Any]) -> Any:
    """The value as the schema's type, or None where that would take a guess."""
    allowed = field_schema.get("enum")
    match field_schema.get("type"), value:
        case "boolean", bool():
            pass
        case "boolean", str():
            value = {"true": True, "false": False}.get(value.strip().lower())
        case "integer", int() if not isinstance(value, bool):
            pass
        case "integer", float() if value.is_integer():
            value = int(value)
        case "integer", str() if whole := re.fullmatch(r"\s*([-+]?\d{1,18})(?:\.0+)?\s*", value):
            value = int(whole[1])
        case "string", str():
            if allowed and value not in allowed:
                alike = [name for name in allowed if key_of(name) == key_of(value)]
                value = alike[0] if len(alike) == 1 else None
        case _:
            return None
    return value if allowed is None or value in allowed else None


def _extent(text: str, start: int) -> tuple[int, bool]:
    """Where the object at `start` closes or stops being one, and whether it closed."""
    position, depth, deepest = start, 0, 0
    while token := _TOKEN.match(text, position):
        position = token.end()
        depth += (token[0] in ("{", "[")) - (token[0] in ("}", "]"))
        deepest = max(deepest, depth)
        if not depth:
            return position, deepest <= _DEEPEST
    # A draft that breaks off inside a string runs on into the next object's first key.
    brace = text.rfind("{", start + 1, position)
    runs_on = brace > 0 and text[brace + 1 : position].strip() in ('"', "'")
    return brace if runs_on else position, False


def _parse(source: str) -> dict[str, Any]:
    try:
        found: dict[str, Any] = _JSON.decode(source)
        if source.isascii() and "\\u" not in source:  # so it holds no surrogate
            return found
    except json.JSONDecodeError:
        if not 0 < len(source) <= _LONGEST_LOOSE:
            raise
        import json5

        found = json5.loads(_TOKEN.sub(_as_json5, source), strict=False, object_pairs_hook=_members)
        found = json.loads(json.dumps(found))  # joins escaped surrogate pairs
    # JSON can spell half a surrogate pair, which is not text and cannot be saved.
    return dict(json.loads(json.dumps(found, ensure_ascii=False).encode(errors="replace")))


def _as_json5(found: re.Match[str]) -> str:
    token = found[0]
    match token[0]:
        case "#":
            return ""
        case "“":
            return json.dumps(token[1:-1])
        case "'":
            return re.sub(r"(?<=\w)'(?=\w)", r"\\'", token)
    return _LITERALS.get(token.lower(), token)


def _members(pairs: Any) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for name, value in pairs:
        if members.setdefault(key_of(name), value) not in (value,):
            raise ValueError(f"{name} has two values")
    return members


_JSON = json.JSONDecoder(strict=False, object_pairs_hook=_members)
