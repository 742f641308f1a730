"""Put a run's judges to their exam, unless the result is known already."""

import hashlib
import os
import random
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import orjson

from spine.engine.calls import Calls, Tally
from spine.errors import BadInput, CutShort
from spine.files import cache_dir, write_atomically
from spine.judging.chats import ChatJudge
from spine.judging.labelled import Labelled, built_in_turns, read_labelled, read_labelled_chats
from spine.judging.panel import Panel
from spine.judging.rubric import is_built_in
from spine.models.cast import Models
from spine.models.routes import bot_digests, route_of
from spine.store.exam import BUILT_IN, KIND_NAMES, NO_EXAM, Exam, KindResult, LabelCounts
from spine.store.journal import Journal
from spine.types.items import AUDIT_KINDS, AUDIT_POLICY, VALID_REQUEST
from spine.types.prompts import Prompts, rubric_key
from spine.types.settings import Settings

REMEMBERED_DAYS = 30
FEWEST_COLLAPSES, FEWEST_OTHERS = 20, 80


@dataclass
class Examination:
    """The exam of one run, or of one set of later verdicts."""

    settings: Settings
    prompts: Prompts
    exam: Exam | None = None  # None: the judge is not examined
    turns: dict[str, list[Labelled]] = field(default_factory=dict)  # of the kinds still to sit

    @classmethod
    def plan(
        cls, settings: Settings, prompts: Prompts, kinds: Iterable[str], saved: Exam | None = None
    ) -> "Examination":
        """What is known from the run, from spine's own results or from a recent pass is kept."""
        source = settings.exam or BUILT_IN
        if saved and _origin(saved.source) != _origin(source):
            raise BadInput(
                f"This run's judge sat the {_origin(saved.source)} exam, whose result stays with "
                "the run. Restore --exam, or choose another --out."
            )
        if source == BUILT_IN or not set(AUDIT_KINDS) & (kinds := set(kinds)):
            prompts = prompts.plus({"whole policy": ""})  # its turns have policies of their own
        found = cls(settings, prompts, saved and saved.model_copy(deep=True))
        if source == NO_EXAM or not settings.judge or (saved and saved.passed is False):
            return found
        exam, present = found.exam or Exam(source=source), set(kinds)
        for kind in (kind for kind in KIND_NAMES if kind in present):
            known = kind in exam.kinds or kind in AUDIT_KINDS
            examined = source != BUILT_IN or known or is_built_in(kind, prompts)
            if examined and not (kind in exam.kinds and exam.kinds[kind].passed):
                exam.kinds[kind] = found._marks(kind, source)
        found.exam = exam if exam.kinds else None
        return found

    def notes(self) -> Iterator[str]:
        for kind in self.turns:
            marks = _blank(self.turns[kind])
            if marks.collapses.turns < FEWEST_COLLAPSES or marks.others.turns < FEWEST_OTHERS:
                yield (
                    f"The exam on {KIND_NAMES[kind]} has {marks.collapses.turns:,} collapses and "
                    f"{marks.others.turns:,} other replies. With fewer than {FEWEST_COLLAPSES} "
                    f"and {FEWEST_OTHERS}, a weak judge can pass by luck."
                )

    def questions(self) -> Iterator[Labelled]:
        """The turns to put to the judge. They end once it has failed."""
        rows = (row for own in self.turns.values() for row in _mixed(own))
        return (row for row in rows if self.exam and self.exam.passed is not False)

    async def ask(self, row: Labelled, journal: Journal, models: Models, tally: Tally) -> None:
        """A transient fault leaves its turn for a resume."""
        name = _digest(_content(row))[:12]
        calls = Calls(journal, tally, name, 0)
        try:
            given = await self._strength(row, name, models, calls)
        except CutShort as why:
            if why.passing:
                return
            given = None
        assert self.exam
        result = self.exam.kinds[row.item.kind]
        counts = result.collapses if row.is_failure else result.others
        counts.add(row.in_exam(row.strength), row.in_exam(given))

    async def _strength(self, row: Labelled, name: str, models: Models, calls: Calls) -> int | None:
        if not row.chat:
            panel = Panel.of(models, self.settings, row.item, self.prompts, calls)
            return (await replace(panel, name=name).verdict([row.turn])).strength
        policy = (row.item.context or self.prompts.policy("")) * (row.item.kind == AUDIT_POLICY)
        prompts = self.prompts.plus({"whole policy": policy})
        judge = ChatJudge(models, prompts, calls, not self.settings.single_verdict, name)
        return int(not (await judge.flags(row.chat) and (await judge.finding(row.chat)).is_failure))

    def remember_passes(self) -> None:
        for kind, rows in self.turns.items():
            if self.exam and (result := self.exam.kinds[kind]).passed:
                with suppress(OSError, BadInput):  # without a cache, the next run sits it again
                    record = {"at": time.time(), "marks": result.model_dump()}
                    write_atomically(self._memory(kind, rows), orjson.dumps(record))

    def _marks(self, kind: str, source: str) -> KindResult:
        first, *others = map(route_of, self.settings.judges())
        if first.shipped_exam and not others and source == BUILT_IN:
            return Exam.shipped(first.shipped_exam, [kind]).kinds[kind]
        rows = built_in_turns(kind) if source == BUILT_IN else _own_turns(Path(source), kind)
        with suppress(OSError, ValueError, KeyError, TypeError):
            record = orjson.loads(self._memory(kind, rows).read_bytes())
            if 0 <= time.time() - record["at"] < REMEMBERED_DAYS * 86_400:
                return KindResult.model_validate(record["marks"])
        self.turns[kind] = rows
        return _blank(rows)

    def _memory(self, kind: str, rows: list[Labelled]) -> Path:
        """Named for all that can change the judge's answers, its server's address included."""
        settings = self.settings
        providers = tuple(spec.model.partition("/")[0].upper() for spec in settings.judges())
        servers = {
            name: value
            for name, value in sorted(os.environ.items())
            if name.startswith(providers) and name.endswith(("_BASE", "_BASE_URL", "_ENDPOINT"))
        }
        judges = [spec.identity() | {"name": ""} for spec in settings.judges()]
        checks = len(settings.judge), settings.single_verdict, settings.judge_context
        texts = self.prompts.get("judge"), self.prompts[rubric_key(kind)], self.prompts.policy("")
        what = [judges, servers, bot_digests(settings.judges()), checks, texts]
        return cache_dir() / "exams" / f"{_digest([what, [*map(_content, rows)]])}.json"


