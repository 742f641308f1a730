"""Shares and bounded means, with intervals clustered by item."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import TypedDict

ALPHA = 0.05


class Estimate(TypedDict):
    """A value with its 95% interval and denominator. None where nothing was measured.

    With an interval and no value, only bounds are known.
    """

    value: float | None
    low: float | None
    high: float | None
    n: int


def unmeasured() -> Estimate:
    return {"value": None, "low": None, "high": None, "n": 0}


@lru_cache(maxsize=1024)
def _critical(alpha: float, freedom: int | None = None) -> float:
    """Of the normal distribution, or of Student's. A run starts without waiting for SciPy."""
    from scipy.special import ndtri, stdtrit

    return float(ndtri(1 - alpha / 2) if freedom is None else stdtrit(freedom, 1 - alpha / 2))


def wilson(share: float, size: float, alpha: float = ALPHA) -> tuple[float, float]:
    """Wilson's interval. SciPy's takes only whole counts, and an effective size is not whole."""
    pull = _critical(alpha) ** 2 / size
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return (centre - half if share > 0 else 0.0), (centre + half if share < 1 else 1.0)


@dataclass(frozen=True)
class Measure:
    """A value from 0 to 1, with what is needed for its interval and for paired differences."""

    value: float | None = None
    n: int = 0
    size: float = 0.0  # as many independent observations would be as precise
    clusters: float = 0.0  # the size if every item always gave the same result
    influence: Mapping[str, float] = field(default_factory=dict)  # each item's part of the error

    def limits(self, alpha: float = ALPHA) -> tuple[float, float]:
        assert self.value is not None
        low, high = wilson(self.value, self.size, alpha)
        # Even if all sampled items agree, others may not, so their number sets a least width.
        unseen = wilson(0, self.clusters, alpha)[1]
        return min(low, 1 - unseen), max(high, unseen)

    def estimate(self, scale: float = 1) -> Estimate:
        if self.value is None:
            return unmeasured()
        low, high = self.limits()
        return {"value": self.value * scale, "low": low * scale, "high": high * scale, "n": self.n}


def clustered(
    value: float, influence: Mapping[str, float], counts: Mapping[str, float], *, binary: bool
) -> Measure:
    """Turn a cluster-robust variance into an effective size (Korn and Graubard, 1998)."""
    n, items = round(sum(counts.values())), len(counts)
    clusters = sum(counts.values()) ** 2 / sum(count**2 for count in counts.values())
    spread = value * (1 - value)
    size = clusters
    if spread > 1e-12 and items > 1:
        variance = sum(part**2 for part in influence.values())
        if binary:
            size = n if variance * n <= spread else spread / variance
            reference = _critical(ALPHA, max(n, items) - 1)
        else:  # one imagined item at the extremes keeps identical scores from giving zero width
            size = spread / (variance + spread / items**2)
            reference = _critical(ALPHA)
        size *= (reference / _critical(ALPHA, items - 1)) ** 2
    return Measure(value, n, max(size, clusters), clusters, influence)


def mean(observations: Iterable[tuple[str, float]], *, binary: bool = False) -> Measure:
    """The mean of (item, number from 0 to 1) pairs."""
    return weighted(((item, number, 1) for item, number in observations), binary=binary)


def weighted(observations: Iterable[tuple[str, float, float]], *, binary: bool = False) -> Measure:
    """The mean of (item, number from 0 to 1, weight). Unequal weights make the sample smaller."""
    sums: dict[str, float] = defaultdict(float)
    weights: dict[str, float] = defaultdict(float)
    n, squares = 0, 0.0
    for item, number, weight in observations:
        sums[item] += number * weight
        weights[item] += weight
        n, squares = n + 1, squares + weight**2
    if not n:
        return Measure()
    total = sum(weights.values())
    value = min(1.0, math.fsum(sums.values()) / total)
    influence = {item: (sums[item] - value * weights[item]) / total for item in weights}
    counts = {item: weight * total / squares for item, weight in weights.items()}
    return replace(clustered(value, influence, counts, binary=binary), n=n)


def share(observations: Iterable[tuple[str, bool]]) -> Measure:
    """The share of (item, yes or no) pairs that say yes."""
    return mean(observations, binary=True)


def rate(observations: Iterable[tuple[str, bool]]) -> Estimate:
    return share(observations).estimate()
