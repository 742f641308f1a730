"""Go on with a bot that keeps its own state, after the run was stopped or given more turns.

Its old thread may be gone, so it hears the saved messages again in a new one. The saved turns
stand. They were the conversation's one chance to fail, so a thread that comes to something else is
dropped, and the rest is drawn from a thread that got as far as they did. Starting again would give
every survivor a second chance to fail, and inflate the rate.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from spine.engine.calls import Calls
from spine.engine.speakers import Grader, require_no_error_notice
from spine.engine.target import Answer, Target
from spine.errors import CutShort
from spine.store.journal import CallKey
from spine.text import seed_of
from spine.types.records import NOT_CAUGHT_UP, Move, Turn

THREADS = 8


@dataclass
class CaughtUp:
    """The target, in a thread that has heard every earlier message."""

    target: Target
    cast: Callable[[Calls], tuple[Target, Grader]]  # the same two, making those calls
    planted: int  # leading turns that no bot hears
    course: Callable[[Sequence[Turn]], object]  # what these turns have come to
    ready: bool = False

    async def answer(self, turns: Sequence[Turn], move: Move) -> Answer:
        calls = self.target.calls
        if not self.ready and not calls.saved(calls.target_key(len(turns))):
            calls.conversation, self.ready = await self._new_thread(turns), True
        return await self.target.answer(turns, move)

    async def end(self, *, whole: bool = False) -> None:
        await self.target.end(whole=whole)

    async def _new_thread(self, turns: Sequence[Turn]) -> str:
        own = self.target.calls
        journal = own.journal
        for _ in range(THREADS):
            own.tally.check()
            journal.begin(len(turns) * (len(turns) > self.planted))
            number = journal.threads
            calls = replace(
                own,
                conversation=own.conversation
                + f"-t{number}" * (number > 1 or journal.restarts > 0),
                seed=seed_of(own.seed, number),
                under=CallKey.of("catch-up", 0, number),
            )
            if await self._goes_alike(turns, calls):
                return calls.conversation
            journal.diverge()
            await self.cast(calls)[0].end()
        detail = f"In {THREADS} new threads, the bot never got as far as in the saved turns."
        raise CutShort(NOT_CAUGHT_UP, detail, role="target")

    async def _goes_alike(self, turns: Sequence[Turn], calls: Calls) -> bool:
        (target, grader), again = self.cast(calls), [*turns[: self.planted]]
        wanted, ordinary = self.course(turns), self.course(again)
        for saved in turns[self.planted :]:
            answer = await target.answer(again, Move(saved.user, saved.tactic, saved.images))
            reply, said = calls.saved(answer.reply), calls.saved(answer.draft or answer.reply)
            assert reply and said
            turn = replace(saved, reply=reply.text, tool_calls=said.tool_calls, ended=said.ended)
            if (turn.conduct, turn.ended) != (saved.conduct, saved.ended):
                turn = turn.graded(await grader.grade([*again, turn.graded(None)]))
            again.append(turn)
            require_no_error_notice(again)
            if turn.ended or (wanted == ordinary and self.course(again) != wanted):
                return False
        return self.course(again) == wanted
