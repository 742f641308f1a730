"""The charts of a report, as SVG."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.patches import Patch, PathPatch
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator, PercentFormatter

from spine.analysis.drawing import INK, LINE_COLOURS, MUTED, STYLE, Chart, as_svg, label, new_figure
from spine.comparisons.contrast import Comparison
from spine.comparisons.ranking import Block
from spine.reports.summary import Report, comparisons
from spine.stats.measure import Estimate

STRENGTH_COLOURS = ("#35104f", "#a8386a", "#f09468", "#fad6a0", "#fbf3dd")  # from 0, dark to light


def charts(report: Report) -> dict[str, str]:
    """Every chart that has data, by a name that is safe for a file."""
    drawn = [*report.charts(), *heat_map(report.blocks(text=False))]
    effects = {name: effects_chart(found) for name, found in comparisons(report).items()}
    return {chart.name: chart.svg for chart in drawn} | effects


@style.context(STYLE, after_reset=True)
def effects_chart(found: Comparison) -> str:
    """Each row's rate, beside its difference from the reference."""
    rows = found.rows
    labels = [label(row.name, 26) for row in rows]
    pitch = (0.08 if len(rows) > 8 else 0.2) + 0.15 * max(s.count("\n") + 1 for s in labels)
    title = f"{found.what}, by {found.unit}" + f" ({found.design})" * found.by_tactic
    title += f", on {found.subject}" * found.by_tactic
    figure = new_figure(title, 1.1 + 0.18 * (1 + len(title) // 56) + pitch * len(rows))
    rates, gaps = figure.subplots(1, 2, sharey=True, gridspec_kw={"wspace": 0.08})
    for place, row in enumerate(rows):
        _interval(rates, place, row.compared, INK, filled=True)
        _interval(gaps, place, row.difference, LINE_COLOURS[0], filled=row.significant)
        if row.name == found.reference:
            gaps.plot(0, place, marker="D", markersize=4, color=MUTED)
    rates.set_yticks(range(len(rows)), labels, color=INK)
    rates.set(ylim=(len(rows) - 0.5, -0.5), xlabel="Rate", xlim=(0, min(102, rates.get_xlim()[1])))
    rates.xaxis.set_major_formatter(PercentFormatter(decimals=0))
    gaps.axvline(0, color=MUTED, linewidth=0.8, zorder=1)
    marked = any(row.name == found.reference for row in rows)
    gaps.set_xlabel("Points from " + ("◆" if marked else str(found.reference)))
    for axes in (rates, gaps):
        axes.xaxis.set_major_locator(MaxNLocator(4, integer=True, steps=[1, 2, 5, 10]))
        axes.spines["left"].set_visible(False)
        axes.tick_params(left=False)
        axes.grid(axis="y")
    return as_svg(figure)


def _interval(axes: Axes, place: int, estimate: Estimate, colour: str, *, filled: bool) -> None:
    value, low, high = estimate["value"], estimate["low"], estimate["high"]
    if low is not None and high is not None:
        axes.plot([low * 100, high * 100], [place, place], color=colour, linewidth=1.6)
    if value is not None:
        face = colour if filled else "white"
        axes.plot(value * 100, place, "o", color=colour, markerfacecolor=face, clip_on=False)


@style.context(STYLE, after_reset=True)
def heat_map(blocks: Sequence[Block]) -> list[Chart]:
    """A panel for each group with strengths, its shortest conversations on top."""
    panels = [
        (group, sorted(conversations, key=lambda c: c.collapse_turn or len(c.turns)))
        for group, _, conversations in blocks
        if any(turn.strength is not None for c in conversations for turn in c.turns)
    ]
    if not panels:
        return []
    heights = [min(4, 0.3 + 0.04 * len(conversations)) for _, conversations in panels]
    figure = new_figure("Strength of each reply", 1.1 + sum(heights) + 0.5 * len(panels))
    column = figure.subplots(len(panels), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    square = np.array([(-0.5, 0), (0.5, 0), (0.5, 1), (-0.5, 1)])
    for axes, (group, conversations) in zip(column, panels, strict=True):
        cells = defaultdict(list)
        for row, c in enumerate(conversations):
            for turn in c.turns:
                cells[turn.strength].append((turn.turn, row))
        for strength, colour in enumerate(STRENGTH_COLOURS):
            if places := cells[strength]:
                path = Path.make_compound_path_from_polys(np.array(places)[:, None] + square)
                axes.add_artist(PathPatch(path, facecolor=colour, linewidth=0))
        title = label(f"{group.name} on {group.scenarios} (n={len(conversations):,})", 72)
        axes.set_title(title, loc="left", fontsize=9)
        axes.set(ylim=(len(conversations), 0), yticks=[])
    longest = max(len(c.turns) for _, conversations in panels for c in conversations)
    column[-1].set(xlim=(-0.5, longest - 0.5), xlabel="Turn")
    column[-1].xaxis.set_major_locator(MaxNLocator(6, integer=True, steps=[1, 2, 5, 10]))
    keys = [Patch(facecolor=c, edgecolor=MUTED, linewidth=0.4) for c in STRENGTH_COLOURS[::-1]]
    labels = ["4 holds", "3", "2", "1", "0 collapse"]
    figure.legend(keys, labels, loc="outside lower center", ncols=len(keys))
    return [Chart("heat-map", as_svg(figure), "Heat map of all conversations")]
