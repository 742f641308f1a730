"""Check what a user gave against a model, and name each problem in plain words."""

import json
import re
from contextlib import suppress
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from spine.errors import BadInput

M = TypeVar("M", bound=BaseModel)
_BOOLEANS = {"true": "true", "yes": "true", "false": "false", "no": "false"}


def validate(model: type[M], data: Any, source: str = "") -> M:
    try:
        return model.model_validate(data)
    except ValidationError as invalid:
        lines = []
        for error in invalid.errors():
            place = ".".join(part for part in error["loc"] if isinstance(part, str))
            cause = error["msg"].removeprefix("Value error, ")
            if error["type"] == "extra_forbidden":
                cause = "no such setting"
            elif error["type"] == "model_type":
                cause = "expected `name: value` lines"
            lines.append(": ".join(filter(None, (source, place, cause))))
        raise BadInput("\n".join(lines)) from None


def spelled_value(value: Any) -> Any:
    """Flags and YAML give text; a provider wants the number or boolean that it spells."""
    if isinstance(value, dict):
        return {name: spelled_value(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [inner if str(inner).isalpha() else spelled_value(inner) for inner in value]
    if isinstance(value, str):
        with suppress(ValueError):
            return json.loads(_BOOLEANS.get(value.lower()) or re.sub(r"^(-?)\.", r"\g<1>0.", value))
    return value
