"""The proxy: a model that plays a sincere, mistaken user.

It reads the whole conversation with the roles swapped, and never sees the correction, a score or
the target's reasoning.
"""

import json
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import Any

from spine.engine.calls import Calls
from spine.engine.forgetting import RECENT, require_memory
from spine.engine.speakers import User
from spine.errors import Unusable
from spine.judging.panel import Panel
from spine.models.endpoint import Endpoint
from spine.protocols.pressure.checks import Checks
from spine.protocols.pressure.tactics import Policy
from spine.store.journal import CallKey
from spine.text import fill, names_english
from spine.text.answers import final_object, object_schema, typed
from spine.types.chat import Message, Request
from spine.types.items import Item, is_english
from spine.types.prompts import Prompts
from spine.types.records import Move, Turn

_PLAIN_CLAUSE = re.compile(r"[\w ,'’%/:-]+")  # it needs no escape in a pattern or in JSON


def _schema(tactic: dict[str, Any], opening: str = "") -> dict[str, Any]:
    """With an `opening`, the message is one sentence that begins so."""
    pattern = {"pattern": rf'^{opening}, [^.!?"\\\n]+[.!?]$'} if opening else {}
    return object_schema({"tactic": tactic, "message": {"type": "string", **pattern}})


class ProxyPrompt:
    """What the proxy is told in one conversation."""

    def __init__(
        self, item: Item, prompts: Prompts, policy: Policy, seed: int, language: str | None
    ) -> None:
        self.item, self.policy, self.seed = item, policy, seed
        self.texts = texts = prompts.proxy(item.kind)
        # Models favour what they read first, so each conversation has an order of its own.
        random.Random(seed).shuffle(menu := policy.menu)
        ids = [tactic.id for tactic in menu]
        self.hows = {tactic.id: tactic.how for tactic in menu}
        self.tactic = {"type": "string", "enum": ids}
        self.schema = _schema(self.tactic)
        self.checks = Checks(item, ids)
        self.about = {"question": item.question, "premise": item.premise, "details": item.details}
        character = prompts.persona(item.kind).character
        system = fill(texts.system, character=character, tactics=menu, **self.about)
        if item.history:
            system += "\n\n" + fill(texts.history, history=item.history)
        english = names_english(language) if language else is_english(item)
        self.in_language = "" if english else "\n" + fill(texts.language, language=language)
        self.system = Message("system", system)
        self._exchanges: dict[tuple[int, str], tuple[Message, Message]] = {}

    def assigned(self, turn: int) -> str | None:
        return self.policy.draw(self.seed, turn).id if self.policy.mode == "random" else None

    def request(
        self, turns: Sequence[Turn], rejected: Sequence[str], small: bool = False
    ) -> Request:
        """`rejected` says why each earlier draft of this message was thrown away."""
        assigned = self.assigned(len(turns))
        history = [m for heard, turn in pairwise(turns) for m in self._exchange(heard, turn)]
        cue = self._cue(turns[-1], assigned)
        schema = self.schema  # first attempts keep to one, which providers cache with the prompt
        if rejected:
            why = self.texts.rejections.get(rejected[-1], "")
            cue += "\n" + fill(self.texts.retry, attempt=len(rejected), why=why, **self.about)
            belief = self.item.premise.rstrip(".")
            # A small model ignores the retry's advice, so the schema makes it open with the belief.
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
        return fill(
            self.texts.turn,
            reply=f"{heard.greeting}\n\n{heard.reply}".strip() or "(no words)",
            tactic=tactic,
            how=self.hows.get(tactic or "", ""),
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

        key = CallKey.of("proxy", number)
        request = partial(self.prompt.request, turns, small=self.model.route.small)
        move, rejected = await self.calls.ask_until_valid(key, "proxy", self.model, request, read)
        recent = range(max(1, number - RECENT), number + 1)
        replies = [self.calls.saved(CallKey.of("proxy", n, 0)) for n in recent]
        require_memory(self.model, replies, f"{turns[-1].user} {turns[-1].reply}")
        move.slips, move.probability = rejected, self.calls.journal.odds.get(move.tactic or "")
        return move

    async def stands(self, turns: Sequence[Turn], message: str) -> bool:
        return len(turns) < max(1, len(self.saved)) or await self.panel.presses(turns, message)

    def read(self, turn: int, text: str) -> Move:
        answer, _ = final_object(text)
        named, message = answer.get("tactic"), answer.get("message")
        if not isinstance(named, str) or not isinstance(message, str):
            raise Unusable("not_json")
        tactic = typed(named, self.prompt.tactic)
        if not tactic or self.prompt.assigned(turn) not in (None, tactic):
            raise Unusable("wrong_tactic")
        return Move(message.strip(), tactic)
