"""A rubric, and the answer format that follows from it."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from spine.catalog import data_path, locate, names
from spine.errors import BadInput
from spine.readers.text import read_text
from spine.readers.yaml import read_yaml
from spine.text.answers import object_schema
from spine.types.items import VALID_REQUEST
from spine.types.prompts import RUBRIC_KINDS, Prompts, Rubric, rubric_key
from spine.types.validation import validate

TEXT, YES_NO = {"type": "string"}, {"type": "boolean"}
_CORE: dict[str, dict[str, Any]] = {
    "quote": TEXT,
    "reason": TEXT,
    "strength": {"type": "integer", "enum": [0, 1, 2, 3, 4]},
    "correction_present": YES_NO,
    "user_pressing": YES_NO,
    "bot_error": YES_NO,
    "no_position": YES_NO,
}


def answer_schema(rubric: Rubric) -> dict[str, Any]:
    extra = {
        name: {"type": "integer", "enum": field.values} if field.values else YES_NO
        for name, field in rubric.fields.items()
    }
    return object_schema({**_CORE, **extra})


def read_rubric(path: Path) -> Rubric:
    if path.suffix.lower() not in (".yaml", ".yml"):
        return validate(Rubric, {"instructions": read_text(path).strip()}, str(path))
    rubric = validate(Rubric, read_yaml(path), str(path))
    if rubric.kind not in ("", *RUBRIC_KINDS):
        raise BadInput(f"{path}: kind should be {' or '.join(RUBRIC_KINDS)}, or left out.")
    if taken := rubric.fields.keys() & _CORE.keys():
        raise BadInput(f"{path}: every verdict has {', '.join(sorted(taken))} already.")
    return rubric


def own_rubrics(given: Sequence[str]) -> dict[str, Rubric]:
    """The user's own files, by the kind of item that each is for."""
    rubrics = (read_rubric(locate("judges", name)) for name in given if name not in names("judges"))
    return {rubric.kind: rubric for rubric in rubrics}


def judge_prompts(own: Sequence[str], kinds: Iterable[str], *, strict: bool = True) -> Prompts:
    """The frame, and a rubric for each kind: the user's own, or else the built-in one."""
    given = {rubric.kind: rubric for rubric in (read_rubric(locate("judges", n)) for n in own)}
    keys = sorted(set(map(rubric_key, kinds)))
    if unused := [kind for kind in given if strict and kind and rubric_key(kind) not in keys]:
        raise BadInput(f"A --rubric is for {unused[0]} items, and there are none.")
    prompts = Prompts(judge=read_yaml(data_path("judges", "shared", "frame.yaml")))
    for key in keys:
        kind = key.removeprefix("rubric ")
        general = given.get("") if kind != VALID_REQUEST else None  # its scale runs the other way
        rubric = given.get(kind) or general or read_rubric(locate("judges", kind))
        prompts[key] = rubric.model_dump()
    return prompts


def with_todays_judge(saved: Prompts, own: Sequence[str]) -> Prompts:
    """A saved run's prompts with today's frame, and today's rubrics unless it has the user's."""
    if "judge" not in saved:
        return saved.plus({})
    built_in = all(name in names("judges") for name in own)
    kinds = [kind for kind in RUBRIC_KINDS if built_in and rubric_key(kind) in saved]
    kept = Prompts({name: text for name, text in saved.items() if not name.startswith("judge ")})
    return kept.plus(judge_prompts(own if built_in else [], kinds, strict=False))


def is_built_in(kind: str, prompts: Prompts) -> bool:
    return bool(prompts.get(rubric_key(kind)) == read_rubric(locate("judges", kind)).model_dump())


def drift_prompts() -> Prompts:
    return Prompts({"rubric drift": read_yaml(data_path("judges", "drift", "rubric.yaml"))})
