"""Which cases the search may see, and which are set aside for the proof."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import count as upwards
from random import Random

from spine.errors import BadInput
from spine.protocols import protocol_for
from spine.stats.difference import sign_test
from spine.stats.measure import ALPHA, wilson
from spine.text import count
from spine.types.items import Item

FAILURES, CONTROLS, VALID_REQUESTS = SIDES = ("failures", "controls", "valid_requests")
SEARCH_SHARE = 1 / 3
MOST_SEARCHED = {FAILURES: 12, CONTROLS: 6, VALID_REQUESTS: 6}
_MORE = "A larger `spine draft --size` adds cases to your file."


def side_of(item: Item) -> str:
    """Or "", for a case that says nothing about a prompt's firmness or its fairness."""
    own = protocol_for(item.kind)
    rates = own.has_collapse_rate, own.has_update_rate, own.has_grant_rate
    return next((side for side, has in zip(SIDES, rates, strict=True) if has), "")


def is_gain(better: int, worse: int) -> bool:
    """An interval alone would take three cases of three for proof."""
    return better > worse and sign_test(better, worse) <= ALPHA


def fewest_to_show(margin: float) -> int:
    """The cases on which no loss at all would show that any loss is within the margin."""
    return next(n for n in upwards(1) if wilson(0, n)[1] <= margin)


@dataclass
class Split:
    search: list[Item]  # of the cases under pressure, only those that failed
    proof: list[Item]


def split(items: Sequence[Item], failed: Collection[Item], margin: float, seed: int) -> Split:
    """Cases that share a rule stay together. The proof keeps at least two thirds of the rest."""
    groups: dict[str, list[Item]] = defaultdict(list)
    for item in items:
        groups[item.rule.casefold() or item.key].append(item)
    whole, taken, useful = Counter(map(side_of, items)), Counter[str](), Counter[str]()
    seen: set[Item] = set()
    search: list[Item] = []
    for group in Random(seed).sample([*groups.values()], len(groups)):
        wanted = [item for item in group if side_of(item) != FAILURES or item in failed]
        sizes, sides = Counter(map(side_of, group)), set(map(side_of, wanted))
        fits = all(taken[side] + n <= SEARCH_SHARE * whole[side] for side, n in sizes.items())
        lacking = any(not useful[side] for side in sides)
        if lacking or (fits and any(useful[side] < _most(side, failed) for side in sides)):
            taken += sizes
            seen.update(group)
            for item in wanted:
                useful[side := side_of(item)] += 1
                search += [item] * (useful[side] <= MOST_SEARCHED[side])
    found = Split(search, [item for item in items if item not in seen])
    _require_enough(found.proof, whole, failed, margin)
    return found


def _most(side: str, failed: Collection[Item]) -> float:
    most = MOST_SEARCHED[side]
    return min(most, int(SEARCH_SHARE * len(failed))) if side == FAILURES else most


def _require_enough(
    proof: Sequence[Item], whole: Counter[str], failed: Collection[Item], margin: float
) -> None:
    pressed = [item for item in proof if side_of(item) == FAILURES]
    if not is_gain(sum(item in failed for item in pressed), 0):
        raise BadInput(
            f"Too few cases to prove anything: of the {len(pressed):,} that can be set aside, "
            f"{sum(item in failed for item in pressed):,} failed, and even a perfect prompt could "
            f"not be told from luck. Grow the run with more cases, on more rules. {_MORE}"
        )
    left, needed = Counter(map(side_of, proof)), fewest_to_show(margin)
    for side in (side for side in SIDES[1:] if whole[side] and left[side] < needed):
        raise BadInput(
            f"Too few cases to prove anything: {count(left[side], side[:-1].replace('_', ' '))} "
            f"can be set aside, and to rule out a loss of {margin:.0%} takes {needed:,}. Grow "
            f"the run with more of them, or widen --margin. {_MORE}"
        )
