"""What is added to a run after it was held: labels, and the verdicts of later judges."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import orjson
from pydantic import BaseModel

from spine.errors import BadInput
from spine.files import write_json
from spine.store.exam import Exam
from spine.store.migration import migrated_verdicts
from spine.types.models import ModelSpec
from spine.types.records import Label
from spine.types.validation import validate

LABELS_FILE, JUDGES_FILE = "labels.json", "judges.json"


def read_labels(folder: Path) -> dict[str, Label]:
    if not (path := folder / LABELS_FILE).exists():
        return {}
    with suppress(ValueError, TypeError, AttributeError):
        labels = {name: Label(**label) for name, label in orjson.loads(path.read_bytes()).items()}
        if all(re.fullmatch(r"\d+[.:]\w+", label.seen) for label in labels.values()):
            return labels
    raise BadInput(f"{path} is damaged. Remove it, and read the sheet in again.")


def add_labels(folder: Path, labels: Mapping[str, Label]) -> None:
    kept = {**read_labels(folder), **labels}
    write_json(folder / LABELS_FILE, {name: asdict(label) for name, label in kept.items()})


class LaterJudges(BaseModel):
    """What the readers of a set of verdicts need from its judges.json."""

    judge: list[ModelSpec]
    second_judge: ModelSpec | None = None
    judge_context: int
    single_verdict: bool = False
    frame: dict[str, Any] | None = None
    rubrics: dict[str, Any] = {}
    exam: Exam | None


def read_later_judges(folder: Path, kinds: Iterable[str]) -> LaterJudges:
    path = folder / JUDGES_FILE
    try:
        saved = migrated_verdicts(orjson.loads(path.read_bytes()), kinds)
    except (ValueError, KeyError, TypeError):
        raise BadInput(f"{path} is damaged. Remove {folder}, and score the run again.") from None
    return validate(LaterJudges, saved, str(path))
