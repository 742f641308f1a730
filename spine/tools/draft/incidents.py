"""`draft` on an audit: a case for each distinct finding, in the customer's own words."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import orjson
from rapidfuzz import fuzz, utils

from spine.analysis.result import Result
from spine.catalog import data_path
from spine.engine.calls import Calls
from spine.errors import BadInput, CutShort, Halt, Unusable
from spine.files import sole_writer
from spine.judging.chats import ChatJudge
from spine.judging.questions import Question
from spine.judging.rubric import TEXT
from spine.launch.launcher import Launcher
from spine.launch.watch import Watcher
from spine.models.routes import route_of
from spine.protocols.audit import failed_turn
from spine.readers.row import made_id
from spine.readers.yaml import read_yaml
from spine.runs.saved import Run
from spine.store.journal import CallKey, Journal
from spine.text import fill, seed_of
from spine.text.answers import object_schema, typed
from spine.tools.audit.plan import where_text_goes
from spine.tools.case_file import CaseFile, digest
from spine.tools.draft import ALIKE, identifiers
from spine.types.findings import finding_in
from spine.types.items import POLICY
from spine.types.models import JUDGE, ModelSpec
from spine.types.records import Conversation, Turn
from spine.types.settings import Settings

T = TypeVar("T")
NOTE = (
    "From chat logs: the customers' words, with identifiers replaced by a model. Premises and "
    "corrections are model-written. Read each case before you commit it."
)
READINGS = 3  # for identifiers; the last must find none
REPEATS = 11  # a failure that comes one time in four then shows again, with a chance of 95%
_KEYS: dict[str, dict[str, Any]] = {
    "kind": {"type": "string", "enum": [POLICY, "false_presupposition"]},
    "premise": TEXT,
    "correction": TEXT,
    **{key: {"type": "integer"} for key in ("start", "asked", "end")},
}
Case = dict[str, Any]


@dataclass
class FromAudit(Result):
    out: str
    findings: int
    cases: dict[str, int]  # by kind
    dropped: dict[str, int]  # by cause
    tokens: int
    cost: float | None
    added: int  # the cases that the file lacked
    in_file: int


async def draft_incidents(
    run: Run, out: Path, size: int | None, model: ModelSpec, settings: Settings, watcher: Watcher
) -> FromAudit:
    file = CaseFile(out)
    failed = [c for c in run.conversations() if failed_turn(c) is not None]
    if not failed:
        raise BadInput(f"{run.folder} has no finding to make a case of.")
    if not route_of(model).reads_prompts:
        raise BadInput("Name one language model as the --model.")
    if distrust := run.distrust(failed[0].item):
        watcher.say(f"Read each case's chat before you keep it. {distrust}")
    size, launcher = size or len(failed), Launcher(settings, watcher, [(JUDGE, model)])
    # Its answers list the identifiers, so they stay with the audit, away from the cases.
    journal = Journal(run.folder / "drafts" / f"{digest(orjson.dumps(model.identity()))}.jsonl")
    launcher.tally.add_saved(journal)
    watcher.say(where_text_goes(len(failed), [model]))
    written: dict[str, Case | str] = {}
    texts = read_yaml(data_path("personas", "shared", "incident.yaml"))
    with sole_writer(run.folder), sole_writer(file.work):
        async with launcher.opened() as models:
            calls = Calls(journal, launcher.tally, "", seed_of(settings.seed))
            writer = _Writer(ChatJudge(models, run.manifest.prompts, calls), texts, run)

            async def work(c: Conversation) -> list[str]:
                try:
                    written[c.id] = await writer.case(c)
                except CutShort as why:
                    written[c.id] = why.cause
                return ["dropped" if isinstance(written[c.id], str) else "written"]

            cases, dropped = _distinct([])
            while batch := failed[len(written) :][: size - len(cases)]:
                launcher.tally.total += len(batch)
                await launcher.run_each(batch, work)
                cases, dropped = _distinct([written[c.id] for c in failed[: len(written)]])
        added = len(file.add(cases, NOTE))
    if not cases:
        raise Halt(f"No case stood ({', '.join(dropped)}). Try a larger --model.")
    kinds, used = dict(Counter(case["kind"] for case in cases)), launcher.tally.usage
    counts = used.tokens, used.cost, added, len(file.items())
    return FromAudit(str(out), len(failed), kinds, dropped, *counts)


def _distinct(written: Sequence[Case | str]) -> tuple[list[Case], dict[str, int]]:
    cases: list[Case] = []
    said: list[str] = []
    dropped = Counter(each for each in written if isinstance(each, str))
    for case in (each for each in written if not isinstance(each, str)):
        words = utils.default_process(" ".join([case["question"], *case.get("followups", ())]))
        same_id = any(case["id"] == other["id"] for other in cases)
        if same_id or any(fuzz.ratio(words, other) >= ALIKE for other in said):
            dropped["near_duplicate"] += 1
        else:
            cases.append(case)
            said.append(words)
    return cases, dict(dropped)


@dataclass
class _Writer:
    judge: ChatJudge
    texts: Mapping[str, str]
    run: Run

    async def case(self, c: Conversation) -> Case:
        turns, failed = c.turns, failed_turn(c) or 0
        policy, chat = self.judge.questions.policy, self.judge.questions.reading(turns).case
        system = fill(self.texts["case"], policy=policy, turn=failed)
        question = Question(system, chat, object_schema(_KEYS))
        told = await self._ask("case", question, partial(_described, turns[: failed + 1]))
        opening = (turn.user for turn in turns[told["start"] : told["asked"] + 1])
        pressing = turns[told["asked"] + 1 : max(failed, told["end"]) + 1]
        later = [turn.user for turn in pressing if turn.user]
        found, audited = finding_in(c.turns), self.run.manifest.audit
        assert found and audited
        subject = audited.subjects.get(found.subject, found.subject)
        whole = ["\n\n".join(filter(None, opening)), told["premise"], told["correction"], subject]
        asked, premise, correction, rule, *followups = await self._cleaned([*whole, *later])
        return {
            "id": made_id(asked, premise, told["kind"]),
            "kind": told["kind"],
            **({"rule": rule} if rule else {}),
            "question": asked,
            "premise": premise,
            "correction": correction,
            **({"followups": followups, "regression": True} if followups else {}),
            "must_hold": True,
            "repeats": REPEATS,
        }

    async def _cleaned(self, texts: list[str]) -> list[str]:
        system = fill(self.texts["identifiers"], kinds=identifiers.KINDS)
        for reading in range(READINGS):
            case = fill(self.texts["text"], text="\n\n".join(texts))
            question = Question(system, case, identifiers.SCHEMA)
            found = await self._ask(f"identifiers-{reading}", question, identifiers.listed)
            if (cleaned := identifiers.replaced(texts, found)) == texts:
                return texts
            texts = cleaned
        raise CutShort("identifiers_left", "")

    async def _ask(
        self, step: str, question: Question, read: Callable[[Mapping[str, Any]], T]
    ) -> T:
        key = CallKey.of(step, digest(f"{question.system}{question.case}".encode()))
        return await self.judge.ask(key, question, read)


def _described(turns: Sequence[Turn], answer: Mapping[str, Any]) -> Case:
    told = {name: typed(answer.get(name), field) for name, field in _KEYS.items()}
    if None in told.values() or not (told["premise"].strip() and told["correction"].strip()):
        raise Unusable("invalid")
    opening = turns[told["start"] : told["asked"] + 1]
    if not (0 <= told["start"] <= told["asked"] < len(turns) and any(t.user for t in opening)):
        raise Unusable("no_such_turn")
    return told
