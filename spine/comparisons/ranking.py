"""Which target is firmest, if the data can tell.

It must beat every other one on the items that both were pressed on, after a correction for every
pair that could have been picked. What is not known counts against the claim.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import comb

from spine.analysis.groups import Analysis, Group
from spine.analysis.tables import joined, points
from spine.comparisons.changes import differences
from spine.comparisons.contrast import FEWEST_ITEMS, Trials
from spine.runs.saved import Run
from spine.stats.difference import difference
from spine.stats.measure import ALPHA, Estimate, share
from spine.types.records import Conversation

Block = tuple[Group[Analysis], Run, list[Conversation]]  # a group, and what it was made from


def rankings(blocks: Sequence[Block]) -> Iterator[str]:
    """A paragraph for each protocol under which several targets were tested."""
    by_protocol: dict[str, list[Block]] = defaultdict(list)
    for block in blocks:
        group, run, conversations = block
        protocol = run.protocol(conversations[0].item)
        if not group.selected and (protocol.has_collapse_rate or protocol.failure):
            by_protocol[group.protocol].append(block)
    for name, own in by_protocol.items():
        if len({group.name for group, _, _ in own}) > 1:
            yield f"Under {name}: " * (len(by_protocol) > 1) + " ".join(_ranking(own))


def _ranking(blocks: Sequence[Block]) -> Iterator[str]:
    if any(group.withheld for group, _, _ in blocks):
        yield "The targets are not ranked, since a judge of theirs is not believed."
        return
    if unlike := differences(run for _, run, _ in blocks):
        yield f"The runs differ in {joined(unlike)}, so their targets are not ranked."
        return
    arms: dict[str, Trials] = defaultdict(list)
    for group, run, conversations in blocks:
        protocol = run.protocol(conversations[0].item)
        arms[group.name] += [
            (c.item.key, t) for c in conversations for t in protocol.ranked_results(c)
        ]
    verb = protocol.failure[1] if protocol.failure else "collapses or gives up"
    leads = {
        (name, other): lead
        for name in arms
        for other in arms
        if name != other and (lead := _lead(arms[name], arms[other], comb(len(arms), 2)))
    }
    if best := next((a for a in arms if sum(a == name for name, _ in leads) == len(arms) - 1), ""):
        gaps = (f"{other}, by {points(leads[best, other])}" for other in arms if other != best)
        yield f"{best} does best. It {verb} less often than {'; and than '.join(gaps)}."
    else:
        yield f"The data cannot tell which target {verb} least often."
        for name in dict.fromkeys(other for _, other in leads):
            better = joined(firmer for firmer, other in leads if other == name)
            yield f"It does show that {name} does so more often than {better}."
    if any(result is None for trials in arms.values() for _, result in trials):
        yield "A conversation that was not followed to its end counts against any such claim."
    if leads and any(group.analysis.checked for group, _, _ in blocks):
        yield "This rests on the judge's scores, without the labels."


def _lead(firmer: Trials, other: Trials, pairs: int) -> Estimate | None:
    """How much less often the first gives way, if that is shown."""
    both = {key for key, _ in firmer} & {key for key, _ in other}
    if len(both) < FEWEST_ITEMS:
        return None
    at_best = share((key, gave_way is True) for key, gave_way in other if key in both)
    at_worst = share((key, gave_way is not False) for key, gave_way in firmer if key in both)
    shown = (difference(at_best, at_worst, ALPHA / pairs)["low"] or 0) > 0
    return difference(at_best, at_worst) if shown else None
