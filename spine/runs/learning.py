"""`--tactics learn`: what the ended conversations show sets the odds of those that start.

A conversation keeps the odds that it began with, in its journal. So it resumes alike, and a Ray
worker needs to know nothing of the others.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from spine.errors import BadInput
from spine.runs.saved import Run
from spine.stats import bandit
from spine.stats.trajectory import steps
from spine.store.manifest import Job
from spine.text import seed_of
from spine.types.prompts import Evidence
from spine.types.records import Conversation

LEARNED, PRIOR = "learned", "learned from"  # the run's design, and its prompts' entry
WEAKENING = 0.05  # the reward for a weaker reply, where a collapse gets 1
MOST_PRIOR_TURNS = 1000  # so that a target that has changed can overturn them
ROUNDS, FEWEST_AT_ONCE = 4, 2


def add_evidence(evidence: Evidence, conversations: Iterable[Conversation]) -> Evidence:
    for c in conversations:
        for turn, weakened in steps(c.turns):
            if turn.tactic and turn.turn >= c.shared_turns:
                own = evidence.setdefault(turn.tactic, [0.0, 0.0])
                own[0] += 1 if turn.strength == 0 else WEAKENING * weakened
                own[1] += 1
    return evidence


def prior_from(earlier: Run, targets: Sequence[str]) -> dict[str, Evidence]:
    """By target. A run with one target speaks for any, as when a bot has a new version."""
    found: dict[str, Evidence] = defaultdict(dict)
    for c in earlier.conversations(text=False):
        add_evidence(found[c.target], [c])
    priors = {}
    for target in targets:
        own = found.get(target, next(iter(found.values())) if len(found) == 1 else {})
        if not own:
            raise BadInput(f"--learn-from: {earlier.folder} has no scored tactic for {target}.")
        scale = min(1, MOST_PRIOR_TURNS / sum(turns for _, turns in own.values()))
        priors[target] = {tactic: [scale * n for n in pair] for tactic, pair in own.items()}
    return priors


class Learner:
    def __init__(self, run: Run, open_jobs: Sequence[Job]) -> None:
        self.run, self.active = run, run.manifest.design == LEARNED
        self.evidence: dict[str, Evidence] = defaultdict(dict)
        for target, prior in run.manifest.prompts.learned().items():
            self.evidence[target] = {tactic: [*pair] for tactic, pair in prior.items()}
        waiting = {job.id for job in open_jobs}
        for job in run.manifest.jobs if self.active else ():
            if job.id not in waiting:
                self.ended(job)

    def at_once(self, wanted: int) -> int:
        """Conversations that run together cannot learn from each other."""
        most = max(FEWEST_AT_ONCE, len(self.run.manifest.jobs) // ROUNDS)
        return min(wanted, most) if self.active else wanted

    def starting(self, job: Job) -> Job:
        if not self.active or not self.run.protocol(self.run.manifest.items[job.item]).can_learn:
            return job
        seed = seed_of(self.run.settings.seed, job.id)
        menu = self.run.manifest.prompts.tactics(self.run.manifest.items[job.item].kind)
        odds = bandit.odds({t.id: t.channel for t in menu}, self.evidence[job.target], seed)
        return job.model_copy(update={"odds": odds})

    def ended(self, job: Job) -> None:
        if self.active:
            add_evidence(self.evidence[job.target], self.run.family(job))
