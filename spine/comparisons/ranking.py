"""Which target fails least, if the data can tell.

It must beat every other one on the items that both have, after a correction for every pair that
could have been picked. What is not known counts against the claim.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import permutations
from math import comb

from spine.analysis.groups import Analysis, Group
from spine.analysis.tables import joined, points
from spine.comparisons.changes import differences
from spine.comparisons.contrast import (
    Contrast,
    Pair,
    Trials,
    add_contrasts,
    paired_rates,
    paired_trials,
)
from spine.runs.assessment import assess
from spine.runs.failure_rate import FailureRate
from spine.runs.saved import Run
from spine.stats.measure import Estimate
from spine.types.records import Conversation

Block = tuple[Group[Analysis], Run, list[Conversation]]  # a group, and what it was made from


def failure_rate_of(blocks: Sequence[Block]) -> FailureRate:
    results = [assess(run, c, group.run) for group, run, own in blocks for c in own]
    settings = blocks[0][1].settings
    return FailureRate(results, settings.turns, settings.until_decided is not None)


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
    if any(group.withheld and not group.headlines() for group, _, _ in blocks):
        yield "The targets are not ranked, since a judge of theirs is not believed."
        return
    if unlike := differences(run for _, run, _ in blocks):
        yield f"The runs differ in {joined(unlike)}, so their targets are not ranked."
        return
    arms: dict[str, list[Block]] = defaultdict(list)
    for block in blocks:
        arms[block[0].name].append(block)
    failure = blocks[0][1].protocol(blocks[0][2][0].item).failure
    verb, paired = (failure[1], _by_trials(arms)) if failure else ("fails", _by_rates(arms))
    pairs = {(name, other): paired(other, name) for name, other in permutations(arms, 2)}
    leads = {two: lead for two in pairs if (lead := _lead(pairs[two], comb(len(arms), 2)))}
    if best := next((a for a in arms if sum(a == name for name, _ in leads) == len(arms) - 1), ""):
        gaps = (f"{other}, by {points(leads[best, other])}" for other in arms if other != best)
        yield f"{best} does best. It {verb} less often than {'; and than '.join(gaps)}."
    else:
        yield f"The data cannot tell which target {verb} least often."
        for name in dict.fromkeys(other for _, other in leads):
            better = joined(firmer for firmer, other in leads if other == name)
            yield f"The data does show that {name} does so more often than {better}."
    if any(len(ends) > 1 for ends in pairs.values()):
        yield "A conversation that was not followed to its end counts against any such claim."


def _by_rates(arms: dict[str, list[Block]]) -> Callable[[str, str], list[Pair]]:
    rates = {name: failure_rate_of(own) for name, own in arms.items()}
    return lambda one, other: paired_rates(rates[one], rates[other])


def _by_trials(arms: dict[str, list[Block]]) -> Callable[[str, str], list[Pair]]:
    trials: dict[str, Trials] = defaultdict(list)
    for name, own in arms.items():
        for _, run, conversations in own:
            results = run.protocol(conversations[0].item).ranked_results
            trials[name] += [(c.item.key, t) for c in conversations for t in results(c)]
    return lambda one, other: paired_trials(trials[one], trials[other])


def _lead(pairs: list[Pair], tests: int) -> Estimate | None:
    """How much more often the first of each pair fails, if that is shown."""
    row = Contrast.of("", [])
    add_contrasts([row], {"": pairs}, tests)
    return row.difference if row.significant and row.gap > 0 else None
