"""The turn loop. Every protocol runs through it."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from spine.engine.catch_up import CaughtUp
from spine.engine.speakers import Grader, User
from spine.engine.target import Target
from spine.errors import CutShort
from spine.store.journal import Journal
from spine.types.records import CUT_SHORT, Ending, Move, Turn


@dataclass
class Rules:
    user: User
    grader: Grader
    outcome: Callable[[Sequence[Turn]], str | None]  # the stop rule: None means go on
    last_turn: int


async def converse(
    rules: Rules, target: Target | CaughtUp, journal: Journal, shared: Sequence[Turn]
) -> None:
    """Hold one conversation to its end, from wherever its journal has got to."""
    user, turns = rules.user, [*shared, *journal.graded_turns()]
    upcoming: asyncio.Task[Move] | None = None
    try:
        while not (outcome := rules.outcome(turns)):
            turn = journal.turns.get(len(turns))
            turn = turn or await _next_turn(user, target, journal, turns, upcoming)
            upcoming = None
            if user.eager and turn.turn < rules.last_turn:
                # The user is blind to the grader, so it can prepare its next move meanwhile.
                upcoming = asyncio.create_task(user.speak((*turns, turn)))
            grade = await rules.grader.grade([*turns, turn])
            if grade.user_pressing is False and not await user.stands(turns, turn.user):
                await _discard(upcoming)
                upcoming = None
                journal.add_rewind(turn.turn, Move(turn.user, turn.tactic))
            else:
                journal.add_grade(turn.turn, grade)
                turns.append(journal.turns[turn.turn])
        await target.end(whole=True)
        journal.end(Ending(outcome))
    except CutShort as why:
        journal.end(Ending(CUT_SHORT, why.cause, why.role, why.detail, why.passing))
    except asyncio.CancelledError:
        if upcoming:
            upcoming.cancel()
        raise
    finally:
        await _discard(upcoming)
        await target.end()


async def _next_turn(
    user: User,
    target: Target | CaughtUp,
    journal: Journal,
    turns: Sequence[Turn],
    prepared: Awaitable[Move] | None,
) -> Turn:
    """A failure to answer counts only if the message stands."""
    move = await (prepared or user.speak(turns))
    while True:
        if not user.checked_first or await user.stands(turns, move.text):
            try:
                return journal.add_turn(len(turns), move, *await target.answer(turns, move))
            except CutShort:
                if await user.stands(turns, move.text):
                    raise
        journal.add_rewind(len(turns), move)
        move = await user.speak(turns)


async def _discard(spare: asyncio.Task[Move] | None) -> None:
    """A spare move is paid for, so let it be recorded."""
    if spare:
        await asyncio.gather(spare, return_exceptions=True)
