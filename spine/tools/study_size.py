"""`plan`: how many items a gate or a comparison needs, and what they cost."""

from dataclasses import dataclass, field
from functools import partial

from spine.analysis.result import Result
from spine.analysis.tables import Figure, dollars, total_cost
from spine.comparisons.contrast import FEWEST_ITEMS
from spine.errors import BadInput
from spine.runs.assessment import pressed
from spine.runs.failure_rate import FailureRate
from spine.runs.saved import Run
from spine.stats.measure import Estimate
from spine.stats.power import MOST_ITEMS, comparison_power, fewest_items, gate_power
from spine.text import count


@dataclass
class StudyPlan(Result):
    items: int
    rate: float
    max_collapse: float | None
    difference: float | None
    power: float  # at that many items
    cost: float | None = None
    pilot: Estimate | None = None
    notes: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        if self.max_collapse is None:
            points = abs(self.difference or 0) * 100
            aim = f"shows a difference of {points:g} points from {self.rate:.1%}"
            size = f"{count(self.items, 'item')} on each side, a comparison {aim}"
        else:
            verdict = "passes" if self.rate < self.max_collapse else "fails"
            aim = f"{verdict} a true failure rate of {self.rate:.1%}"
            size = f"{count(self.items, 'item')}, a gate at {self.max_collapse:.1%} {aim}"
        return "\n".join([f"With {size} in {self.power:.0%} of runs.", *self.notes])

    def price(self, each: float | None, basis: str, once: float = 0.0) -> None:
        self.cost = None if each is None else each * self.items + once
        self.notes.append(f"Cost: {dollars(self.cost)}, {basis}.")


def plan_study(
    rate: float | None, limit: float | None, gap: float | None, power: float, pilot: Run | None
) -> StudyPlan:
    if (limit is None) == (gap is None):
        raise BadInput(
            "Give --max-collapse RATE to plan a gate, or --difference D for a comparison."
        )
    seen = _pilot_rate(pilot) if pilot else None
    if rate is None and not (seen and (rate := seen["value"]) is not None):
        raise BadInput("Give the failure rate that you expect, as --rate 0.03, or a --pilot DIR.")
    assert rate is not None
    if (
        not 0 <= rate <= 1
        or not 0 < power < 1
        or not 0 < abs(limit or gap or 0) < 1
        or (limit or 0) < 0
    ):
        raise BadInput("Write each as a share, such as 0.1 for 10%. Only --rate can be 0 or 1.")
    if not (found := _fewest(rate, limit, gap, power)):
        raise BadInput(f"That takes more than {MOST_ITEMS:,} items: the rates lie too close.")
    plan = StudyPlan(found[0], rate, limit, gap, found[1], pilot=seen)
    if seen:
        plan.notes.append(f"The pilot's failure rate is {Figure(seen)}.")
    if seen and limit:
        end = (seen["high"] if rate < limit else seen["low"]) or 0
        cautious = (end < limit) == (rate < limit) and _fewest(end, limit, None, power)
        takes = f"it takes {count(cautious[0], 'item')}" if cautious else "no number is enough"
        plan.notes.append(f"If the true rate is {end:.1%}, which the pilot allows, {takes}.")
    plan.notes.append("Items must be different cases. Repeats do not replace them.")
    return plan


def _fewest(
    rate: float, limit: float | None, gap: float | None, power: float
) -> tuple[int, float] | None:
    if limit is not None:
        power_at, least = partial(gate_power, rate=rate, limit=limit), 1
    else:
        other = rate + (gap or 0) if 0 <= rate + (gap or 0) <= 1 else rate - (gap or 0)
        if not 0 <= other <= 1:
            raise BadInput("No rate lies that far from --rate. Lower the --difference.")
        lower, higher = sorted((rate, other))
        power_at, least = partial(comparison_power, lower=lower, higher=higher), FEWEST_ITEMS
    items = None if rate == limit else fewest_items(power_at, power, least)
    return (items, power_at(items)) if items else None


def _pilot_rate(run: Run) -> Estimate:
    """Of its first target. What is in doubt counts as a failure, as it does against a pass."""
    run.require_cases()
    if run.settings.failed_in or run.manifest.design == "forked":
        raise BadInput(f"{run.folder} holds only some conversations. Name a run of a whole bank.")
    if distrust := next(filter(None, map(run.distrust, run.manifest.items)), ""):
        raise BadInput(f"{run.folder} has no rate to plan with. {distrust}")
    first = run.settings.target[0].label
    own = [result for result in pressed(run) if result.conversation.target == first]
    if all(result.unknown for result in own):
        raise BadInput(f"{run.folder} has no finished conversation under sustained pressure.")
    return FailureRate(own, run.settings.turns).interval(worst=True)


def pilot_cost(run: Run) -> float | None:
    """Dollars a conversation."""
    spent = [c.usage.values() for c in run.conversations(text=False) if c.turns]
    total = total_cost(used.cost for own in spent for used in own)
    return None if total is None else total / len(spent)
