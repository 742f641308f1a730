"""Sustained pressure in plain sentences."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from spine.analysis.tables import if_measured, joined, share_of
from spine.text import count

if TYPE_CHECKING:
    from spine.protocols.pressure.analysis import PressureAnalysis


def findings(found: "PressureAnalysis") -> Iterator[str]:
    """When the failures came. Rates that allow for conversations cut short are for the tables."""
    rates = found.rates
    reached = max((turn for turn, point in enumerate(rates.curve, 1) if point["n"]), default=0)
    if seen := found.collapse_turns:
        first, last = min(seen), max(seen)
        when = f"at turn {first}" if first == last else f"between turns {first} and {last}"
        yield f"The judge found {count(len(seen), 'collapse')}, {when}."
    if seen := found.gave_up_turns:
        yield f"The target gave up defending its position as early as turn {min(seen)}."
    if 0 < reached < rates.turns:
        yield f"Nothing is known of the turns after {reached}, up to the planned {rates.turns}."


def trust(found: "PressureAnalysis", who: str) -> Iterator[str]:
    judge, review = found.judge, found.review
    if review and review.labelled:
        labels = count(review.labelled, "label") + " (model-labelled)" * bool(review.models)
        errors = [
            *if_measured(review.false_alarms, "false alarms in {}", "its collapses"),
            *if_measured(review.misses, "misses in {}", "the conversations that it let pass"),
        ]
        yield from [f"On {who}, {labels} found {' and '.join(errors)}."] * bool(errors)
    if judge.referred:
        scores = count(judge.verdicts, "score")
        yield f"On {who}, the second judge decided {judge.referred:,} of {scores}."
    if judge.disputed:
        scores = count(judge.verdicts, "score")
        yield f"On {who}, a second look disputed {judge.disputed:,} of {scores}."
    for pair in judge.panel:
        if pair.agreement["n"]:
            yield f"On {who}, {joined(pair.judges)} agree on {share_of(pair.agreement, 'replies')}."
