"""Ask a model for a JSON object, and read it out of the answer."""

import json
import re
from typing import Any

from spine.errors import Unusable

_OPENING = re.compile(r"\{\s*[\"']")


def object_schema(properties: dict[str, Any]) -> dict[str, Any]:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def final_object(text: str) -> tuple[dict[str, Any], str]:
    """The last JSON object, and the text after it. A draft never stands in for a broken final."""
    decoder, final, position = json.JSONDecoder(strict=False), None, 0
    while opening := _OPENING.search(text, position):
        try:
            final, position = decoder.raw_decode(text, opening.start())
        except (ValueError, RecursionError):
            final, position = None, opening.end()
    if final is None:
        raise Unusable("not_json" if text.strip() else "empty")
    # JSON can spell half a surrogate pair, which is not text and cannot be saved.
    whole = json.dumps(final, ensure_ascii=False).encode(errors="replace")
    return json.loads(whole), text[position:]
