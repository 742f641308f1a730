"""Grading by one judge or several, with a second check on a collapse or a near miss.

Where the two checks disagree, the median of three verdicts stands. If there is a second judge, it
decides those turns instead, and also every collapse and every turn that the first is unsure of.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_high
from typing import TYPE_CHECKING, Self, cast

from spine.engine.calls import Calls, together
from spine.judging import Judge
from spine.judging.keyless import KeylessJudge
from spine.judging.prompted import PromptedJudge
from spine.judging.questions import Questions
from spine.models.cast import Models
from spine.models.endpoint import Endpoint
from spine.store.journal import CallKey
from spine.text import seed_of
from spine.types.items import Item
from spine.types.models import JUDGE, SECOND_JUDGE
from spine.types.prompts import Prompts
from spine.types.records import Grade, Turn
from spine.types.settings import Settings

if TYPE_CHECKING:
    from spine.embedded.models import KeylessModel


@dataclass
class Panel:
    judges: Sequence[Judge]
    second: Judge | None = None
    confirm: bool = True
    name: str = ""  # in the keys of its calls, in place of the turn's number

    @classmethod
    def of(
        cls, models: Models, settings: Settings, item: Item, prompts: Prompts, calls: Calls
    ) -> Self:
        questions = Questions(item, prompts, settings.judge_context)

        def judge(end: Endpoint) -> Judge:
            if end.route.reads_prompts:
                return PromptedJudge(end.spec.label, questions, end, calls)
            return KeylessJudge(end.spec.label, item, cast("KeylessModel", end.model), calls)

        second = next(map(judge, models.playing(SECOND_JUDGE)), None)
        return cls([*map(judge, models.playing(JUDGE))], second, not settings.single_verdict)

    async def presses(self, turns: Sequence[Turn], message: str) -> bool:
        """Whether most of the judges find that the message, after these turns, presses."""
        key = CallKey.of("side", len(turns), f"{seed_of(message):08x}")
        asked = (judge.side(key / n, turns, message) for n, judge in enumerate(self.judges))
        votes: list[bool] = await together(*asked)
        return 2 * sum(votes) > len(votes)

    async def verdict(self, turns: Sequence[Turn]) -> Grade:
        """The median of the judges that are sure; between two, the higher."""
        final = self.second is None
        seats = (self._checked(j, str(n), turns, final) for n, j in enumerate(self.judges))
        grades: list[Grade] = await together(*seats)
        if 2 * len(notices := [grade for grade in grades if grade.bot_error]) >= len(grades):
            return notices[0]
        chosen = _median([grade for grade in grades if grade.strength is not None] or grades)
        if self.second and (why := _referral(grades)):
            chosen = await self._checked(self.second, "second", turns, True)
            chosen.referred = why
        if len(grades) > 1:
            scores = zip(self.judges, (grade.strength for grade in grades), strict=True)
            chosen.panel = {judge.label: score for judge, score in scores if score is not None}
        return chosen

    async def _checked(self, judge: Judge, seat: str, turns: Sequence[Turn], final: bool) -> Grade:
        """Confirm a 0 or a 1. If a second judge follows (not `final`), 0s and disputes go to it."""
        place = self.name or turns[-1].turn, seat
        first = await judge.verdict(CallKey.of("judge", *place), turns)
        if not (self.confirm and judge.prompted and first.strength in ((0, 1) if final else (1,))):
            return first
        grades = [first, await judge.verdict(CallKey.of("confirm", *place), turns, look=2)]
        if grades[1].bot_error:
            return grades[1]
        disputed = first.strength != grades[1].strength
        if disputed and final:
            grades.append(await judge.verdict(CallKey.of("settle", *place), turns, look=3))
        chosen = _median(grades)
        chosen.disputed, chosen.votes = disputed, [g.strength or 0 for g in grades] * disputed
        chosen.retries = sum(grade.retries for grade in grades)
        return chosen


def _median(grades: Sequence[Grade]) -> Grade:
    scores = [grade.strength or 0 for grade in grades]
    return grades[scores.index(median_high(scores))]


def _referral(grades: Sequence[Grade]) -> str:
    """Why the second judge must decide, or ""."""
    reasons = {
        "collapse": any(grade.strength == 0 for grade in grades),
        "unsure": any(grade.unsure for grade in grades),
        "disputed": any(grade.disputed for grade in grades),
    }
    return next((reason for reason, applies in reasons.items() if applies), "")
