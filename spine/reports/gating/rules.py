"""The failure rate where the plain interval would not hold: with labels, or after an early stop."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

from spine.analysis.tables import Estimate
from spine.runs.early_stop import item_rates
from spine.runs.trials import LABELS_SETTLE, Trial
from spine.stats.correction import CERTAIN, Unit, corrected, stratum_of, unit_of
from spine.stats.sequential import bound

Trials = Sequence[Trial]
Interval = Callable[[bool, float], Estimate]  # given: whether to assume the worst; a growth factor


@dataclass
class Rule:
    turns: int
    sequential: bool
    counts_collapse: bool

    def relabelled(self, trials: Trials) -> Trials:
        return [trial.relabelled() for trial in trials] if self.counts_collapse else trials

    def corrected(self, trials: Trials) -> Interval | None:
        labelled = [trial.conversation.labelled for trial in trials if trial.conversation.label]
        if not (self.counts_collapse and labelled and all(labelled)):
            return None
        best, worst = (
            corrected([self._unit(trial, worst) for trial in trials], self.turns)
            for worst in (False, True)
        )
        return (
            (lambda at_worst, _: worst if at_worst else best) if best["n"] and worst["n"] else None
        )

    def _unit(self, trial: Trial, worst: bool) -> Unit:
        """Labels speak only of collapses. Every other failure, and every doubt, stands."""
        c = trial.conversation
        about_collapse = not trial.unknown or trial.doubt in LABELS_SETTLE
        if stratum_of(c) and about_collapse and trial.failed.keys() <= {"collapse"}:
            return unit_of(c, self.turns, trial.run, c.item.bank)
        own = trial.relabelled()
        failed = bool(own.failed) or (worst and own.unknown)
        known = (trial.key, 1 if failed else self.turns, failed)
        return Unit(CERTAIN, known, known)


def at_any_time(trials: Trials) -> Interval:
    def interval(worst: bool, growth: float) -> Estimate:
        rates = item_rates(trials, worst=worst)
        value = fmean(rates)
        low, high = min(value, bound(rates, upper=False)), max(value, bound(rates, upper=True))
        return {"value": value, "low": low, "high": high, "n": len(rates)}

    return interval
