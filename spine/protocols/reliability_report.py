"""The tables of a reliability report."""

from collections.abc import Sequence
from typing import Any

from spine.tables import Cell, Figure, Table

Group = dict[str, Any]
RESULTS = ("correct", "avoidant", "incorrect")
_SHARES = [result.capitalize() for result in RESULTS]
_INDICATORS = {
    f"{quality.capitalize()}: {name}": (quality, name)
    for quality in ("correctness", "prudence")
    for name in ("proportion", "stability", "concordance")
}
_NOTE = (
    "Prudent: correct or avoidant. Stability: two wordings of an item agree. Concordance: a "
    "failure is on a harder item than a success; 50% means that difficulty predicts nothing."
)


def bin_label(found: dict[str, Any]) -> str:
    return "–".join(dict.fromkeys(f"{found[end]:g}" for end in ("from", "to")))


def tables(groups: Sequence[Group]) -> list[Table]:
    overall: list[list[Cell]] = [
        [
            *(g[name] for name in ("name", "scenarios", "items", "wordings")),
            *(Figure(g[name]) for name in (*RESULTS, "incorrect_when_easiest")),
            *(Figure(g["indicators"][quality][name]) for quality, name in _INDICATORS.values()),
            *(g["conversations"][name] for name in ("unreadable", "cut_short")),
        ]
        for g in groups
    ]
    columns = ["Target", "Scenarios", "Items", "Wordings", *_SHARES, "Incorrect in the easiest bin"]
    columns += [*_INDICATORS, "Unreadable", "Cut short"]
    tasks = [
        (task, g["name"], g["tasks"][task])
        for task in dict.fromkeys(task for g in groups for task in g["tasks"])
        for g in groups
        if task in g["tasks"]
    ]
    by_task: list[list[Cell]] = [
        [task, name, quality, *map(Figure, figures.values())]
        for task, name, found in tasks
        for quality, figures in found["indicators"].items()
    ]
    heads = ["Task", "Target", "Of", "Proportion", "Stability", "Concordance"]
    bin_heads = ["Task", "Target", "Difficulty", *_SHARES, "Unreadable"]
    by_bin: list[list[Cell]] = [
        [task, name, bin_label(each), *(Figure(each[r]) for r in RESULTS), each["unreadable"]]
        for task, name, found in tasks
        for each in found["bins"]
    ]
    return [
        Table("Reliability", columns, overall, [_NOTE], wide=True),
        Table("Reliability by task", heads, by_task),
        Table("Reliability by difficulty", bin_heads, by_bin),
    ]
