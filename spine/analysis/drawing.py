"""What all charts share. None relies on telling one hue from another."""

import io
import warnings
from dataclasses import dataclass
from textwrap import fill
from typing import Any

from matplotlib import style
from matplotlib.figure import Figure

from spine.text import printable

INK, MUTED, RULE = "#1d2330", "#596173", "#e4e6eb"
LINE_COLOURS = ("#1f5fa8", "#d55e00", INK, "#b0559b", "#009e73", "#b58900", "#56b4e9")
_WIDTH = 5.6  # inches: still legible when scaled to a phone
_SVG: dict[Any, Any] = {"svg.fonttype": "none", "svg.hashsalt": "spine"}
STYLE: dict[Any, Any] = {
    "text.parse_math": False,
    "font.size": 9.5,
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "text.color": INK,
    "axes.labelcolor": INK,
    "axes.edgecolor": MUTED,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": RULE,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "legend.frameon": False,
}


@dataclass
class Chart:
    name: str  # safe for a file
    svg: str
    description: str
    caption: str = ""
    section: str = ""  # the heading of its own part of the page; without one, beside the tables


def label(text: str, width: int, lines: int = 3) -> str:
    return fill(printable(text), width, max_lines=lines, placeholder="…")


def new_figure(title: str, height: float) -> Figure:
    figure = Figure(figsize=(_WIDTH, height), layout="constrained")
    figure.suptitle(label(title, 56, 6), x=0.01, ha="left", fontsize=10.5, fontweight="bold")
    return figure


def as_svg(figure: Figure) -> str:
    out = io.StringIO()
    with style.context(_SVG), warnings.catch_warnings():
        # Text stays text, so the viewer's fonts supply what matplotlib's lack.
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        figure.savefig(out, format="svg", metadata={"Date": None})
    return out.getvalue()
