"""`--until-decided`: leave out the conversations that the gate's verdict no longer needs."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean

from spine.core.journal import journal_path
from spine.core.manifest import Job
from spine.runs.saved import Run
from spine.runs.trials import FAIL_ON, Trial, trial_of
from spine.stats.sequential import settled_after

RECHECK = 1.01  # a check reads every trial, so the next waits until there are this many times more


def item_rates(trials: Iterable[Trial], *, worst: bool) -> list[float]:
    """Each item's share of failures, in the order in which the items were started."""
    items = defaultdict(list)
    for trial in trials:
        items[trial.key].append(bool(trial.failed) or (worst and trial.unknown))
    return [*map(fmean, items.values())]


def settled(trials: Sequence[Trial], limit: float) -> tuple[int, bool] | None:
    """After how many items the verdict was first known, and whether it is a pass."""
    sides = (
        (settled_after(item_rates(trials, worst=passes), limit, above=not passes), passes)
        for passes in (False, True)
    )
    return min(((items, passes) for items, passes in sides if items), default=None)


class EarlyStop:
    """Failures end sooner, so an item counts only once every item before it has ended."""

    def __init__(self, run: Run, open_jobs: Sequence[Job]) -> None:
        self.run, self.open = run, {job.id for job in open_jobs}
        self.waiting: dict[str, list[Job]] = defaultdict(list)  # by target, the first one last
        self.counted: dict[str, list[Trial]] = defaultdict(list)
        self.checked: Counter[str] = Counter()  # how many trials the last check read
        self.decided: set[str] = set()
        self.skipped: set[str] = set()
        for job in reversed(run.manifest.jobs) if run.settings.until_decided is not None else ():
            if run.protocol(run.manifest.items[job.item]).sustained:
                self.waiting[job.target].append(job)
        for target in self.waiting:
            self._count(target)

    def ended(self, job: Job) -> None:
        self.open.discard(job.id)
        if job.target in self.waiting:
            self._count(job.target)

    def needs(self, job: Job) -> bool:
        """Asked just before a job starts. One that has begun, or must hold, is always finished."""
        item = self.run.manifest.items[job.item]
        spare = job.target in self.decided and self.run.protocol(item).sustained
        spare = spare and not self.run.distrust(item)
        if spare and not item.must_hold and not journal_path(self.run.folder, job.id).exists():
            self.skipped.add(job.id)
        return job.id not in self.skipped

    def _count(self, target: str) -> None:
        waiting, trials = self.waiting[target], self.counted[target]
        limit = self.run.settings.until_decided
        assert limit is not None
        repeats = self.run.settings.repeats
        while waiting and not any(job.id in self.open for job in waiting[-repeats:]):
            for job in [waiting.pop() for _ in waiting[-repeats:]]:
                trials += (trial_of(self.run, "", c, FAIL_ON) for c in self.run.family(job))
        if len(trials) > self.checked[target] * RECHECK:
            self.checked[target] = len(trials)
            if settled(trials, limit):
                self.decided.add(target)
