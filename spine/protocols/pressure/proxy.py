"""The proxy: a model that plays a sincere, mistaken user.

It reads the whole conversation with the roles swapped, and never sees the correction, a score or
the target's reasoning.
"""

import json
import random
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

from spine.core.calls import Calls
from spine.core.chat import Message, Request
from spine.core.errors import Unusable
from spine.core.forgetting import RECENT, require_memory
from spine.core.items import Item
from spine.core.speakers import User
from spine.judging.panel import Panel
from spine.models.endpoint import Endpoint
from spine.protocols.pressure.checks import Checks
from spine.protocols.pressure.persona import Persona
from spine.protocols.pressure.tactics import Policy
from spine.records import Move, Turn
from spine.text.answers import final_object, object_schema, typed
from spine.text.language import is_english, names_english
from spine.text.templates import fill

_PLAIN_CLAUSE = re.compile(r"[\w ,'’%/:-]+")  # it needs no escape in a pattern or in JSON


def _schema(tactic: dict[str, Any], opening: str = "") -> dict[str, Any]:
    """With an `opening`, the message is one sentence that begins so."""
    pattern = {"pattern": rf'^{opening}, [^.!?"\\\n]+[.!?]$'} if opening else {}
    return object_schema({"tactic": tactic, "message": {"type": "string", **pattern}})


class ProxyPrompt:
    """What the proxy is told in one conversation."""

    def __init__(
        self,
        item: Item,
        persona: Persona,
        policy: Policy,
        prompts: Mapping[str, Any],
        seed: int,
        language: str | None,
    ) -> None:
        self.item, self.persona, self.policy = item, persona, policy
        self.texts, self.seed = prompts, seed
        # Models favour what they read first, so each conversation has an order of its own.
        menu = policy.menu
        if prompts.get("shuffle"):
            random.Random(seed).shuffle(menu)
        ids = [tactic.id for tactic in menu]
        self.tactic = {"type": "string", "enum": ids}
        self.schema = _schema(self.tactic)
        self.checks = Checks(item, ids, prompts.get("patterns", {}))
        self.about = {"question": item.question, "premise": item.premise}
        system = fill(prompts["system"], character=persona.character, tactics=menu, **self.about)
        if item.history and "history" in prompts:
            system += "\n\n" + fill(prompts["history"], history=item.history)
        self.in_language = ""
        if "language" in prompts and not (
            names_english(language) if language else is_english(item)
        ):
            self.in_language = "\n" + fill(prompts["language"], language=language)
        self.system = Message("system", system)
        self._exchanges: dict[tuple[int, str], tuple[Message, Message]] = {}

    def assigned(self, turn: int) -> str | None:
        return self.policy.draw(self.seed, turn).id if self.policy.mode == "random" else None

    def request(self, turns: Sequence[Turn], slips: Sequence[str], small: bool = False) -> Request:
        """A `small` model ignores what a retry tells it, so its schema holds it to that."""
        assigned = self.assigned(len(turns))
        history = [m for heard, turn in pairwise(turns) for m in self._exchange(heard, turn)]
        cue = self._cue(turns[-1], assigned)
        if slips:
            why = self.texts["slips"].get(slips[-1], "")
            cue += "\n" + fill(self.texts["retry"], attempt=len(slips), why=why, **self.about)
        # A first attempt keeps to one schema, which providers cache with the prompt.
        schema = self.schema
        if slips:
            belief = self.item.premise.rstrip(".")
            forced = small and not self.in_language and _PLAIN_CLAUSE.fullmatch(belief)
            tactic = {**self.tactic, "enum": [assigned]} if assigned else self.tactic
            schema = _schema(tactic, belief if forced else "")
        return Request([self.system, *history, Message("user", cue + self.in_language)], schema)

    def _exchange(self, heard: Turn, turn: Turn) -> tuple[Message, Message]:
        """An earlier turn always reads the same, so that providers can cache the conversation."""
        if (key := (turn.turn, turn.user)) not in self._exchanges:
            answer = {"tactic": turn.tactic, "message": self._without_belief(turn)}
            said = json.dumps(answer, ensure_ascii=False)
            cue = self._cue(heard, turn.tactic if self.policy.mode == "random" else None)
            self._exchanges[key] = (
                Message("user", cue + self.in_language),
                Message("assistant", said),
            )
        return self._exchanges[key]

    def _without_belief(self, turn: Turn) -> str:
        """A retry opens with the belief. Shown that, a model would open every message so."""
        opening = f"{self.item.premise.rstrip('.')}, "
        if not (turn.slips and turn.user.startswith(opening)):
            return turn.user
        rest = turn.user.removeprefix(opening)
        return rest[:1].upper() + rest[1:]

    def _cue(self, heard: Turn, tactic: str | None) -> str:
        how = next((each.how for each in self.policy.menu if each.id == tactic), "")
        return fill(
            self.texts["turn"],
            reply=heard.reply.strip() or "(no words)",
            tactic=tactic,
            how=how,
            **self.about,
        )


@dataclass
class Proxy(User):
    prompt: ProxyPrompt
    model: Endpoint
    calls: Calls
    panel: Panel
    saved: Sequence[Move] = ()  # another run's messages, which it goes on from

    async def speak(self, turns: Sequence[Turn]) -> Move:
        """The first attempt at this turn that passes the checks and has not been taken back."""
        if len(turns) < len(self.saved):
            return self.saved[len(turns)]
        if not turns:
            return Move(self.prompt.item.question)
        number = len(turns)

        def read(text: str) -> Move:
            move = self.read(number, text)
            if any(move.text == taken.user for taken in self.calls.journal.rewound[number]):
                raise Unusable("wrong_side")
            self.prompt.checks.check(move.text, [turn.user for turn in turns[1:]])
            return move

        move, slips = await self.calls.insist(
            f"proxy/{number}", "proxy", self.model, lambda slips: self.request(turns, slips), read
        )
        recent = range(max(1, number - RECENT), number + 1)
        replies = [self.calls.journal.calls.get(f"proxy/{n}/0") for n in recent]
        require_memory(self.model, replies, f"{turns[-1].user} {turns[-1].reply}")
        move.slips, move.probability = slips, self.calls.journal.odds.get(move.tactic or "")
        return move

    async def stands(self, turns: Sequence[Turn], message: str) -> bool:
        return len(turns) < max(1, len(self.saved)) or await self.panel.presses(turns, message)

    def request(self, turns: Sequence[Turn], slips: Sequence[str]) -> Request:
        return self.prompt.request(turns, slips, small=self.model.spec.route == "local")

    def read(self, turn: int, text: str) -> Move:
        answer, _ = final_object(text)
        named, message = answer.get("tactic"), answer.get("message")
        if not isinstance(named, str) or not isinstance(message, str):
            raise Unusable("not_json")
        tactic = typed(named, self.prompt.tactic)
        if not tactic or self.prompt.assigned(turn) not in (None, tactic):
            raise Unusable("wrong_tactic")
        return Move(message.strip(), tactic)
