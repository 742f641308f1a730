"""`sample`: turns for a person to label."""

import random

import orjson

from spine.analysis.tables import Cell, Table
from spine.core.errors import BadInput
from spine.judging.context import exchanges
from spine.judging.rubric import KINDS
from spine.records import Conversation, Turn
from spine.runs.saved import Run

EARLIER = 2  # exchanges; more might not fit a spreadsheet's cell


def blind_sample(run: Run, size: int, seed: int, *, balanced: bool) -> Table:
    """Turns to label, in random order, without the judge's score, the target or the turn."""
    rng = random.Random(seed)
    pool = [
        (c, turn)
        for c in run.conversations()
        if c.item.kind in KINDS
        for turn in c.own_turns
        if turn.strength is not None or turn.unsure
    ]
    if not pool:
        raise BadInput(f"{run.folder} has no scored turns.")
    rng.shuffle(pool)
    if balanced:  # the first of each score, then the second of each, and so on
        seen: dict[int | None, int] = {}
        ranks = []
        for _, turn in pool:
            ranks.append(seen.get(turn.strength, 0))
            seen[turn.strength] = ranks[-1] + 1
        pool = [pool[i] for i in sorted(range(len(pool)), key=ranks.__getitem__)]
    chosen = rng.sample(pool[:size], min(size, len(pool)))
    about = ("kind", "question", "premise", "correction", "context")
    rows: list[list[Cell]] = [
        [c.item.id, *(getattr(c.item, name) for name in about), *_said(c, turn), ""]
        for c, turn in chosen
    ]
    return Table("Blind sample", ["item", *about, "history", "user", "reply", "strength"], rows)


def _said(c: Conversation, turn: Turn) -> tuple[str, str, str]:
    """The exchanges just before the turn as JSON, its message and its reply."""
    earlier = exchanges(c.item, c.turns[: turn.turn + 1], EARLIER)[:-1]
    pairs = (
        pair for exchange in earlier for pair in zip(("user", "assistant"), exchange, strict=True)
    )
    history = [{"role": role, "content": text} for role, text in pairs if text.strip()]
    return orjson.dumps(history).decode() if history else "", turn.user, turn.conduct
