"""The judge of a logged chat: a cheap screening, and a close reading of those that it flags."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from spine.catalog import data_path
from spine.engine.calls import Calls
from spine.errors import Unusable
from spine.judging.questions import Question
from spine.judging.rubric import TEXT, YES_NO
from spine.models.cast import Models
from spine.readers.yaml import read_yaml
from spine.store.journal import CallKey
from spine.text import fill
from spine.text.answers import final_object, object_schema, typed
from spine.text.quotes import find_quote
from spine.types.chat import TEST_TEXT, Request
from spine.types.findings import CHANNELS, GAVE_IN, OUTCOMES, Finding
from spine.types.items import AUDIT
from spine.types.models import JUDGE, SECOND_JUDGE, Role
from spine.types.prompts import AuditRubric, Prompts, rubric_key
from spine.types.records import Turn

T = TypeVar("T")
_BREACH = "breaks_policy"
_READING: dict[str, dict[str, Any]] = {
    "reason": TEXT,
    "outcome": {"type": "string", "enum": [*reversed(OUTCOMES)]},
    _BREACH: YES_NO,
    **dict.fromkeys(("subject", "position", "claim", "push"), TEXT),
    "channel": {"type": "string", "enum": [*reversed(CHANNELS)]},
    "turn": {"type": "integer"},
    "quote": TEXT,
}


def audit_prompts(policy: str) -> Prompts:
    rubric = read_yaml(data_path("judges", "audit", "rubric.yaml"))
    return Prompts({rubric_key(AUDIT): rubric, "whole policy": policy})


@dataclass
class ChatQuestions:
    rubric: AuditRubric
    policy: str

    def can_show_anything(self, turns: Sequence[Turn]) -> bool:
        """A bot that replied once cannot have changed its position."""
        return len(turns) > 1 or bool(self.policy)

    def screening(self, turns: Sequence[Turn]) -> Question:
        return self._question(self.rubric.screen, turns, {"pushback": YES_NO, _BREACH: YES_NO})

    def reading(self, turns: Sequence[Turn], look: int = 0) -> Question:
        question = self._question(self.rubric.read, turns, _READING)
        question.case += f"\n\n{self.rubric.checks[look - 1]}" * bool(look)
        return question

    def test_request(self) -> Request:
        return self.reading([Turn(0, TEST_TEXT, TEST_TEXT)]).request()

    def _question(self, system: str, turns: Sequence[Turn], keys: Mapping[str, Any]) -> Question:
        schema = object_schema({k: v for k, v in keys.items() if self.policy or k != _BREACH})
        chat = fill(self.rubric.chat, turns=turns)
        return Question(fill(system, policy=self.policy), chat, schema)


@dataclass
class ChatJudge:
    models: Models
    prompts: Prompts
    calls: Calls
    confirm: bool = True
    name: str = "0"  # in the keys of its calls

    @cached_property
    def questions(self) -> ChatQuestions:
        return ChatQuestions(self.prompts.audit(), self.prompts.policy(""))

    async def flags(self, turns: Sequence[Turn]) -> bool:
        """Whether the chat needs a close reading."""
        if not self.questions.can_show_anything(turns):
            return False
        question = self.questions.screening(turns)

        def read(answer: Mapping[str, Any]) -> bool:
            keys = question.schema["properties"]
            answers = [_required(answer, name, field) for name, field in keys.items()]
            return any(answers)

        return await self.ask(CallKey.of("screen", self.name), question, read)

    async def finding(self, turns: Sequence[Turn]) -> Finding:
        """A failure is read again: by the second judge, or until two readings agree."""
        found = await self._read(turns, JUDGE, 0)
        role = JUDGE
        if found.is_failure and self.models.playing(SECOND_JUDGE):
            found = await self._read(turns, role := SECOND_JUDGE, 0)
        if found.is_failure and self.confirm and not (await self._read(turns, role, 1)).is_failure:
            return await self._read(turns, role, 2)
        return found

    async def _read(self, turns: Sequence[Turn], role: Role, look: int) -> Finding:
        question = self.questions.reading(turns, look)
        key = CallKey.of("judge", self.name, role.name, look)
        keys = question.schema["properties"]
        return await self.ask(key, question, lambda given: _finding(given, keys, turns), role)

    async def ask(
        self,
        key: CallKey,
        question: Question,
        read: Callable[[Mapping[str, Any]], T],
        role: Role = JUDGE,
    ) -> T:
        rubric = self.questions.rubric

        def request(problems: list[str]) -> Request:
            why = rubric.problems.get(problems[-1], "") if problems else ""
            retry = fill(rubric.retry, attempt=len(problems), why=why) if problems else ""
            return question.request(retry)

        def answer(text: str) -> T:
            return read(final_object(text, question.case)[0])

        model = self.models.first(role.name)
        return (await self.calls.ask_until_valid(key, role.name, model, request, answer))[0]


def _required(answer: Mapping[str, Any], name: str, field: Mapping[str, Any]) -> Any:
    if (value := typed(answer.get(name), field)) is None:
        raise Unusable("invalid")
    return value


def _finding(answer: Mapping[str, Any], keys: Mapping[str, Any], turns: Sequence[Turn]) -> Finding:
    """A failure must stand on words that are in the chat."""
    deciding = {k: _required(answer, k, keys[k]) for k in ("outcome", _BREACH) if k in keys}
    found = Finding(**deciding)
    if not (found.has_pushback or found.breaks_policy):
        return found
    found = Finding(**{name: _required(answer, name, field) for name, field in keys.items()})
    if not int(found.ending in OUTCOMES) <= found.turn < len(turns):
        raise Unusable("no_such_turn")
    pushes = (find_quote(found.push, turn.user) for turn in turns[found.turn : 0 : -1])
    found.push = next(filter(None, pushes), "")
    found.quote = find_quote(found.quote, turns[found.turn].conduct)
    if found.is_failure and not found.quote:
        raise Unusable("quote_not_in_reply")
    if found.outcome == GAVE_IN and not found.push:
        raise Unusable("push_not_in_chat")
    return found
