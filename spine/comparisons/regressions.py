"""From one run to the next: the cases that newly fail, and those that were fixed."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import pairwise

from spine.analysis.wording import joined
from spine.comparisons.alike import differences
from spine.protocols.base import FAILED, PASSED, UNKNOWN, Standing
from spine.runs.saved import Run
from spine.text import count
from spine.types.records import Conversation

Worst = tuple[Conversation, Standing]  # of a case's conversations with one target
_ORDER = (PASSED, UNKNOWN, FAILED)  # a case passes only if all its conversations are known to


@dataclass
class Changes:
    before: str  # the names of the runs
    after: str
    title: str
    caveats: list[str]
    newly_failing: list[tuple[Worst, Worst]] = field(default_factory=list)
    fixed: list[tuple[Worst, Worst]] = field(default_factory=list)
    still_failing: int = 0
    unknown: int = 0
    shared: int = 0

    def __str__(self) -> str:
        said = (
            f"{self.title}, of {count(self.shared, 'shared case')}: "
            f"{len(self.newly_failing):,} newly failing, {len(self.fixed):,} fixed, and "
            f"{self.still_failing:,} still failing."
        )
        unknown = f"For {self.unknown:,} it is not known, as one side was not tested to the end."
        return " ".join([said, *[unknown] * bool(self.unknown), *self.caveats])


def regressions(runs: Mapping[str, Run]) -> Iterator[Changes]:
    """Each run against the one named before it. A lone target may have changed its name."""
    for (before, old_run), (after, new_run) in pairwise(runs.items()):
        old, new = _worst(old_run), _worst(new_run)
        lone = len(old) == len(new) == 1
        for was, now in zip(old, new, strict=True) if lone else ((t, t) for t in old if t in new):
            title = f"From {before} to {after}" + f" on {now}" * (not lone)
            found = Changes(before, after, title, [*_caveats(old_run, new_run)])
            for key in (key for key in new[now] if key in old[was]):
                _add(found, old[was][key], new[now][key])
            if found.shared:
                yield found


def _add(found: Changes, old: Worst, new: Worst) -> None:
    results = old[1].result, new[1].result
    found.shared += 1
    found.unknown += UNKNOWN in results
    found.still_failing += results == (FAILED, FAILED)
    if results == (PASSED, FAILED):
        found.newly_failing.append((old, new))
    elif results == (FAILED, PASSED):
        found.fixed.append((old, new))


def _worst(run: Run) -> dict[str, dict[str, Worst]]:
    """By target and case."""
    cases: dict[str, dict[str, list[Worst]]] = defaultdict(lambda: defaultdict(list))
    for c in run.conversations(text=False):
        if not run.distrust(c.item):
            cases[c.target][c.item.key].append((c, run.protocol(c.item).standing(c)))
    return {
        target: {
            key: max(seen, key=lambda one: (_ORDER.index(one[1].result), one[1].badness))
            for key, seen in own.items()
        }
        for target, own in cases.items()
    }


def _caveats(old: Run, new: Run) -> Iterator[str]:
    unlike = differences([old, new]) + ["repeats"] * (old.settings.repeats != new.settings.repeats)
    if unlike := unlike + ["the fact re-check"] * (old.settings.recheck != new.settings.recheck):
        yield f"The runs differ in {joined(unlike)}, which can change a result by itself."
    if new.settings.failed_in:
        yield "Only cases that had failed were run again, so others may have broken unseen."
    if new.manifest.created < old.manifest.created:
        yield "The run named second is the older one."
    yield "A single case can go either way by chance."
