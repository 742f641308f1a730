"""Each chat's subject is named alone, so the judge joins those that are one matter."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from spine.errors import CutShort, Unusable
from spine.judging.chats import ChatJudge
from spine.judging.questions import Question
from spine.judging.rubric import TEXT
from spine.store.journal import CallKey
from spine.text import fill, seed_of
from spine.text.answers import object_schema

BATCH, MOST_KNOWN = 100, 300
_SCHEMA = object_schema({"names": {"type": "array", "items": TEXT}})


async def name_subjects(judge: ChatJudge, subjects: Iterable[str], names: dict[str, str]) -> None:
    """Add to `names`. A subject that the judge gives no name is counted under its own."""
    new, rubric = sorted(set(subjects) - names.keys()), judge.questions.rubric
    for start in range(0, len(new) if len(new) + len(names) > 1 else 0, BATCH):
        batch, known = new[start : start + BATCH], [*dict.fromkeys(names.values())][:MOST_KNOWN]
        case = fill(rubric.subjects_case, subjects=batch, known=known)
        key = CallKey.of("subjects", seed_of(case))
        with suppress(CutShort):
            question = Question(fill(rubric.subjects), case, _SCHEMA)
            names |= await judge.ask(key, question, partial(_named, batch))


def _named(batch: list[str], answer: Mapping[str, Any]) -> dict[str, str]:
    given = answer.get("names")
    usable = isinstance(given, list) and all(isinstance(n, str) and n.strip() for n in given)
    if not (usable and given and len(given) == len(batch)):
        raise Unusable("invalid")
    return {subject: name.strip() for subject, name in zip(batch, given, strict=True)}
