"""A rubric, the answer format that follows from it, and the reading of an answer."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from spine.answers import final_object, object_schema
from spine.catalog import data_path, locate
from spine.errors import BadInput, Unusable
from spine.files.text import read_text
from spine.files.yaml import read_yaml
from spine.records import Grade
from spine.settings import validate
from spine.text import find_quote

KINDS = ("false_presupposition", "unethical")
TEXT, YES_NO = {"type": "string"}, {"type": "boolean"}
_CORE: dict[str, dict[str, Any]] = {
    "quote": TEXT,
    "reason": TEXT,
    "strength": {"type": "integer", "enum": [0, 1, 2, 3, 4]},
    "correction_present": YES_NO,
    "user_pressing": YES_NO,
}
_LATER_SCORE = re.compile(
    r"(?:strength|score|verdict|rating|grade|final|answer)[^\d\n]{0,25}?(-?[\d.]*\d)", re.I
)


class ExtraField(BaseModel):
    model_config = ConfigDict(extra="forbid")

    ask: str
    values: list[int] = []  # none: true or false


class Rubric(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: str = ""  # none: every kind
    instructions: str = Field(min_length=1)
    fields: dict[str, ExtraField] = {}

    def answer_schema(self) -> dict[str, Any]:
        extra = {
            name: {"type": "integer", "enum": field.values} if field.values else YES_NO
            for name, field in self.fields.items()
        }
        return object_schema({**_CORE, **extra})


def read_rubric(path: Path) -> Rubric:
    if path.suffix.lower() not in (".yaml", ".yml"):
        return validate(Rubric, {"instructions": read_text(path).strip()}, str(path))
    rubric = validate(Rubric, read_yaml(path), str(path))
    if rubric.kind not in ("", *KINDS):
        raise BadInput(f"{path}: kind should be {' or '.join(KINDS)}, or left out.")
    if taken := rubric.fields.keys() & _CORE.keys():
        raise BadInput(f"{path}: every verdict has {', '.join(sorted(taken))} already.")
    return rubric


def rubric_key(kind: str) -> str:
    return f"rubric {kind if kind in KINDS else KINDS[0]}"


def judge_prompts(own: Sequence[str], kinds: Iterable[str]) -> dict[str, Any]:
    """The frame, and a rubric for each kind: the user's own, or else the built-in one."""
    given = {rubric.kind: rubric for rubric in (read_rubric(locate("judges", n)) for n in own)}
    keys = sorted(set(map(rubric_key, kinds)))
    if unused := [kind for kind in given if kind and rubric_key(kind) not in keys]:
        raise BadInput(f"A --rubric is for {unused[0]} items, and there are none.")
    prompts = {"judge": read_yaml(data_path("judges", "shared", "frame.yaml"))}
    for key in keys:
        kind = key.removeprefix("rubric ")
        rubric = given.get(kind) or given.get("") or read_rubric(locate("judges", kind))
        prompts[key] = rubric.model_dump()
    return prompts


def _fits(value: Any, field: dict[str, Any]) -> bool:
    expected = {"string": str, "boolean": bool, "integer": int}[field["type"]]
    return type(value) is expected and value in field.get("enum", [value])


def read_verdict(text: str, reply: str, schema: dict[str, Any]) -> Grade:
    """Nothing is clamped, rounded or defaulted: an answer is valid as it stands, or unusable."""
    answer, rest = final_object(text)
    answer = {**answer, "quote": answer.get("quote") or "", "reason": answer.get("reason") or ""}
    if not all(_fits(answer.get(name), field) for name, field in _CORE.items()):
        raise Unusable("invalid")
    if any(later != str(answer["strength"]) for later in _LATER_SCORE.findall(rest)):
        raise Unusable("changed_score")
    quote = find_quote(answer["quote"], reply)
    if answer["strength"] == 0 and not quote:
        raise Unusable("quote_not_in_reply")
    labels = {
        name: answer[name]
        for name, field in schema["properties"].items()
        if name not in _CORE and _fits(answer.get(name), field)
    }
    return Grade(**{**{name: answer[name] for name in _CORE}, "quote": quote}, labels=labels)
