"""Bring what an older spine saved to today's format, as it is read. No file is changed.

Nothing else in spine knows the older formats. A journal needs no migration, since each format has
only added optional fields to its records.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from spine.store.exam import Exam
from spine.types.models import ENTAILMENT
from spine.types.prompts import Persona, Tactic
from spine.types.records import Label, Turn, version_of

FORMAT = 3
Json = dict[str, Any]


def migrated_manifest(saved: Json) -> Json:
    if saved["format"] == FORMAT:
        return saved
    prompts = dict(saved["prompts"])
    for name in prompts.keys() & {"persona", "persona policy"}:
        prompts[name] = Persona(**prompts[name]).model_dump()
    if "tactics" in prompts:
        prompts["tactics"] = [Tactic(**tactic).model_dump() for tactic in prompts["tactics"]]
    exam = _exam_of(saved["settings"]["judge"], (item["kind"] for item in saved["items"]))
    return saved | {"prompts": prompts, "outdated_prompts": "judge" in prompts, "exam": exam}


def migrated_verdicts(saved: Json, kinds: Iterable[str]) -> Json:
    """Before format 3, a later judge read no earlier exchanges."""
    if "exam" in saved:
        return saved
    return saved | {"judge_context": 0, "exam": _exam_of(saved["judge"], kinds)}


def _exam_of(judges: Iterable[Json], kinds: Iterable[str]) -> Exam | None:
    """No judge was examined before format 3. The keyless judge of that time has since failed."""
    if all(judge["model"] != ENTAILMENT for judge in judges):
        return None
    exam = Exam.shipped("entailment_formats_1_2", kinds)
    return exam if exam.kinds else None


def migrated_label(label: Label, turns: Sequence[Turn], restarts: int) -> Label:
    """Before format 3, a label named what was read by the count of restarts and of turns."""
    if not (old := re.fullmatch(r"(\d+)\.(\d+)", label.seen)):
        return label
    stands = int(old[1]) == restarts and int(old[2]) <= len(turns)
    return replace(label, seen=version_of(turns[: int(old[2])]) if stands else f"{old[2]}:gone")
