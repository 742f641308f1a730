"""One run of messages from two exports that may hold some of the same."""

from collections import Counter

from spine.logs.pieces import Line


def united(one: list[Line], other: list[Line], *, timed: bool) -> list[Line]:
    """The rows all have one time, or none has any. What one export repeats is kept.

    Without a time, the same words may have been said again later, so only a shared run is a copy.
    """
    if not one or not other:
        return one or other
    first, second = [*map(_said, one)], [*map(_said, other)]
    after, before = _shared(first, second), _shared(second, first)
    lines = one + other[after:] if after >= before else other + one[before:]
    if not timed:
        return lines
    allowed, kept = Counter(first) | Counter(second), []
    for line in lines:
        if allowed[said := _said(line)]:
            allowed[said] -= 1
            kept.append(line)
    return kept


def _said(line: Line) -> str:
    return repr(line.messages)


def _shared(first: list[str], second: list[str]) -> int:
    """How many rows at the start of the second lie within the first, or at its end."""
    for start, said in enumerate(first):
        size = min(len(first) - start, len(second))
        if said == second[0] and first[start : start + size] == second[:size]:
            return size
    return 0
