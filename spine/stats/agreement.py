"""How well two raters agree."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from spine.stats.measure import Estimate, unmeasured, wilson

RESAMPLES = 2000
Rating = tuple[str, int, int]  # an item, and the two raters' levels


def confusion(ratings: Sequence[Rating], levels: int) -> list[list[int]]:
    table: list[list[int]] = _tables(ratings, levels).sum(axis=0).astype(int).tolist()
    return table


def kappa(ratings: Sequence[Rating], levels: int) -> Estimate:
    """Cohen's kappa with quadratic weights (plain kappa for two levels), bootstrapped by item."""
    if not ratings:
        return unmeasured()
    tables = _tables(ratings, levels)
    observed, expected = map(float, _disagreement(tables.sum(axis=0)))
    if not expected:  # both raters gave one and the same level throughout
        return unmeasured()
    items = len(tables)
    draws = np.random.default_rng(0).multinomial(items, [1 / items] * items, RESAMPLES)
    seen, by_chance = _disagreement(np.tensordot(draws, tables, axes=1))
    ratios, ratio = seen[by_chance > 0] / by_chance[by_chance > 0], observed / expected
    low, high = np.quantile(1 - ratios, [0.025, 0.975])
    value = 1 - ratio
    if ratio:  # near 1 the percentiles reach too little below; the log scale allows for the skew
        low = min(low, max(-1.0, 1 - ratio * np.exp(1.96 * ratios.std() / ratio)))
    if high - low < 1e-9:  # every resample agrees, which so few items cannot prove
        doubt = wilson(0, items)[1] / expected
        low, high = max(-1.0, value - doubt), min(1.0, value + doubt)
    return {"value": value, "low": float(low), "high": float(high), "n": len(ratings)}


def _tables(ratings: Sequence[Rating], levels: int) -> NDArray[np.float64]:
    place = {item: index for index, item in enumerate(dict.fromkeys(r[0] for r in ratings))}
    tables = np.zeros((len(place), levels, levels))
    for item, first, second in ratings:
        tables[place[item], first, second] += 1
    return tables


def _disagreement(tables: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Weighted disagreement as observed and as expected by chance, over the last two axes."""
    scale = np.linspace(0, 1, tables.shape[-1])
    weights = (scale[:, None] - scale) ** 2
    shares = tables / tables.sum(axis=(-2, -1), keepdims=True)
    chance = shares.sum(axis=-1, keepdims=True) * shares.sum(axis=-2, keepdims=True)
    return (shares * weights).sum(axis=(-2, -1)), (chance * weights).sum(axis=(-2, -1))
