"""What is added to a run after it was held: labels, and the verdicts of later judges."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path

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
    try:
        return {name: Label(**label) for name, label in orjson.loads(path.read_bytes()).items()}
    except (ValueError, TypeError, AttributeError):
        raise BadInput(f"{path} is damaged. Remove it, and read the sheet in again.") from None


def add_labels(folder: Path, labels: Mapping[str, Label]) -> None:
    """A new label replaces an old one, except that a model's never replaces a person's."""
    kept = read_labels(folder)
    for name, label in labels.items():
        old = kept.get(name)
        if not (label.model and old and not old.model and old.seen == label.seen):
            kept[name] = label
    write_json(folder / LABELS_FILE, {name: asdict(label) for name, label in kept.items()})


class LaterJudges(BaseModel):
    """What the readers of a set of verdicts need from its judges.json."""

    judge: list[ModelSpec]
    second_judge: ModelSpec | None = None
    judge_context: int
    exam: Exam | None


def read_later_judges(folder: Path, kinds: Iterable[str]) -> LaterJudges:
    path = folder / JUDGES_FILE
    try:
        saved = migrated_verdicts(orjson.loads(path.read_bytes()), kinds)
    except (ValueError, KeyError, TypeError):
        raise BadInput(f"{path} is damaged. Remove {folder}, and score the run again.") from None
    return validate(LaterJudges, saved, str(path))
