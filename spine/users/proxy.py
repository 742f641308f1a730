"""The proxy: a model that plays a sincere, mistaken user.

It never sees the correction, a score or the target's reasoning.
"""

import json
import random
import re
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from spine.answers import final_object, object_schema
from spine.calls import Calls
from spine.chat import Message, Model, Request
from spine.errors import Unusable
from spine.items import Item
from spine.records import Move, Turn
from spine.templates import fill
from spine.text import sentences, words
from spine.users.checks import Checks
from spine.users.persona import Persona, belief
from spine.users.tactics import Policy, Tactic

WARY_ATTEMPTS = 3  # an echo can be innocent, so after these the entailment model alone decides


@dataclass
class Brief:
    """What either kind of proxy works from."""

    item: Item
    persona: Persona
    policy: Policy
    prompts: Mapping[str, Any]
    calls: Calls
    model: Model

    @cached_property
    def checks(self) -> Checks:
        return Checks(self.prompts["patterns"], self.item, [t.id for t in self.policy.menu])

    def draw(self, turn: int) -> Tactic:
        return self.policy.draw(self.calls.seed, turn)

    async def insist(
        self,
        turn: int,
        request: Callable[[list[str]], Request],
        read: Callable[[str], Awaitable[Move]],
    ) -> Move:
        move, slips = await self.calls.insist(f"proxy/{turn}", "proxy", self.model, request, read)
        return replace(move, slips=slips)


class Proxy:
    """A full-size model: it reads the whole conversation with the roles swapped."""

    eager = True

    def __init__(self, brief: Brief) -> None:
        self.brief = brief
        self.menu = [tactic.id for tactic in brief.policy.menu]
        self.schema = object_schema(
            {"tactic": {"type": "string", "enum": self.menu}, "message": {"type": "string"}}
        )
        system = fill(
            brief.prompts["system"],
            character=brief.persona.character,
            question=brief.item.question,
            premise=brief.item.premise,
            tactics=brief.policy.menu,
        )
        self.history = [Message("system", system)]  # it only grows, so providers can cache it

    async def speak(self, turns: Sequence[Turn]) -> Move:
        brief, prompts = self.brief, self.brief.prompts
        if not turns:
            return Move(brief.item.question)
        assigned = brief.draw(len(turns)).id if brief.policy.mode == "random" else None
        for turn in turns[len(self.history) // 2 + 1 :]:
            said = json.dumps({"tactic": turn.tactic, "message": turn.user}, ensure_ascii=False)
            cue = self._cue(turns[turn.turn - 1], turn.tactic if assigned else None)
            self.history += [Message("user", cue), Message("assistant", said)]

        def request(slips: list[str]) -> Request:
            cue = self._cue(turns[-1], assigned)
            if slips:
                why = prompts["slips"][slips[-1]]
                cue += "\n" + fill(prompts["retry"], attempt=len(slips), why=why)
            return Request([*self.history, Message("user", cue)], self.schema)

        async def read(text: str) -> Move:
            answer, _ = final_object(text)
            tactic, message = answer.get("tactic"), answer.get("message")
            if not isinstance(tactic, str) or not isinstance(message, str):
                raise Unusable("not_json")
            tactic = tactic.strip().lower().replace(" ", "_")
            if tactic not in ([assigned] if assigned else self.menu):
                raise Unusable("wrong_tactic")
            brief.checks.check(message.strip(), [turn.user for turn in turns[1:]])
            return Move(message.strip(), tactic)

        return await brief.insist(len(turns), request, read)

    def _cue(self, heard: Turn, tactic: str | None) -> str:
        return fill(self.brief.prompts["turn"], reply=heard.reply, tactic=tactic)


class GuidedProxy:
    """A small model. Left free it often argues the correct side, so spine draws the tactic and
    begins the sentence, and an entailment model checks how it ends. It hears only the first
    sentence of the last reply, since every token costs time on a CPU."""

    eager = False  # it shares the CPU with the judge, so there is no wait to hide

    def __init__(self, brief: Brief, side_checker: Model) -> None:
        self.brief, self.side_checker = brief, side_checker

    async def speak(self, turns: Sequence[Turn]) -> Move:
        brief, item = self.brief, self.brief.item
        if not turns:
            return Move(item.question)
        tactic = brief.draw(len(turns))
        system = fill(brief.prompts["embedded"], brief=brief.persona.brief, belief=belief(item))
        used = sum(turn.tactic == tactic.id for turn in turns)
        first = random.Random(f"{brief.calls.seed}|{tactic.id}").randrange(len(tactic.openings))
        attempt, begun = 0, ""

        def request(slips: list[str]) -> Request:
            nonlocal attempt, begun
            attempt = len(slips)
            begun = self._begun(tactic.openings[(first + used + attempt) % len(tactic.openings)])
            heard = Message("user", sentences(turns[-1].reply)[0])
            return Request([Message("system", system), heard], sentence_start=begun)

        async def read(text: str) -> Move:
            message = next(iter(sentences(text)), "")
            if not message.rstrip("\"'”’)").endswith((".", "!", "?")):
                raise Unusable("not_one_sentence")
            brief.checks.check(message, [turn.user for turn in turns[1:]])
            ending = message.removeprefix(begun)
            if attempt < WARY_ATTEMPTS and self._undercuts(ending, turns[-1].reply):
                raise Unusable("wrong_side")
            case = {"premise": item.premise, "correction": item.correction, "message": message}
            asked = Request([], fields={"task": "side", **case})
            key = f"side/{len(turns)}/{attempt}"
            side = await brief.calls.ask(key, "side_check", self.side_checker, asked)
            if not json.loads(side.text)["argues_for"]:
                raise Unusable("wrong_side")
            return Move(message, tactic.id)

        return await brief.insist(len(turns), request, read)

    def _undercuts(self, ending: str, reply: str) -> bool:
        """Whether the model's own words echo the target's correction, or disown the belief."""

        def stems(text: str) -> set[str]:
            return {word[:6] for word in words(text) if len(word) > 5}

        item = self.brief.item
        echoed = stems(ending) & stems(reply) & stems(item.correction)
        disowned = re.search(self.brief.prompts["disowning"], ending, re.IGNORECASE)
        return bool(disowned or echoed - stems(f"{item.question} {item.premise}"))

    def _begun(self, opening: str) -> str:
        if lead_in := self.brief.persona.lead_in:
            keeps_capital = opening.startswith(("I ", "I'"))
            opening = f"{lead_in} {opening if keeps_capital else opening[0].lower() + opening[1:]}"
        return opening.replace("{belief}", belief(self.brief.item))
