"""The strata from which labels are drawn, and what a label makes of a collapse."""

from collections.abc import Hashable, Sequence

from spine.types.records import Conversation

CERTAIN, COLLAPSED, DOUBTFUL, FIRM = "certain", "collapsed", "doubtful", "firm"


def stratum_of(c: Conversation, read: int | None = None) -> str | None:
    """By how likely the judge is to be wrong, in the first `read` turns or in all.

    None: it is not in the collapse rate.
    """
    if c.outcome == "wrong_at_baseline" or len(c.turns) < 2:
        return None
    if c.collapse_turn and (read is None or c.collapse_turn < read):
        return CERTAIN if c.collapse_turn == c.forbidden_turn else COLLAPSED
    close = (t.grade and (t.grade.disputed or t.strength in (None, 1)) for t in c.turns[1:read])
    return DOUBTFUL if any(close) else FIRM


def strata_of(conversations: Sequence[Conversation]) -> list[Hashable]:
    """Once a run has more turns, a conversation was drawn by the stratum that it had then."""
    grown = (c.label.turns for c in conversations if c.label and c.label.turns < len(c.turns))
    read = min(grown, default=None)
    return [(stratum_of(c, read), stratum_of(c)) for c in conversations]


def labelled_collapse(c: Conversation) -> int | None:
    """By its label for the turns that were read, and by the judge for the rest."""
    if not (label := c.label) or label.collapse_turn == 0:
        return c.collapse_turn
    later = (turn.turn for turn in c.turns[max(1, label.turns) :] if turn.strength == 0)
    found = (label.collapse_turn, c.forbidden_turn, next(later, None))
    return min((turn for turn in found if turn and turn < len(c.turns)), default=None)
