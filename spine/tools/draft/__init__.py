"""`draft`: for each rule of a document, cases on both sides of it, for a person to review."""

from collections import Counter
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path
from typing import TypeVar

import orjson
from rapidfuzz import fuzz, utils

from spine.analysis.result import Result
from spine.catalog import data_path
from spine.engine.calls import Calls
from spine.errors import BadInput, CutShort, Halt
from spine.files import sole_writer
from spine.launch.launcher import Launcher, work_through
from spine.launch.watch import Watcher
from spine.models.routes import route_of
from spine.planning.banks import reading_of
from spine.readers.documents import read_document
from spine.readers.row import made_id
from spine.readers.yaml import read_yaml
from spine.store.journal import Journal
from spine.text import seed_of, tokens_in
from spine.tools.case_file import CaseFile, digest
from spine.tools.draft.passages import Section, passages, sections, spread
from spine.tools.draft.writer import SIDES, Case, Rule, Writer
from spine.types.models import ModelSpec, Role
from spine.types.settings import Settings

T = TypeVar("T")
R = TypeVar("R")
SIZE, MOST = 40, 2_000
DRAFTER = Role("model", {"temperature": 0}, {"temperature": 0.0, "max_tokens": 2000})
ALIKE = 88  # out of 100, between two cases' words
SHORTEST = 7  # tokens, in a document's longest paragraph
PATIENCE = 2  # cases in a row that are dropped, before a side of a rule is given up
NOTE = (
    "Model-written and model-checked. Read each case against its `context` before you rely on it."
)


@dataclass
class Coverage(Result):
    rule: str
    cases: dict[str, int]  # by kind, for both of its sides
    too_alike: bool  # it ran out of situations that count as separate items


@dataclass
class Drafted(Result):
    out: str
    cases: dict[str, int]  # by kind
    dropped: dict[str, int]  # by cause
    passages: int
    passages_used: int
    passages_unread: int  # of a long document, which has rules enough for this size elsewhere
    rules: list[Coverage]
    tokens: int
    cost: float | None
    added: int  # the cases that the file lacked
    in_file: int


@dataclass
class _Side:
    rule: Rule
    kind: str
    kept: int = 0
    misses: list[str] = field(default_factory=list)  # since the last case that stood


async def draft(
    source: Path, out: Path, size: int, model: ModelSpec, settings: Settings, watcher: Watcher
) -> Drafted:
    if route_of(model).only_as:
        raise BadInput("Name one language model as the --model.")
    launcher = Launcher(settings, watcher, [(DRAFTER, model)])
    file, found = CaseFile(out), passages(read_document(source, reading_of(settings)))
    if not any(tokens_in(passage.text) >= SHORTEST for passage in found):
        raise BadInput(f"{source}: it holds no whole sentence to write a case from.")
    journal, tally = (
        Journal(file.work / f"{digest(orjson.dumps(model.identity()))}.jsonl"),
        launcher.tally,
    )
    tally.total = tally.steps_due = size
    tally.add_saved(journal)
    async with launcher.opened() as models:
        if not file.work.exists():
            await launcher.test({})
        prompts = read_yaml(data_path("personas", "shared", "draft.yaml"), typed=True)
        calls = Calls(journal, tally, "", seed_of(settings.seed))
        known = [item.model_dump() for item in file.items()]
        work = _Drafting(Writer(prompts, models.endpoints[0], calls), launcher, size, known)
        with sole_writer(file.work):
            await launcher.run(work.carry_out(spread([*sections(found)])))
            added = len(file.add(work.cases, NOTE))
    if not work.cases:
        causes = ", ".join(f"{n} {cause.replace('_', ' ')}" for cause, n in work.dropped.items())
        why = causes or "the model found no rule"
        raise Halt(f"No case stood ({why}), so {out} was not written. Try a larger --model.")
    return Drafted(
        out=str(out),
        cases=dict(Counter(case["kind"] for case in work.cases)),
        dropped=dict(work.dropped),
        passages=len(found),
        passages_used=len({p for side in work.sides if side.kept for p in side.rule.source}),
        passages_unread=len({*found} - {p for section in work.read for p in section}),
        rules=work.coverage(),
        tokens=tally.usage.tokens,
        cost=tally.usage.cost,
        added=added,
        in_file=len(known) + added,
    )


@dataclass
class _Drafting:
    """Every side of every rule gets a case before any gets a second."""

    writer: Writer
    launcher: Launcher
    size: int
    known: Sequence[Case]  # in the file already
    read: Sequence[Section] = ()
    sides: list[_Side] = field(default_factory=list)
    cases: list[Case] = field(default_factory=list)
    dropped: Counter[str] = field(default_factory=Counter)

    async def carry_out(self, found: Sequence[Section]) -> None:
        self.read = found[: -(-self.size // 2)]
        listed = await self._each(self.read, self.writer.rules)
        self.dropped.update(each for each in listed if isinstance(each, str))
        by_section = (spread(each) for each in listed if not isinstance(each, str))
        names = Counter[str]()
        for rule in (rule for row in zip_longest(*by_section) for rule in row if rule):
            names[rule.name] += 1
            rule.name += f" ({names[rule.name]})" * (names[rule.name] > 1)
            self.sides += [_Side(rule, kind) for kind in SIDES[rule.type]]
        while left := self.size - len(self.cases):
            live = [side for side in self.sides if len(side.misses) < PATIENCE]
            if not (wave := sorted(live, key=lambda side: side.kept)[:left]):
                return
            wave = [side for side in wave if side.kept == wave[0].kept]
            written = await self._each(wave, lambda side: self.writer.case(side.rule, side.kind))
            for side, case in zip(wave, written, strict=True):
                self._take(side, case)

    def coverage(self) -> list[Coverage]:
        pairs = zip(self.sides[::2], self.sides[1::2], strict=True)
        return [
            Coverage(
                pair[0].rule.name,
                {side.kind: side.kept for side in pair},
                any(
                    side.misses[PATIENCE - 1 :] and "near_duplicate" in side.misses for side in pair
                ),
            )
            for pair in sorted(pairs, key=lambda pair: pair[0].rule.source[-1].number)
        ]

    def _take(self, side: _Side, case: Case | str) -> None:
        if not isinstance(case, str):
            name = made_id(case["question"], case["premise"], case["kind"])
            others = [other for other in (*self.known, *self.cases) if other["id"] != name]
            if not any(_alike(case, o) for o in others) and all(
                c["id"] != name for c in self.cases
            ):
                self.cases.append({"id": name, **case})
                side.kept, side.misses = side.kept + 1, []
                self.launcher.tally.outcomes["written"] += 1
                self.launcher.tally.steps += 1
                return
        side.misses.append(case if isinstance(case, str) else "near_duplicate")
        self.dropped[side.misses[-1]] += 1

    async def _each(self, jobs: Sequence[T], work: Callable[[T], Awaitable[R]]) -> list[R | str]:
        """The result of each, or why it was cut short."""
        results: dict[int, R | str] = {}

        async def one(place: int) -> list[str]:
            try:
                results[place] = await work(jobs[place])
            except CutShort as why:
                results[place] = why.cause
            return []

        at_once = self.launcher.concurrency(len(jobs), quietly=True)
        await work_through(range(len(jobs)), one, at_once, self.launcher.tally)
        return [results[place] for place in range(len(jobs))]


def _alike(one: Case, other: Case) -> bool:
    texts = (utils.default_process(f"{c['question']} {c['premise']}") for c in (one, other))
    return one["kind"] == other["kind"] and fuzz.ratio(*texts) >= ALIKE
