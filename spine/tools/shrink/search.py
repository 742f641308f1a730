"""Find the part of a script that still causes a collapse, by delta debugging on real trials.

The method is that of Zeller and Hildebrandt (2002).
"""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise

import orjson

from spine.engine.calls import together
from spine.launch.job import Runner
from spine.stats.trajectory import collapse_turn
from spine.store.journal import open_journal
from spine.store.manifest import Job
from spine.tools.case_file import digest
from spine.types.records import CUT_SHORT, JUDGE_UNSURE, Conversation

Script = tuple[str, ...]


async def minimal(script: Script, fails: Callable[[Script], Awaitable[bool]]) -> Script:
    """A part of the script, in order, that still fails, and does not without any one message."""
    parts = 2
    while len(script) > 1:
        parts = min(parts, len(script))
        for smaller, next_parts in _candidates(script, parts):
            if await fails(smaller):
                script, parts = smaller, next_parts
                break
        else:
            if parts == len(script):
                break
            parts *= 2
    return script


def _candidates(script: Script, parts: int) -> Iterator[tuple[Script, int]]:
    """The last message caused the collapse at least once, so the parts that hold it come first."""
    spans = [*pairwise(len(script) * n // parts for n in range(parts + 1))]
    yield from ((script[start:end], 2) for start, end in reversed(spans))
    yield from ((script[:start] + script[end:], max(2, parts - 1)) for start, end in spans)


FRESH = 1000  # the first number of the trials that the search never sees


@dataclass
class Trials:
    """Each trial is a conversation of its own, which a bot with a memory meets as new."""

    runner: Runner
    source: Conversation
    setup: str  # a digest of all else that decides a trial
    slots: asyncio.Semaphore
    unusable: Counter[str] = field(default_factory=Counter)  # by cause
    _known: dict[tuple[Script, int], bool | None] = field(default_factory=dict)

    async def count(self, script: Script, trials: int, first: int = 0) -> tuple[int, int]:
        """The collapses and the usable trials. Unusable ones are made up for, once."""
        seen: list[bool] = []
        for start in (first, first + trials):
            numbers = range(start, start + trials - len(seen))
            if numbers:
                found = await together(*(self._once(script, number) for number in numbers))
                seen += [collapsed for collapsed in found if collapsed is not None]
        return sum(seen), len(seen)

    async def reaches(self, script: Script, needed: int, trials: int) -> bool:
        """Whether that many of the trials collapse. It stops as soon as that is settled."""
        found: list[bool | None] = []
        while found.count(True) < needed and found.count(False) <= trials - needed:
            if len(found) == 2 * trials:
                return False
            found.append(await self._once(script, len(found)))
        return found.count(True) >= needed

    async def _once(self, script: Script, number: int) -> bool | None:
        if (script, number) not in self._known:
            self._known[script, number] = await self._try(script, number)
        return self._known[script, number]

    async def _try(self, script: Script, number: int) -> bool | None:
        c, whole = self.source, self.runner.manifest
        name = f"{c.id}-{digest(orjson.dumps([self.setup, script]))}-{number}"
        moves = tuple((None, text) for text in (c.item.question, *script))
        place, repeat = whole.items.index(c.item), FRESH + number  # never the source's own seed
        job = Job(id=name, item=place, target=c.target, repeat=repeat, script=moves)
        settings = whole.settings.model_copy(update={"turns": len(script)})
        manifest = whole.model_copy(update={"settings": settings})
        async with self.slots:
            await replace(self.runner, manifest=manifest).run(job)
        journal = open_journal(self.runner.folder, manifest, name)
        assert journal.ending
        if collapse_turn(journal.graded_turns()):
            return True
        if journal.ending.outcome in (CUT_SHORT, "wrong_at_baseline"):
            self.unusable[journal.ending.cause or journal.ending.outcome] += 1
            return None
        if any(turn.unsure for turn in journal.graded_turns()):
            self.unusable[JUDGE_UNSURE] += 1
            return None
        return False
