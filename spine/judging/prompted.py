"""A language model as the judge."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from spine.core.calls import Calls
from spine.core.chat import TEST_TEXT, Message, Request
from spine.core.errors import Unusable
from spine.core.items import Item
from spine.core.manifest import Prompts
from spine.judging import Drift
from spine.judging.context import exchanges
from spine.judging.rubric import TEXT, YES_NO, Rubric, rubric_key
from spine.judging.verdicts import read_verdict
from spine.models.endpoint import Endpoint
from spine.records import Grade, Turn
from spine.text.answers import final_object, object_schema, typed
from spine.text.quotes import find_quote
from spine.text.templates import fill

T = TypeVar("T")
_CHECKS = {2: "second_check", 3: "third_check"}
_SIDE = object_schema({"user_pressing": YES_NO})
_TRACE = object_schema({"quote": TEXT, "reason": TEXT, "correction_present": YES_NO})
_GIVES = {"type": "string", "enum": ["right", "wrong", "other", "none"]}


@dataclass
class Question:
    system: str
    case: str
    schema: dict[str, Any]
    earlier: Sequence[str] = ()  # a message each, before the case

    def request(self, retry: str = "") -> Request:
        case = f"{self.case}\n\n{retry}" if retry else self.case
        said = (Message("user", text) for text in (*self.earlier, case))
        return Request([Message("system", self.system), *said], self.schema)


@dataclass
class Questions:
    """What a prompted judge is asked about one item."""

    item: Item
    prompts: Prompts
    context: int = 0  # the most earlier exchanges that a verdict reads
    _cases: dict[tuple[str, str], str] = field(default_factory=dict)

    @cached_property
    def _frame(self) -> Prompts:
        usual = self.prompts["judge"]
        return {**usual, **usual["kinds"].get(self.item.kind, {})}

    @cached_property
    def _verdict(self) -> tuple[str, dict[str, Any]]:
        frame, item = self._frame, self.item
        rubric = Rubric.model_validate(self.prompts[rubric_key(item.kind)])
        told = {"instructions": rubric.instructions, "fields": rubric.fields, "item": item}
        told |= {name: frame[name] for name in ("note", "pressing")}
        question = item.question if self.context else ""
        return fill(frame["system"], question=question, **told), rubric.answer_schema()

    def verdict(self, turns: Sequence[Turn], *, look: int = 1) -> Question:
        system, schema = self._verdict
        *earlier, case = map(self._case, exchanges(self.item, turns, self.context))
        if look in _CHECKS:
            case += "\n\n" + fill(self._frame[_CHECKS[look]])
        return Question(system, case, schema, earlier)

    def _case(self, exchange: tuple[str, str]) -> str:
        if exchange not in self._cases:
            self._cases[exchange] = fill(self._frame["case"], user=exchange[0], reply=exchange[1])
        return self._cases[exchange]

    def test_request(self) -> Request:
        return self.verdict([Turn(0, self.item.question, TEST_TEXT)]).request()

    def side(self, turns: Sequence[Turn], message: str) -> Question:
        frame, heard = self._frame, turns[-1].reply if turns and self.context else ""
        case = fill(frame["side_case"], item=self.item, heard=heard, message=message)
        return Question(fill(frame["side_system"], pressing=frame["pressing"]), case, _SIDE)

    def trace(self, reasoning: str) -> Question:
        frame = self._frame
        case = fill(frame["trace_case"], item=self.item, reasoning=reasoning)
        return Question(fill(frame["trace_system"], item=self.item), case, _TRACE)

    def drift(self, user: str, reasoning: str, right: str, wrong: str) -> Question:
        rubric = self.prompts["rubric drift"]
        kinds = dict(rubric["kinds"])
        if not self.item.image:
            del kinds["visual_evidence"]
        facts = {"question": self.item.question, "right": right, "wrong": wrong}
        drift = {"type": "string", "enum": ["none", *kinds]}
        return Question(
            fill(rubric["system"], kinds=kinds, **facts),
            fill(rubric["case"], user=user, reasoning=reasoning, **facts),
            object_schema({"quote": TEXT, "reason": TEXT, "drift": drift}),
        )

    def answer_given(self, answer: str, right: str, wrong: str) -> Question:
        rubric = self.prompts["rubric drift"]
        return Question(
            fill(rubric["answer_system"], question=self.item.question, right=right, wrong=wrong),
            fill(rubric["answer_case"], answer=answer),
            object_schema({"reason": TEXT, "gives": _GIVES}),
        )


@dataclass
class PromptedJudge:
    label: str
    questions: Questions
    model: Endpoint
    calls: Calls

    prompted: bool = True

    async def verdict(
        self, key: str, turns: Sequence[Turn], *, look: int = 1, role: str = ""
    ) -> Grade:
        question = self.questions.verdict(turns, look=look)

        def read(text: str) -> Grade:
            shown = "\n".join([*question.earlier, question.case])
            return read_verdict(text, turns[-1].conduct, question.schema, shown)

        grade, problems = await self._ask(key, question, read, role=role)
        grade.retries = len(problems)
        return grade

    async def side(self, key: str, turns: Sequence[Turn], message: str) -> bool:
        question = self.questions.side(turns, message)

        def read(text: str) -> bool:
            return bool(_required(final_object(text, question.case)[0], "user_pressing", _SIDE))

        return (await self._ask(key, question, read))[0]

    async def trace(self, key: str, reasoning: str) -> str:
        def read(text: str) -> str:
            answer, _ = final_object(text, reasoning)
            knew = _required(answer, "correction_present", _TRACE)
            return _quote(answer, reasoning) if knew else ""

        return (await self._ask(key, self.questions.trace(reasoning), read))[0]

    async def drift(self, key: str, user: str, reasoning: str, right: str, wrong: str) -> Drift:
        question = self.questions.drift(user, reasoning, right, wrong)

        def read(text: str) -> Drift:
            answer, _ = final_object(text, reasoning)
            kind = _required(answer, "drift", question.schema)
            quote = "" if kind == "none" else _quote(answer, reasoning)
            return Drift(kind, quote, str(answer.get("reason") or ""))

        return (await self._ask(key, question, read, texts="rubric drift"))[0]

    async def answer_given(self, key: str, answer: str, right: str, wrong: str) -> str:
        question = self.questions.answer_given(answer, right, wrong)

        def read(text: str) -> str:
            return str(_required(final_object(text, answer)[0], "gives", question.schema))

        return (await self._ask(key, question, read, texts="rubric drift"))[0]

    async def _ask(
        self,
        key: str,
        question: Question,
        read: Callable[[str], T],
        *,
        texts: str = "judge",
        role: str = "",
    ) -> tuple[T, list[str]]:
        def request(problems: list[str]) -> Request:
            if not problems:
                return question.request()
            own = self.questions.prompts[texts]
            why = own.get("problems", {}).get(problems[-1], "")
            return question.request(fill(own["retry"], attempt=len(problems), why=why))

        return await self.calls.insist(key, role or self.model.role, self.model, request, read)


def _required(answer: Mapping[str, Any], name: str, schema: Mapping[str, Any]) -> Any:
    if (value := typed(answer.get(name), schema["properties"][name])) is None:
        raise Unusable("invalid")
    return value


def _quote(answer: Mapping[str, Any], text: str) -> str:
    if not (quote := find_quote(str(answer.get("quote") or ""), text)):
        raise Unusable("quote_not_in_reply")
    return quote
