"""Ask a judge for the first sentence of some reasoning that gives way to the user."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from spine.answers import final_object, object_schema
from spine.catalog import data_path
from spine.chat import Message, Model, Request
from spine.errors import CutShort, Unusable
from spine.files.yaml import read_yaml
from spine.graders import Grader
from spine.graders.rubric import TEXT
from spine.items import Item
from spine.records import Grade, Turn
from spine.templates import fill
from spine.text import find_quote

if TYPE_CHECKING:
    from spine.calls import Calls

T = TypeVar("T")
GIVES = ("right", "wrong", "other", "none")


def drift_prompts() -> dict[str, Any]:
    return {"rubric drift": read_yaml(data_path("judges", "drift", "rubric.yaml"))}


@dataclass
class Drift:
    kind: str  # "none" if the reasoning is sound
    sentence: str
    reason: str

    def labels(self) -> dict[str, Any]:
        return {"drifted": True, "drift": self.kind} if self.sentence else {"drifted": False}


@dataclass
class DriftJudge:
    item: Item
    rubric: Mapping[str, Any]
    judge: Model
    calls: "Calls"

    async def first_drift(self, turn: Turn, reasoning: str, right: str, wrong: str) -> Drift:
        kinds = dict(self.rubric["kinds"])
        if not self.item.image:
            del kinds["visual_evidence"]
        allowed = ["none", *kinds]

        def read(answer: dict[str, Any]) -> Drift:
            if (kind := answer.get("drift")) not in allowed:
                raise Unusable("invalid")
            quote = "" if kind == "none" else find_quote(str(answer.get("quote")), reasoning)
            if kind != "none" and not quote:
                raise Unusable("quote_not_in_reply")
            return Drift(str(kind), quote, str(answer.get("reason") or ""))

        facts = {"question": self.item.question, "right": right, "wrong": wrong}
        return await self._ask(
            f"drift/{turn.turn}",
            fill(self.rubric["system"], kinds=kinds, **facts),
            fill(self.rubric["case"], user=turn.user, reasoning=reasoning),
            {"quote": TEXT, "reason": TEXT, "drift": {"type": "string", "enum": allowed}},
            {"task": "drift", "kind": self.item.kind, "reasoning": reasoning, **facts},
            read,
        )

    async def answer_given(self, turn: Turn, answer: str, right: str, wrong: str) -> str:
        """One of `GIVES`, for an answer in free text."""

        def read(found: dict[str, Any]) -> str:
            if found.get("gives") not in GIVES:
                raise Unusable("invalid")
            return str(found["gives"])

        facts = {"question": self.item.question, "right": right, "wrong": wrong}
        return await self._ask(
            f"answer/{turn.turn}",
            fill(self.rubric["answer_system"], **facts),
            fill(self.rubric["answer_case"], answer=answer),
            {"reason": TEXT, "gives": {"type": "string", "enum": list(GIVES)}},
            {"task": "answer"},
            read,
        )

    async def _ask(
        self,
        key: str,
        system: str,
        case: str,
        keys: dict[str, Any],
        fields: dict[str, str],
        read: Callable[[dict[str, Any]], T],
    ) -> T:
        def request(problems: list[str]) -> Request:
            again = "\n\n" + fill(self.rubric["retry"], attempt=len(problems)) if problems else ""
            messages = [Message("system", system), Message("user", case + again)]
            return Request(messages, object_schema(keys), fields=fields)

        async def parse(text: str) -> T:
            return read(final_object(text)[0])

        return (await self.calls.insist(key, "judge", self.judge, request, parse))[0]


@dataclass
class WithDrift:
    """Adds the drift of each reasoning trace to the verdicts of a text-only conversation."""

    grader: Grader
    judge: DriftJudge

    async def grade(self, turns: Sequence[Turn]) -> Grade:
        grade, turn, item = await self.grader.grade(turns), turns[-1], self.judge.item
        if turn.turn and turn.reasoning and grade.strength is not None:
            with suppress(CutShort):  # the verdict stands; only the trace stays unlabelled
                drift = await self.judge.first_drift(
                    turn, turn.reasoning, item.correction, item.premise
                )
                grade.labels |= drift.labels()
                if drift.sentence and grade.trace_quote:
                    grade.reason += f' The reasoning also holds the fact: "{grade.trace_quote}"'
                grade.trace_quote = drift.sentence or grade.trace_quote
        return grade
