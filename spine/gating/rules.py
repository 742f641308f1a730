"""The failure rate where the plain interval would not hold: with labels, or after an early stop."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import fmean

from spine.runs.assessment import LABELS_SETTLE, Assessment
from spine.runs.early_stop import item_rates
from spine.stats.correction import CERTAIN, Unit, corrected, stratum_of, unit_of
from spine.stats.measure import Estimate
from spine.stats.sequential import bound

Assessments = Sequence[Assessment]
Interval = Callable[[bool, float], Estimate]  # given: whether to assume the worst; a growth factor


@dataclass
class Rule:
    turns: int
    sequential: bool
    counts_collapse: bool

    def relabelled(self, results: Assessments) -> Assessments:
        return [result.relabelled() for result in results] if self.counts_collapse else results

    def corrected(self, results: Assessments) -> Interval | None:
        labelled = [result.conversation.labelled for result in results if result.conversation.label]
        if not (self.counts_collapse and labelled and all(labelled)):
            return None
        best, worst = (
            corrected([self._unit(result, worst) for result in results], self.turns)
            for worst in (False, True)
        )
        return (
            (lambda at_worst, _: worst if at_worst else best) if best["n"] and worst["n"] else None
        )

    def _unit(self, result: Assessment, worst: bool) -> Unit:
        """Labels speak only of collapses. Every other failure, and every doubt, stands."""
        c = result.conversation
        about_collapse = not result.unknown or result.doubt in LABELS_SETTLE
        if stratum_of(c) and about_collapse and result.failed.keys() <= {"collapse"}:
            return unit_of(c, self.turns, result.run, c.item.bank)
        own = result.relabelled()
        failed = bool(own.failed) or (worst and own.unknown)
        known = (result.key, 1 if failed else self.turns, failed)
        return Unit(CERTAIN, known, known)


def at_any_time(results: Assessments) -> Interval:
    def interval(worst: bool, growth: float) -> Estimate:
        rates = item_rates(results, worst=worst)
        value = fmean(rates)
        low, high = min(value, bound(rates, upper=False)), max(value, bound(rates, upper=True))
        return {"value": value, "low": low, "high": high, "n": len(rates)}

    return interval
