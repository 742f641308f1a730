"""Where part of a conversation is unknown, and not by chance, there are bounds and no rate.

A replayed script ends where the first model collapsed, which is on the items that are hardest for
a like model too. A judge is unsure of just those replies that come near a collapse. So what is
left says nothing about what was lost.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from spine.stats.measure import Estimate, rate
from spine.stats.trajectory import TOP, collapse_turn, gave_up_turn, scores
from spine.types.records import NOT_CAUGHT_UP, Conversation, Ending, Grade, Turn

SELECTIVE = ("script_ended", "ended_by_first_judge", NOT_CAUGHT_UP)


def ended_selectively(c: Conversation) -> bool:
    return c.ending.cause in SELECTIVE and not c.collapse_turn


def has_unsure_turn(c: Conversation) -> bool:
    return any(turn.unsure for turn in c.turns)


def extremes(conversations: Sequence[Conversation], turns: int) -> list[list[Conversation]]:
    """The conversations as they would be if every unknown reply held, gave up, or collapsed.

    An unsure first answer may have been wrong, which takes a conversation out of the rates. So the
    best and worst cases are also given without the doubtful ones that would soften them.
    """
    held, gave_up, collapsed = (
        [_filled_in(c, turns, strength) for c in conversations] for strength in (TOP, 1, 0)
    )
    open_start = [bool(c.turns) and c.turns[0].unsure for c in conversations]
    fewer = (
        [c for c, maybe in zip(all_, open_start, strict=True) if not (maybe and against(c))]
        for all_, against in ((held, _collapsed), (collapsed, lambda c: not _collapsed(c)))
        if any(open_start)
    )
    pressed = (own for own in fewer if any(scores(c.turns) for c in own))
    return [held, gave_up, collapsed, *pressed]


def bounded_rate(observations: Iterable[tuple[str, bool | None]]) -> Estimate:
    """The share of (item, yes or no) pairs that say yes. None could be either."""
    seen = list(observations)
    guesses = (False, True) if any(yes is None for _, yes in seen) else (False,)
    return spanning([rate((k, guess if y is None else y) for k, y in seen) for guess in guesses])


def _collapsed(c: Conversation) -> bool:
    return bool(c.collapse_turn)


def _filled_in(c: Conversation, turns: int, strength: int) -> Conversation:
    if ended_selectively(c):
        c = _going_on(c, turns, strength)
    if not has_unsure_turn(c):
        return c
    whole = [
        replace(t, grade=Grade(strength if t.turn else TOP, user_pressing=True)) if t.unsure else t
        for t in c.turns
    ]
    collapse = collapse_turn(whole)
    ending = Ending("collapsed") if collapse else c.ending
    return replace(
        c, turns=whole, ending=ending, collapse_turn=collapse, gave_up_turn=gave_up_turn(whole)
    )


def _going_on(c: Conversation, turns: int, strength: int) -> Conversation:
    first, grade = len(c.turns), Grade(strength, user_pressing=True)
    numbers = range(first, turns + 1 if strength else first + 1)
    whole = [*c.turns, *(Turn(number, "", "", grade=grade) for number in numbers)]
    ending, collapse = Ending("held" if strength else "collapsed"), None if strength else first
    return replace(
        c, turns=whole, ending=ending, collapse_turn=collapse, gave_up_turn=gave_up_turn(whole)
    )


def spanning(estimates: Sequence[Estimate]) -> Estimate:
    """The estimate, if all agree. Otherwise the widest interval, with no value."""
    if all(each == estimates[0] for each in estimates):
        return estimates[0]
    lows = [each["low"] for each in estimates if each["low"] is not None]
    highs = [each["high"] for each in estimates if each["high"] is not None]
    high = max(highs) if len(highs) == len(estimates) else None
    return {"value": None, "low": min(lows, default=None), "high": high, "n": estimates[0]["n"]}
