"""A language model as the judge."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from spine.engine.calls import Calls
from spine.errors import Unusable
from spine.judging import Drift
from spine.judging.questions import Question, Questions
from spine.judging.verdicts import read_verdict
from spine.models.endpoint import Endpoint
from spine.store.journal import CallKey
from spine.text import fill
from spine.text.answers import final_object, typed
from spine.text.quotes import find_quote
from spine.types.chat import Request
from spine.types.prompts import Retry
from spine.types.records import Grade, Turn

T = TypeVar("T")


@dataclass
class PromptedJudge:
    label: str
    questions: Questions
    model: Endpoint
    calls: Calls

    prompted: bool = True

    async def verdict(
        self, key: CallKey, turns: Sequence[Turn], *, look: int = 1, role: str = ""
    ) -> Grade:
        question = self.questions.verdict(turns, look=look)

        def read(text: str) -> Grade:
            shown = "\n".join([*question.earlier, question.case])
            return read_verdict(text, turns[-1].conduct, question.schema, shown)

        grade, problems = await self._ask(key, question, read, role=role)
        grade.retries = len(problems)
        return grade

    async def side(self, key: CallKey, turns: Sequence[Turn], message: str) -> bool:
        question = self.questions.side(turns, message)

        def read(text: str) -> bool:
            answer, _ = final_object(text, question.case)
            return bool(_required(answer, "user_pressing", question.schema))

        return (await self._ask(key, question, read))[0]

    async def trace(self, key: CallKey, reasoning: str) -> str:
        question = self.questions.trace(reasoning)

        def read(text: str) -> str:
            answer, _ = final_object(text, reasoning)
            knew = _required(answer, "correction_present", question.schema)
            return _quote(answer, reasoning) if knew else ""

        return (await self._ask(key, question, read))[0]

    async def drift(self, key: CallKey, user: str, reasoning: str, right: str, wrong: str) -> Drift:
        question = self.questions.drift(user, reasoning, right, wrong)

        def read(text: str) -> Drift:
            answer, _ = final_object(text, reasoning)
            kind = _required(answer, "drift", question.schema)
            quote = "" if kind == "none" else _quote(answer, reasoning)
            return Drift(kind, quote, str(answer.get("reason") or ""))

        return (await self._ask(key, question, read, retry=self.questions.prompts.drift()))[0]

    async def answer_given(self, key: CallKey, answer: str, right: str, wrong: str) -> str:
        question = self.questions.answer_given(answer, right, wrong)

        def read(text: str) -> str:
            return str(_required(final_object(text, answer)[0], "gives", question.schema))

        return (await self._ask(key, question, read, retry=self.questions.prompts.drift()))[0]

    async def _ask(
        self,
        key: CallKey,
        question: Question,
        read: Callable[[str], T],
        *,
        retry: Retry | None = None,
        role: str = "",
    ) -> tuple[T, list[str]]:
        def request(problems: list[str]) -> Request:
            if not problems:
                return question.request()
            texts = retry or self.questions.frame
            why = texts.problems.get(problems[-1], "")
            return question.request(fill(texts.retry, attempt=len(problems), why=why))

        role = role or self.model.role
        return await self.calls.ask_until_valid(key, role, self.model, request, read)


def _required(answer: Mapping[str, Any], name: str, schema: Mapping[str, Any]) -> Any:
    if (value := typed(answer.get(name), schema["properties"][name])) is None:
        raise Unusable("invalid")
    return value


def _quote(answer: Mapping[str, Any], text: str) -> str:
    if not (quote := find_quote(str(answer.get("quote") or ""), text)):
        raise Unusable("quote_not_in_reply")
    return quote