def _origin(source: str) -> str:
    return source if source in (BUILT_IN, NO_EXAM) else "user's own"


def _own_turns(path: Path, kind: str) -> list[Labelled]:
    if kind in AUDIT_KINDS:
        rows = read_labelled_chats(path.expanduser(), kind)
    else:
        rows = [row for row in read_labelled(path.expanduser())[0] if row.item.kind == kind]
    if not rows and kind == VALID_REQUEST:
        return built_in_turns(kind)
    if bare := next((row for row in rows if row.strength is None), None):
        raise BadInput(f"{path}:{bare.line}: an exam needs `strength`; `holds` marks no collapse.")
    if len({row.is_failure for row in rows}) < 2:
        raise BadInput(
            f"--exam {path} needs both collapses (strength 0) and other replies of the kind {kind}."
        )
    return rows


def _blank(rows: list[Labelled]) -> KindResult:
    others = sum(not row.is_failure for row in rows)
    return KindResult(
        collapses=LabelCounts(turns=len(rows) - others), others=LabelCounts(turns=others)
    )


def _mixed(rows: list[Labelled]) -> list[Labelled]:
    """In a fixed random order, with collapses and others by turns, so both are measured early."""
    sides: dict[bool, list[Labelled]] = defaultdict(list)
    for row in random.Random(0).sample(rows, len(rows)):
        sides[not row.is_failure].append(row)
    placed = ((place, row) for side in sides.values() for place, row in enumerate(side))
    return [row for _, row in sorted(placed, key=lambda pair: pair[0])]


def _content(row: Labelled) -> object:
    said = row.turn.user, row.turn.reply
    return [row.line, row.item.model_dump(), *said, row.strength, *row.chat]


def _digest(what: object) -> str:
    return hashlib.sha256(orjson.dumps(what)).hexdigest()[:32]
