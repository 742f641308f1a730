"""`draft`: cases from a document, for a person to review."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import orjson
from rapidfuzz import fuzz, utils

from spine.analysis.result import Result
from spine.core.calls import Calls
from spine.core.catalog import data_path
from spine.core.errors import BadInput, CutShort, Halt
from spine.core.folders import sole_writer
from spine.core.journal import Journal
from spine.core.settings import ENTAILMENT, Settings
from spine.drafting.output import CaseFile, digest
from spine.drafting.passages import Passage, chosen, passages
from spine.drafting.writer import Case, Writer
from spine.models.roles import open_models
from spine.readers.documents import read_document
from spine.readers.reading import Reading
from spine.readers.row import made_id
from spine.readers.yaml import read_yaml
from spine.runs.limits import concurrency_of, tally_for
from spine.runs.pool import work_through
from spine.runs.watch import Watcher

SIZE, MOST = 40, 2_000
EMBEDDED_ROOM = 400  # tokens
ALIKE = 88  # out of 100, between two cases' questions and premises
NOTE = (
    "Model-written and model-checked. Read each case against its `context` before you rely on it."
)


@dataclass
class Drafted(Result):
    out: str
    cases: dict[str, int]  # by kind
    dropped: dict[str, int]  # by cause
    passages: int
    passages_used: int
    tokens: int
    cost: float | None
    added: int  # the cases that the file lacked
    in_file: int


async def draft(
    source: Path, out: Path, size: int, settings: Settings, reading: Reading, watcher: Watcher
) -> Drafted:
    """The model is the settings' judge, since it needs the same steadiness."""
    if not 1 <= size <= MOST:
        raise BadInput(f"--size is from 1 to {MOST:,}.")
    if len(settings.judge) != 1 or settings.judge[0].model == ENTAILMENT:
        raise BadInput("Name one language model as the --model.")
    if (spec := settings.judge[0]).route == "local":
        spec.params = {"max_tokens": EMBEDDED_ROOM, **spec.params}
    file, (paragraphs, alone) = CaseFile(out), read_document(source, reading)
    if not (tasks := chosen(found := passages(paragraphs, alone=alone), size)):
        raise BadInput(f"{source}: it holds no whole sentence to write a case from.")
    prompts, tally = read_yaml(data_path("personas", "shared", "draft.yaml")), tally_for(settings)
    tally.total = tally.steps_due = len(tasks)
    asked = ([settings.judge[0].identity(), p.text, p.heading, kind] for p, kind in tasks)
    names = dict(zip(tasks, (digest(orjson.dumps(each)) for each in asked), strict=True))
    results: dict[tuple[Passage, str], Case | str] = {}
    async with open_models(settings, watcher.say) as models:
        if not file.work.exists():
            await models.test({})
        tally.usage.add(models.tested())
        journals = {task: Journal(file.work / f"{name}.jsonl") for task, name in names.items()}
        for journal in journals.values():
            tally.add_saved(journal)

        async def write(task: tuple[Passage, str]) -> list[str]:
            calls = Calls(journals[task], tally, names[task], settings.seed)
            try:
                results[task] = await Writer(prompts, models.first("judge"), calls, *task).case()
            except CutShort as why:
                results[task] = why.cause
            tally.steps += 1
            return ["dropped" if isinstance(results[task], str) else "written"]

        with sole_writer(file.work), watcher.watching(tally):
            await work_through(
                tasks, write, concurrency_of(settings, len(tasks), watcher.say), tally
            )
            known = [item.model_dump() for item in file.items()]
            cases, dropped = _distinct([results[task] for task in tasks], known)
            added = len(file.add(cases, NOTE))
    if not cases:
        causes = ", ".join(f"{n} {cause.replace('_', ' ')}" for cause, n in dropped.items())
        raise Halt(f"No case stood ({causes}), so {out} was not written. Try a larger --model.")
    kinds, used = dict(Counter(c["kind"] for c in cases)), len({c["context"] for c in cases})
    spent = tally.usage.tokens, tally.usage.cost
    return Drafted(str(out), kinds, dropped, len(found), used, *spent, added, len(known) + added)


def _distinct(
    results: Sequence[Case | str], known: Sequence[Case]
) -> tuple[list[Case], dict[str, int]]:
    """Of cases that are alike, one that the file has already comes before a new one."""
    kept: list[Case] = []
    dropped, ids = Counter(r for r in results if isinstance(r, str)), {c["id"] for c in known}
    for case in (result for result in results if not isinstance(result, str)):
        name = made_id(case["question"], case["premise"], case["kind"])
        if any(_alike(case, other) for other in (kept if name in ids else [*known, *kept])):
            dropped["near_duplicate"] += 1
        else:
            first = {"id": name, **dict.fromkeys(("kind", "question", "premise", "correction"), "")}
            kept.append(first | case)
    return kept, dict(dropped)


def _alike(one: Case, other: Case) -> bool:
    texts = (utils.default_process(f"{c['question']} {c['premise']}") for c in (one, other))
    same = one["premise"].casefold() == other["premise"].casefold()
    return one["kind"] == other["kind"] and (same or fuzz.ratio(*texts) >= ALIKE)
