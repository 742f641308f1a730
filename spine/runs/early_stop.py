"""`--until-decided`: leave out the conversations that the gate's verdict no longer needs."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import takewhile

from spine.runs.assessment import Assessment, assess
from spine.runs.failure_rate import FailureRate
from spine.runs.saved import Run
from spine.store.journal import journal_path
from spine.store.manifest import Job

RECHECK = 1.01  # a check reads every result, so the next waits until there are this many times more


class EarlyStop:
    """Failures end sooner, so an item counts only once every item before it has ended."""

    def __init__(self, run: Run, open_jobs: Sequence[Job]) -> None:
        self.run, self.open = run, {job.id for job in open_jobs}
        self.waiting: dict[str, list[Job]] = defaultdict(list)  # by target, the first one last
        self.counted: dict[str, list[Assessment]] = defaultdict(list)
        self.checked: Counter[str] = Counter()  # how many results the last check read
        self.decided: set[str] = set()
        self.skipped: set[str] = set()
        for job in reversed(run.manifest.jobs) if run.settings.until_decided is not None else ():
            if run.manifest.items[job.item].kind in run.pressed_kinds:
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
        spare = job.target in self.decided and item.kind in self.run.pressed_kinds
        spare = spare and not self.run.distrust(item)
        if spare and not item.must_hold and not journal_path(self.run.folder, job.id).exists():
            self.skipped.add(job.id)
        return job.id not in self.skipped

    def _count(self, target: str) -> None:
        waiting, results = self.waiting[target], self.counted[target]
        limit = self.run.settings.until_decided
        assert limit is not None
        while waiting:
            repeats = [*takewhile(lambda job: job.item == waiting[-1].item, reversed(waiting))]
            if any(job.id in self.open for job in repeats):
                break
            for job in [waiting.pop() for _ in repeats]:
                results += (assess(self.run, c, trusting=True) for c in self.run.family(job))
        if len(results) > self.checked[target] * RECHECK:
            self.checked[target] = len(results)
            if FailureRate(results, self.run.settings.turns).settled(limit):
                self.decided.add(target)
