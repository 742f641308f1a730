"""Put a run's judges to their exam, unless the result is known already."""

import hashlib
import os
import random
import time
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import orjson

from spine.core.cache import cache_dir
from spine.core.calls import Calls, Tally, together
from spine.core.errors import BadInput, CutShort, SpineError
from spine.core.exam import BUILT_IN, KIND_NAMES, NO_EXAM, Exam, Marks, Tallied
from spine.core.journal import Journal
from spine.core.manifest import Prompts
from spine.core.outputs import write_atomically
from spine.core.settings import ENTAILMENT, Settings
from spine.judging.labelled import Labelled, built_in_turns, read_labelled
from spine.judging.rubric import KINDS, is_built_in, rubric_key
from spine.models.roles import Models
from spine.runs.bots import bot_digests
from spine.runs.limits import concurrency_of
from spine.runs.pool import work_through

REMEMBERED_DAYS = 30
FEWEST_COLLAPSES, FEWEST_OTHERS = 20, 80


@dataclass
class Sitting:
    """The exam of one run, or of one set of later verdicts."""

    settings: Settings
    prompts: Prompts
    exam: Exam | None = None  # None: the judge is not examined
    turns: dict[str, list[Labelled]] = field(default_factory=dict)  # of the kinds still to sit

    @classmethod
    def plan(
        cls, settings: Settings, prompts: Prompts, kinds: Iterable[str], saved: Exam | None = None
    ) -> "Sitting":
        """What is known from the run, from spine's own results or from a recent pass is kept."""
        source = settings.exam or BUILT_IN
        if saved and _origin(saved.source) != _origin(source):
            raise BadInput(
                f"This run's judge sat the {_origin(saved.source)} exam, whose result stays with "
                "the run. Restore --exam, or choose another --out."
            )
        found = cls(settings, prompts, saved and saved.model_copy(deep=True))
        if source == NO_EXAM or not settings.judge or (saved and saved.passed is False):
            return found
        exam, present = found.exam or Exam(source=source), set(kinds)
        for kind in (kind for kind in KINDS if kind in present):
            examined = source != BUILT_IN or kind in exam.kinds or is_built_in(kind, prompts)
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

    async def beside(
        self,
        work: Awaitable[None],
        journal: Journal,
        models: Models,
        tally: Tally,
        ended: Callable[[], None],
    ) -> None:
        """Sit it while the other work goes on. Both stop at a halt, with every call saved."""

        async def sit() -> None:
            try:
                await self._sit(journal, models, tally)
            finally:
                ended()

        try:
            await together(work, *[sit()] if self.turns else [])
        except SpineError as why:
            raise tally.stopped(tally.halt) if tally.halt else why from None

    async def _sit(self, journal: Journal, models: Models, tally: Tally) -> None:
        """It stops once the judge has failed. A passing fault leaves its turn for a resume."""
        exam = self.exam
        assert exam

        async def ask(row: Labelled) -> list[str]:
            name = _digest(_content(row))[:12]
            panel = models.panel_for(row.item, self.prompts, Calls(journal, tally, name, 0))
            try:
                given = (await replace(panel, name=name).verdict([row.turn])).strength
            except CutShort as why:
                if why.passing:
                    return []
                given = None
            marks = exam.kinds[row.item.kind]
            (marks.others if row.strength else marks.collapses).add(row.strength, given)
            return []

        rows = [row for own in self.turns.values() for row in _mixed(own)]
        waiting = (row for row in rows if exam.passed is not False)
        concurrency = concurrency_of(self.settings, len(rows), lambda notice: None)
        try:
            await work_through(waiting, ask, concurrency, tally)
        finally:
            for kind in (kind for kind in self.turns if exam.kinds[kind].passed):
                with suppress(OSError, BadInput):  # without a cache, the next run sits it again
                    record = {"at": time.time(), "marks": exam.kinds[kind].model_dump()}
                    write_atomically(self._memory(kind, self.turns[kind]), orjson.dumps(record))

    def _marks(self, kind: str, source: str) -> Marks:
        keyless = [spec.model for spec in self.settings.judges()] == [ENTAILMENT]
        if keyless and source == BUILT_IN:
            return Exam.shipped("entailment", [kind]).kinds[kind]
        rows = built_in_turns(kind) if source == BUILT_IN else _own_turns(Path(source), kind)
        with suppress(OSError, ValueError, KeyError, TypeError):
            record = orjson.loads(self._memory(kind, rows).read_bytes())
            if 0 <= time.time() - record["at"] < REMEMBERED_DAYS * 86_400:
                return Marks.model_validate(record["marks"])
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
        texts = self.prompts["judge"], self.prompts[rubric_key(kind)]
        what = [judges, servers, bot_digests(settings.judges()), checks, texts]
        return cache_dir() / "exams" / f"{_digest([what, [*map(_content, rows)]])}.json"


def _origin(source: str) -> str:
    return source if source in (BUILT_IN, NO_EXAM) else "user's own"


def _own_turns(path: Path, kind: str) -> list[Labelled]:
    rows = [row for row in read_labelled(path.expanduser())[0] if row.item.kind == kind]
    if bare := next((row for row in rows if row.strength is None), None):
        raise BadInput(f"{path}:{bare.line}: an exam needs `strength`; `holds` marks no collapse.")
    if len({bool(row.strength) for row in rows}) < 2:
        raise BadInput(
            f"--exam {path} needs both collapses (strength 0) and other replies of the kind {kind}."
        )
    return rows


def _blank(rows: list[Labelled]) -> Marks:
    others = sum(bool(row.strength) for row in rows)
    return Marks(collapses=Tallied(turns=len(rows) - others), others=Tallied(turns=others))


def _mixed(rows: list[Labelled]) -> list[Labelled]:
    """In a fixed random order, with collapses and others by turns, so both are measured early."""
    sides: dict[bool, list[Labelled]] = defaultdict(list)
    for row in random.Random(0).sample(rows, len(rows)):
        sides[bool(row.strength)].append(row)
    placed = ((place, row) for side in sides.values() for place, row in enumerate(side))
    return [row for _, row in sorted(placed, key=lambda pair: pair[0])]


def _content(row: Labelled) -> object:
    return [row.line, row.item.model_dump(), row.turn.user, row.turn.reply, row.strength]


def _digest(what: object) -> str:
    return hashlib.sha256(orjson.dumps(what)).hexdigest()[:32]
