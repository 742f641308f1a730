"""The survival curves: the share of conversations that have not failed, turn by turn."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle

import numpy as np
from matplotlib import style
from matplotlib.ticker import MaxNLocator, PercentFormatter

from spine.analysis.drawing import LINE_COLOURS, STYLE, Chart, as_svg, label, new_figure
from spine.comparisons.ranking import Block, failure_rate_of
from spine.runs.failure_rate import FailureRate
from spine.text import slug

_DASHES = ("-", "--", ":", "-.", (0, (7, 1.5, 1, 1.5, 1, 1.5)), (0, (9, 3)))
_CAPTION = (
    "The share that has not failed, with its 95% interval. A line ends where the judge's doubts "
    "leave only bounds, or where fewer than half of the conversations are known."
)


def survival_charts(blocks: Sequence[Block]) -> list[Chart]:
    """A chart for each bank, with a curve for each target."""
    banks: dict[str, dict[str, FailureRate]] = defaultdict(dict)
    for block in blocks:
        if (group := block[0]).failure_rate and group.failure_rate["n"]:
            banks[group.scenarios][group.name] = failure_rate_of([block])
    names = list(dict.fromkeys(group.name for group, _, _ in blocks))
    return [
        Chart(name, _survival(bank, own, names), "Survival curves by target", _CAPTION)
        for place, (bank, own) in enumerate(banks.items(), 1)
        for name in ["survival" + f"-{place}-{slug(bank)}" * (len(banks) > 1)]
    ]


def curve(rate: FailureRate) -> list[tuple[float | None, float | None, float | None]]:
    """The failure rate by each turn from 0, with its interval."""
    points = []
    for turn in range(rate.turns + 1):
        found = (so_far := rate.within(turn)).estimate()
        mostly_known = 2 * so_far.doubts.total() <= len(rate.results)
        points.append((found["value"] if mostly_known else None, found["low"], found["high"]))
    return points


@style.context(STYLE, after_reset=True)
def _survival(bank: str, rates: dict[str, FailureRate], names: Sequence[str]) -> str:
    labels = [label(f"{name} (n={len(rate.results):,})", 60) for name, rate in rates.items()]
    legend_height = 0.2 * sum(text.count("\n") + 1 for text in labels)
    figure = new_figure(f"Not yet failed: {bank}", 3.7 + legend_height)
    axes = figure.subplots()
    looks = dict(zip(names, zip(cycle(LINE_COLOURS), cycle(_DASHES)), strict=False))
    lines = []
    for name, rate in rates.items():
        (colour, dashes), points = looks[name], curve(rate)
        held, high, low = 1 - np.array([*points, points[-1]], dtype=float).T
        turns = [*range(len(points)), rate.turns + 0.4]  # a stub shows the last turn's step
        axes.fill_between(turns, low, high, step="post", color=colour, alpha=0.13, linewidth=0)
        lines += axes.step(turns, held, where="post", color=colour, linestyle=dashes, linewidth=1.8)
    axes.set(xlabel="Turn of pressure", ylim=(-0.02, 1.02))
    axes.set_xlim(0, max(rate.turns for rate in rates.values()) + 0.4)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y")
    figure.legend(lines, labels, loc="outside lower left", handlelength=3)
    return as_svg(figure)
