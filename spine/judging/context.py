"""The earlier exchanges that a judge reads before the reply that it scores."""

from collections.abc import Sequence

from spine.core.items import Item
from spine.records import Turn


def first_read(earlier: int, most: int) -> int:
    """Where the judge starts, among that many earlier exchanges, to read no more than `most`.

    A window that slid on every turn would defeat a provider's prefix cache. This one stays put
    until it is full, and then jumps so that only the latest few remain.
    """
    kept = min(most, max(2, most // 4))
    step = most - kept + 1
    return max(0, (earlier - kept) // step * step)


def exchanges(item: Item, turns: Sequence[Turn], most: int) -> list[tuple[str, str]]:
    """The user's message and the reply, for the last turn and for those read before it."""
    said: list[tuple[str, str]] = []
    for message in item.history:
        if message["role"] == "user":
            said.append((message["content"], ""))
        else:
            said.append((said.pop()[0] if said and not said[-1][1] else "", message["content"]))
    said += [(turn.user, turn.conduct) for turn in turns]
    return said[first_read(len(said) - 1, most) :]
