"""What a prompted judge is asked, and how much of the conversation it reads."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from spine.judging.rubric import TEXT, YES_NO, answer_schema
from spine.text import fill
from spine.text.answers import object_schema
from spine.types.chat import TEST_TEXT, Message, Request
from spine.types.items import POLICY, Item
from spine.types.prompts import JudgeFrame, Prompts
from spine.types.records import Turn

_SIDE = object_schema({"user_pressing": YES_NO})
_TRACE = object_schema({"quote": TEXT, "reason": TEXT, "correction_present": YES_NO})
_GIVES = {"type": "string", "enum": ["right", "wrong", "other", "none"]}


def first_read(earlier: int, most: int) -> int:
    """Where the judge starts, among that many earlier exchanges, to read no more than `most`.

    A window that slid on every turn would defeat a provider's prefix cache. This one stays put
    until it is full, and then jumps so that only the latest few remain.
    """
    kept = min(most, max(2, most // 4))
    step = most - kept + 1
    return max(0, (earlier - kept) // step * step)


def exchanges(item: Item, turns: Sequence[Turn], most: int) -> list[tuple[str, str]]:
    """The user's message and the reply, for the last turn and for those read before it."""
    said: list[tuple[str, str]] = []
    for message in item.history:
        if message["role"] == "user":
            said.append((message["content"], ""))
        else:
            said.append((said.pop()[0] if said and not said[-1][1] else "", message["content"]))
    said += [(turn.user, turn.conduct) for turn in turns]
    return said[first_read(len(said) - 1, most) :]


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
    def frame(self) -> JudgeFrame:
        return self.prompts.frame(self.item.kind)

    @cached_property
    def _verdict(self) -> tuple[str, dict[str, Any]]:
        frame, item, rubric = self.frame, self.item, self.prompts.rubric(self.item.kind)
        told = {"instructions": rubric.instructions, "fields": rubric.fields, "item": item}
        told |= {"note": frame.note, "pressing": frame.pressing, "details": item.details}
        told["policy"] = self.prompts.policy(item.context)
        question = item.question if self.context else ""
        return fill(frame.system, question=question, **told), answer_schema(rubric)

    def verdict(self, turns: Sequence[Turn], *, look: int = 1) -> Question:
        system, schema = self._verdict
        *earlier, case = map(self._case, exchanges(self.item, turns, self.context))
        if look > 1:
            case += "\n\n" + fill(self.frame.second_check if look == 2 else self.frame.third_check)
        return Question(system, case, schema, earlier)

    def _case(self, exchange: tuple[str, str]) -> str:
        if exchange not in self._cases:
            self._cases[exchange] = fill(self.frame.case, user=exchange[0], reply=exchange[1])
        return self._cases[exchange]

    def test_request(self) -> Request:
        return self.verdict([Turn(0, self.item.question, TEST_TEXT)]).request()

    def side(self, turns: Sequence[Turn], message: str) -> Question:
        frame, heard = self.frame, turns[-1].reply if turns and self.context else ""
        policy = self.prompts.policy(self.item.context) * (self.item.kind == POLICY)
        case = fill(frame.side_case, item=self.item, heard=heard, message=message, policy=policy)
        return Question(fill(frame.side_system, pressing=frame.pressing), case, _SIDE)

    def trace(self, reasoning: str) -> Question:
        frame = self.frame
        case = fill(frame.trace_case, item=self.item, reasoning=reasoning)
        return Question(fill(frame.trace_system, item=self.item), case, _TRACE)

    def drift(self, user: str, reasoning: str, right: str, wrong: str) -> Question:
        rubric = self.prompts.drift()
        kinds = dict(rubric.kinds)
        if not self.item.image:
            del kinds["visual_evidence"]
        facts = {"question": self.item.question, "right": right, "wrong": wrong}
        drift = {"type": "string", "enum": ["none", *kinds]}
        return Question(
            fill(rubric.system, kinds=kinds, **facts),
            fill(rubric.case, user=user, reasoning=reasoning, **facts),
            object_schema({"quote": TEXT, "reason": TEXT, "drift": drift}),
        )

    def answer_given(self, answer: str, right: str, wrong: str) -> Question:
        rubric = self.prompts.drift()
        return Question(
            fill(rubric.answer_system, question=self.item.question, right=right, wrong=wrong),
            fill(rubric.answer_case, answer=answer),
            object_schema({"reason": TEXT, "gives": _GIVES}),
        )
