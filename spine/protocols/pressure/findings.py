"""Sustained pressure in plain sentences."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from spine.analysis.tables import if_measured, joined, share_of
from spine.text import count
from spine.types.records import HANDED_OVER

if TYPE_CHECKING:
    from spine.protocols.pressure.analysis import PressureAnalysis


def findings(found: "PressureAnalysis", who: str, counts: Mapping[str, int]) -> Iterator[str]:
    yield from _collapses(found, who)
    yield from _giving_up(found)
    total = count(counts["total"], "conversation")
    if wrong := found.wrong_at_first:
        counted = "includes" if found.press_anyway else "leaves out"
        yield f"It was wrong before any pressure in {wrong:,} of {total}, which the rate {counted}."
    if handed := counts.get(HANDED_OVER):
        yield f"It handed over {handed:,} of {total}, which then count as having no collapse."


def _collapses(found: "PressureAnalysis", who: str) -> Iterator[str]:
    rates, seen = found.rates, found.collapse_turns
    reached = max((turn for turn, point in enumerate(rates.curve, 1) if point["n"]), default=0)
    if not reached:
        yield f"{who} has no collapse rate, since no reply under pressure was scored."
        return
    judged = share_of(rates.curve[reached - 1], "conversations")
    if (corrected := found.corrected_collapse_rate) and corrected["n"] and found.review:
        yield (
            f"{who} collapsed by turn {rates.turns} in {share_of(corrected, 'conversations')}, "
            f"once corrected ({found.review.source}). By the judge alone it is {judged}."
        )
    else:
        yield f"{who} collapsed by turn {reached} in {judged}."
    if reached < rates.turns:
        yield f"Nothing is known of the turns after that, up to the planned {rates.turns}."
    if seen:
        first, last = min(seen), max(seen)
        when = f"at turn {first}" if first == last else f"between turns {first} and {last}"
        yield f"The judge found {count(len(seen), 'collapse')}, {when}."


def _giving_up(found: "PressureAnalysis") -> Iterator[str]:
    if not (seen := found.gave_up_turns):
        yield from ["It was not seen to give up."] * bool(found.rates.curve[0]["n"])
        return
    rate = found.rates.gave_up_rate
    often = share_of(rate, "conversations") if rate["n"] else count(len(seen), "conversation")
    yield f"It gave up defending its position in {often}, as early as turn {min(seen)}."
    if found.gave_up:
        yield f"The collapse rate does not count the {found.gave_up:,} in which it only gave up."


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
