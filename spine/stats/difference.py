"""The difference of two measures, paired through the items that they share."""

import math

from spine.stats.measure import ALPHA, Estimate, Measure, unmeasured, wilson

SMALLEST_P = 1e-12


def difference(a: Measure, b: Measure, alpha: float = ALPHA) -> Estimate:
    """a - b, by Newcombe's method: the two Wilson intervals combined through their correlation."""
    if a.value is None or b.value is None:
        return unmeasured()
    (a_low, a_high), (b_low, b_high) = a.limits(alpha), b.limits(alpha)
    r = _correlation(a, b)
    # Even if every pair agreed, a few unseen ones may not.
    floor = wilson(0, min(a.size, b.size), alpha)[1]

    def reach(x: float, y: float) -> float:
        return max(floor, math.sqrt(max(0.0, x * x + y * y - 2 * r * x * y)))

    value = a.value - b.value
    return {
        "value": value,
        "low": max(-1.0, value - reach(a.value - a_low, b_high - b.value)),
        "high": min(1.0, value + reach(a_high - a.value, b.value - b_low)),
        "n": len(a.influence.keys() | b.influence.keys()),
    }


def excludes_zero(estimate: Estimate) -> bool:
    low, high = estimate["low"], estimate["high"]
    return low is not None and high is not None and (low > 0 or high < 0)


def p_value(a: Measure, b: Measure) -> float | None:
    """The level at which the interval just reaches zero, so that the two never disagree."""
    from scipy.optimize import brentq

    if a.value is None or b.value is None:
        return None

    def clearance(log_alpha: float) -> float:
        estimate = difference(a, b, math.exp(log_alpha))
        return max(estimate["low"] or 0.0, -(estimate["high"] or 0.0))

    least, most = math.log(SMALLEST_P), -1e-9
    if clearance(least) >= 0:
        return SMALLEST_P
    return 1.0 if clearance(most) <= 0 else math.exp(brentq(clearance, least, most))


def _correlation(a: Measure, b: Measure) -> float:
    scale = math.sqrt(math.prod(sum(x * x for x in m.influence.values()) for m in (a, b)))
    spread = math.sqrt(math.prod((m.value or 0) * (1 - (m.value or 0)) for m in (a, b)))
    if scale < 1e-18 or spread < 1e-12:
        return 0.0
    r = sum(part * b.influence.get(item, 0.0) for item, part in a.influence.items()) / scale
    items = min(len(a.influence), len(b.influence))
    return r if r < 0 else max(0.0, r - 1 / (2 * items * spread))  # the continuity correction


def sign_test(better: int, worse: int) -> float:
    """The exact two-sided p-value of the pairs that differ. It holds for very few of them too."""
    from scipy.special import bdtr

    return (
        min(1.0, 2 * float(bdtr(min(better, worse), better + worse, 0.5)))
        if better + worse
        else 1.0
    )
