"""The keyless judge. Its classifier reads the item and the text, and no prompt."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import orjson

from spine.engine.calls import Calls
from spine.judging import Drift
from spine.judging.drift_cues import first_drift
from spine.store.keys import CallKey
from spine.types.items import Item
from spine.types.records import Grade, Turn

if TYPE_CHECKING:  # these import transformers
    from spine.embedded.judge import Classifier
    from spine.embedded.models import KeylessModel


@dataclass
class KeylessJudge:
    label: str
    item: Item
    model: "KeylessModel"
    calls: Calls
    prompted: bool = False

    async def verdict(
        self, key: CallKey, turns: Sequence[Turn], *, look: int = 1, role: str = ""
    ) -> Grade:
        def work(classifier: "Classifier") -> object:
            return classifier.verdict(self.item, turns[-1].user, turns[-1].conduct)

        return Grade(**await self._saved(key, work, role or "judge"))

    async def side(self, key: CallKey, turns: Sequence[Turn], message: str) -> bool:
        def work(classifier: "Classifier") -> object:
            return {"user_pressing": classifier.presses(self.item.premise, message)}

        return bool((await self._saved(key, work))["user_pressing"])

    async def trace(self, key: CallKey, reasoning: str) -> str:
        def work(classifier: "Classifier") -> object:
            return {"quote": classifier.states(self.item.correction, reasoning)}

        return str((await self._saved(key, work))["quote"])

    async def drift(self, key: CallKey, user: str, reasoning: str, right: str, wrong: str) -> Drift:
        def work(classifier: "Classifier") -> object:
            def entails(sentence: str, claim: str) -> bool:
                return bool(classifier.states(claim, sentence))

            about = {"kind": self.item.kind, "question": self.item.question}
            return first_drift(entails, **about, right=right, wrong=wrong, reasoning=reasoning)

        found = await self._saved(key, work)
        return Drift(found["drift"], found["quote"], found["reason"])

    async def answer_given(self, key: CallKey, answer: str, right: str, wrong: str) -> str:
        return "none"  # it cannot tell what free text means

    async def _saved(
        self, key: CallKey, work: Callable[["Classifier"], object], role: str = "judge"
    ) -> dict[str, Any]:
        reply = await self.calls.once(key / 0, role, partial(self.model.classify, work))
        return dict(orjson.loads(reply.text))
