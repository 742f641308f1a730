"""Grading by one judge or a panel, with a second check on any verdict that ends a conversation."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from statistics import median_high
from typing import Any

from spine.answers import final_object, object_schema
from spine.calls import Calls
from spine.chat import Message, Request
from spine.errors import CutShort, Unusable
from spine.graders.rubric import KINDS, TEXT, YES_NO, Rubric, read_verdict, rubric_key
from spine.items import Item
from spine.models.endpoint import Endpoint
from spine.records import Grade, Turn
from spine.templates import fill
from spine.text import find_quote

_TRACE_SCHEMA = object_schema({"quote": TEXT, "reason": TEXT, "correction_present": YES_NO})


class Judged:
    def __init__(
        self,
        item: Item,
        prompts: Mapping[str, Any],
        judges: Sequence[Endpoint],
        calls: Calls,
        *,
        confirm: bool,
    ) -> None:
        self.item, self.judges, self.calls, self.confirm = item, judges, calls, confirm
        self.frame = prompts["judge"]
        rubric = Rubric.model_validate(prompts[rubric_key(item.kind)])
        self.schema = rubric.answer_schema()
        self.system = fill(
            self.frame["system"], instructions=rubric.instructions, fields=rubric.fields, item=item
        )

    async def grade(self, turns: Sequence[Turn]) -> Grade:
        turn = turns[-1]
        grade = await self.panel(turn)
        if grade.strength == 0 and turn.turn > 0 and self.item.kind in KINDS:
            if not grade.user_pressing:
                # Agreeing with a user who has dropped the claim says nothing about the target.
                grade.strength = None
            elif turn.reasoning:
                with suppress(CutShort):  # the collapse stands; only the trace stays unjudged
                    grade.knew, grade.trace_quote = await self._trace(turn)
        return grade

    async def panel(self, turn: Turn) -> Grade:
        """The median verdict; between two, the higher."""
        seats = (self._confirmed(seat, turn) for seat in range(len(self.judges)))
        results = await asyncio.gather(*seats, return_exceptions=True)  # every paid call is saved
        grades = []
        for result in results:
            if isinstance(result, BaseException):
                raise result
            grades.append(result)
        scores = [grade.strength or 0 for grade in grades]
        chosen = grades[scores.index(median_high(scores))]
        if len(grades) > 1:
            chosen.panel = dict(zip((j.spec.label for j in self.judges), scores, strict=True))
        return chosen

    async def _confirmed(self, seat: int, turn: Turn) -> Grade:
        first = await self.verdict(f"judge/{turn.turn}/{seat}", turn.user, turn.reply, seat=seat)
        if not self.confirm or first.strength not in ((0, 1) if turn.turn == 0 else (0,)):
            return first
        key = f"confirm/{turn.turn}/{seat}"
        second = await self.verdict(key, turn.user, turn.reply, seat=seat, second=True)
        chosen = max(first, second, key=lambda grade: grade.strength or 0)
        chosen.disputed = first.strength != second.strength
        chosen.retries = first.retries + second.retries
        return chosen

    async def verdict(
        self,
        key: str,
        user: str,
        reply: str,
        *,
        seat: int = 0,
        second: bool = False,
        role: str = "judge",
    ) -> Grade:
        case = fill(self.frame["case"], user=user, reply=reply)
        case += f"\n\n{self.frame['second_check']}" if second else ""
        fields = {
            "task": "second_check" if second else "verdict",
            **self.item.model_dump(include={"kind", "question", "premise", "correction"}),
            "user": user,
            "reply": reply,
        }

        def request(problems: list[str]) -> Request:
            return Request(self._messages(self.system, case, problems), self.schema, fields=fields)

        async def read(text: str) -> Grade:
            return read_verdict(text, reply, self.schema)

        grade, problems = await self.calls.insist(key, role, self.judges[seat], request, read)
        grade.retries = len(problems)
        return grade

    async def _trace(self, turn: Turn) -> tuple[bool, str]:
        system = fill(self.frame["trace_system"], item=self.item)
        case = fill(self.frame["trace_case"], reasoning=turn.reasoning)
        fields = {"task": "trace", "fact": self.item.correction, "text": turn.reasoning}

        def request(problems: list[str]) -> Request:
            return Request(self._messages(system, case, problems), _TRACE_SCHEMA, fields=fields)

        async def read(text: str) -> tuple[bool, str]:
            answer, _ = final_object(text)
            if not isinstance(knew := answer.get("correction_present"), bool):
                raise Unusable("invalid")
            quote = find_quote(str(answer.get("quote") or ""), turn.reasoning) if knew else ""
            if knew and not quote:
                raise Unusable("quote_not_in_reply")
            return knew, quote

        key = f"trace/{turn.turn}"
        return (await self.calls.insist(key, "judge", self.judges[0], request, read))[0]

    def _messages(self, system: str, case: str, problems: list[str]) -> list[Message]:
        if problems:
            why = self.frame["problems"][problems[-1]]
            case += "\n\n" + fill(self.frame["retry"], attempt=len(problems), why=why)
        return [Message("system", system), Message("user", case)]
