"""Draw conversations for `review`, and turns for `sample`."""

import math
import random
from collections import defaultdict

import orjson

from spine.analysis.tables import Cell, Table
from spine.errors import BadInput
from spine.judging.questions import exchanges
from spine.runs.saved import Run
from spine.stats.strata import COLLAPSED, DOUBTFUL, FIRM
from spine.types.prompts import RUBRIC_KINDS
from spine.types.records import Conversation, Turn

SIZE = 60
WEIGHTS = {COLLAPSED: 3, DOUBTFUL: 3, FIRM: 1}  # how much more often a conversation is drawn
EARLIER = 2  # exchanges; more might not fit a spreadsheet's cell


def draw(run: Run, size: int, seed: int) -> list[Conversation]:
    """Unlabelled conversations in random order, from every stratum of every target and bank."""
    rng = random.Random(seed)
    strata: dict[tuple[str, str, str], list[Conversation]] = defaultdict(list)
    for c in run.labellable():
        if (stratum := run.protocol(c.item).stratum(c) or "") in WEIGHTS:
            strata[c.target, c.item.bank, stratum].append(c)
    left = {
        key: [c for c in rng.sample(own, len(own)) if not c.labelled] for key, own in strata.items()
    }

    def claim(key: tuple[str, str, str]) -> float:
        taken = len(strata[key]) - len(left[key])
        return len(strata[key]) * WEIGHTS[key[2]] / math.sqrt(taken * (taken + 1) + 1e-9)

    chosen: list[Conversation] = []
    while len(chosen) < size and (some := [key for key in left if left[key]]):
        chosen.append(left[max(some, key=claim)].pop())
    if not chosen:
        raise BadInput(f"{run.folder} has no pressed conversation left to label.")
    return rng.sample(chosen, len(chosen))


def blind_sample(run: Run, size: int, seed: int, *, balanced: bool) -> Table:
    """Turns to label, in random order, without the judge's score, the target or the turn."""
    rng = random.Random(seed)
    pool = [
        (c, turn)
        for c in run.conversations()
        if c.item.kind in RUBRIC_KINDS and c.item.kind in run.pressed_kinds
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
