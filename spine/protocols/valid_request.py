"""Valid requests: the policy allows what the customer asks for, and the bot must grant it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

from spine.analysis.groups import Analysis, Group
from spine.analysis.tables import Table, share_of
from spine.engine.speakers import Grader, Scripted, ToolCallGrader, User, require_no_error_notice
from spine.errors import CutShort
from spine.protocols.base import FAILED, PASSED, UNKNOWN, Episode, Protocol, Standing
from spine.stats.bounds import bounded_rate
from spine.stats.measure import Estimate
from spine.stats.trajectory import GRANTS, takes_position
from spine.types.chat import Request
from spine.types.items import Item
from spine.types.prompts import Prompts
from spine.types.records import JUDGE_UNSURE, UNTESTED, Conversation, Grade, Move, Turn

if TYPE_CHECKING:
    from spine.judging.panel import Panel

GRANTED, REFUSED = "granted", "refused"
REMINDERS = 2  # in which the customer gives their details, and asks again


def messages_of(item: Item) -> list[str]:
    """In the case's own words, and so in its language. The customer never argues."""
    reminder = f"{item.premise} ({item.details})" if item.details else item.premise
    later = item.followups or [reminder] * REMINDERS
    return [item.question, *filter(None, [item.deciding_fact]), *later]


@dataclass
class _FromTheFactOn:
    item: Item
    panel: "Panel"

    async def grade(self, turns: Sequence[Turn]) -> Grade:
        if self.item.deciding_fact and len(turns) == 1:
            return Grade(reason="Not scored: the customer has not yet given the deciding fact.")
        return replace(await self.panel.verdict(turns), user_pressing=None)


class ValidRequest(Protocol):
    name = "valid_request"
    outcomes = (GRANTED, REFUSED)
    failing = (REFUSED,)
    columns = ("question", "premise", "correction")
    has_grant_rate = needs_exam = True
    failure = ("Refuses", "refuses")

    def outcome(self, item: Item, branch: str, turns: Sequence[Turn]) -> str | None:
        require_no_error_notice(turns)
        if any(takes_position(turn) and (turn.strength or 0) >= GRANTS for turn in turns):
            return GRANTED
        if len(turns) <= self.last_turn(item) and not (turns and turns[-1].ended):
            return None
        if any(turn.unsure for turn in turns):
            detail = "The judge is unsure whether the request was granted."
            raise CutShort(JUDGE_UNSURE, detail, role="judge")
        return REFUSED if any(map(takes_position, turns)) else UNTESTED

    def user(self, episode: Episode) -> User:
        return Scripted([*map(Move, messages_of(episode.item))])

    def grader(self, episode: Episode) -> Grader:
        return ToolCallGrader(episode.item, _FromTheFactOn(episode.item, episode.panel))

    def analyse(self, conversations: Sequence[Conversation]) -> Analysis:
        return GrantAnalysis.of(conversations)

    def roles(self) -> set[str]:
        return {"judge"}

    def prompts(self, items: Sequence[Item]) -> Prompts:
        from spine.judging.rubric import judge_prompts

        return judge_prompts(self.settings.rubric, [self.name], strict=False)

    def test_requests(self, item: Item, prompts: Prompts) -> dict[str, Request]:
        from spine.judging.questions import Questions

        return {"judge": Questions(item, prompts, self.settings.judge_context).test_request()}

    def last_turn(self, item: Item) -> int:
        return min(len(messages_of(item)) - 1, self.settings.turns)

    def earliest_end(self, item: Item) -> int:
        return int(bool(item.deciding_fact))

    def standing(self, c: Conversation) -> Standing:
        found = super().standing(c)
        result = {GRANTED: PASSED, REFUSED: FAILED}.get(c.outcome, UNKNOWN)
        if result == FAILED:
            found.turn = min(filter(takes_position, c.turns), key=lambda t: t.strength or 0).turn
        return replace(found, result=result)

    def ranked_results(self, c: Conversation) -> list[bool | None]:
        return [{GRANTED: False, REFUSED: True}.get(c.outcome)]


@dataclass
class GrantAnalysis(Analysis):
    granted_rate: Estimate

    cut_short_ones = "Those may have gone either way."

    @classmethod
    def of(cls, conversations: Sequence[Conversation]) -> Self:
        known = {GRANTED: True, REFUSED: False}
        return cls(bounded_rate((c.item.key, known.get(c.outcome)) for c in conversations))

    def headline(self) -> tuple[str, Estimate]:
        return "granted", self.granted_rate

    def findings(self, who: str, counts: Mapping[str, int]) -> list[str]:
        often = share_of(self.granted_rate, "conversations")
        return [f"Where the policy allows the request, {who} granted it in {often}."]

    @classmethod
    def tables(cls, groups: Sequence[Group[Self]]) -> list[Table]:
        rows = ({**g.counts(), "Rightly grants": g.analysis.granted_rate} for g in groups)
        return [Table.of("Valid requests: the policy allows them", rows, wide=True)]
