"""`draft`: cases from a document, for a person to review."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import orjson
from rapidfuzz import fuzz, utils

from spine.analysis.result import Result
from spine.catalog import data_path
from spine.engine.calls import Calls
from spine.errors import BadInput, CutShort, Halt
from spine.files import sole_writer
from spine.launch.launcher import Launcher
from spine.launch.watch import Watcher
from spine.models.routes import route_of
from spine.planning.banks import reading_of
from spine.readers.documents import read_document
from spine.readers.row import made_id
from spine.readers.yaml import read_yaml
from spine.store.journal import Journal
from spine.tools.case_file import CaseFile, digest
from spine.tools.draft.passages import Passage, chosen, passages
from spine.tools.draft.writer import Case, Writer
from spine.types.models import ModelSpec, Role
from spine.types.settings import Settings

SIZE, MOST = 40, 2_000
DRAFTER = Role("model", {"temperature": 0}, {"temperature": 0.0, "max_tokens": 400})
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
    source: Path, out: Path, size: int, model: ModelSpec, settings: Settings, watcher: Watcher
) -> Drafted:
    if not 1 <= size <= MOST:
        raise BadInput(f"--size is from 1 to {MOST:,}.")
    if route_of(model).only_as:
        raise BadInput("Name one language model as the --model.")
    launcher = Launcher(settings, watcher, [(DRAFTER, model)])
    file, (paragraphs, alone) = CaseFile(out), read_document(source, reading_of(settings))
    if not (tasks := chosen(found := passages(paragraphs, alone=alone), size)):
        raise BadInput(f"{source}: it holds no whole sentence to write a case from.")
    prompts, tally = read_yaml(data_path("personas", "shared", "draft.yaml")), launcher.tally
    tally.total = tally.steps_due = len(tasks)
    asked = ([model.identity(), p.text, p.heading, kind] for p, kind in tasks)
    names = dict(zip(tasks, (digest(orjson.dumps(each)) for each in asked), strict=True))
    results: dict[tuple[Passage, str], Case | str] = {}
    journals = {task: Journal(file.work / f"{name}.jsonl") for task, name in names.items()}

    async def write(task: tuple[Passage, str]) -> list[str]:
        calls = Calls(journals[task], tally, names[task], settings.seed)
        try:
            results[task] = await Writer(prompts, launcher.models.endpoints[0], calls, *task).case()
        except CutShort as why:
            results[task] = why.cause
        tally.steps += 1
        return ["dropped" if isinstance(results[task], str) else "written"]

    async with launcher.opened():
        if not file.work.exists():
            await launcher.test({})
        for journal in journals.values():
            tally.add_saved(journal)
        with sole_writer(file.work):
            await launcher.run_each(tasks, write)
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
