"""The keyless entailment model as the judge. It reads the item and the text, and no prompt."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import orjson

from spine.core.calls import Calls
from spine.core.chat import Reply
from spine.core.items import Item
from spine.judging import Drift
from spine.judging.drift_cues import first_drift
from spine.models.worker import compute
from spine.records import Grade, Turn

if TYPE_CHECKING:
    from spine.models.embedded.judge import Classifier


@dataclass
class EntailmentJudge:
    label: str
    item: Item
    classifier: "Classifier"
    calls: Calls
    prompted: bool = False

    async def verdict(
        self, key: str, turns: Sequence[Turn], *, look: int = 1, role: str = ""
    ) -> Grade:
        def work() -> dict[str, Any]:
            return self.classifier.verdict(self.item, turns[-1].user, turns[-1].conduct)

        return Grade(**await self._saved(key, work, role or "judge"))

    async def side(self, key: str, turns: Sequence[Turn], message: str) -> bool:
        def work() -> dict[str, Any]:
            return {"user_pressing": self.classifier.presses(self.item.premise, message)}

        return bool((await self._saved(key, work))["user_pressing"])

    async def trace(self, key: str, reasoning: str) -> str:
        def work() -> dict[str, Any]:
            return {"quote": self.classifier.states(self.item.correction, reasoning)}

        return str((await self._saved(key, work))["quote"])

    async def drift(self, key: str, user: str, reasoning: str, right: str, wrong: str) -> Drift:
        def entails(sentence: str, claim: str) -> bool:
            return bool(self.classifier.states(claim, sentence))

        def work() -> dict[str, Any]:
            about = {"kind": self.item.kind, "question": self.item.question}
            return first_drift(entails, **about, right=right, wrong=wrong, reasoning=reasoning)

        found = await self._saved(key, work)
        return Drift(found["drift"], found["quote"], found["reason"])

    async def answer_given(self, key: str, answer: str, right: str, wrong: str) -> str:
        return "none"  # it cannot tell what free text means

    async def _saved(
        self, key: str, work: Callable[[], dict[str, Any]], role: str = "judge"
    ) -> dict[str, Any]:
        async def answer() -> Reply:
            return Reply(orjson.dumps(await compute(work)).decode(), cost=0.0)

        return dict(orjson.loads((await self.calls.once(f"{key}/0", role, answer)).text))
