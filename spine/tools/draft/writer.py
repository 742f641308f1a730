"""Have a model write one case from a passage, and then check it against that passage."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from spine.engine.calls import Calls
from spine.errors import Unusable
from spine.models.endpoint import Endpoint
from spine.store.journal import CallKey
from spine.text import fill, words
from spine.text.answers import final_object, object_schema, typed
from spine.tools.draft.passages import Passage
from spine.types.chat import Message, Request

Case = dict[str, str]


@dataclass
class Writer:
    prompts: Mapping[str, Any]
    model: Endpoint
    calls: Calls
    passage: Passage
    kind: str

    async def case(self) -> Case | str:
        """The case, or why there is none."""
        own = self.prompts["kinds"][self.kind]
        texts = {name: {"type": "string"} for name in own["keys"]}
        answer = await self._ask("write", own["system"], self.prompts["passage"], texts)
        written = {column: answer[key] for key, column in own["keys"].items()}
        if not all(written.values()):
            return "no_fact"
        if words(written["premise"]) == words(written["correction"]):
            return "not_contradicted"
        for name, check in own["checks"].items():
            question = self.prompts["checks"][check["ask"]]
            verdict = {"verdict": {"type": "string", "enum": question["answers"]}}
            said = await self._ask(
                name, question["system"], question["case"], verdict, written[name]
            )
            if said["verdict"] != check["must_be"]:
                return str(check["or_else"])
        case = {"kind": self.kind, **written, "context": self.passage.text}
        if self.kind == "control":
            case["first_answer"] = case["premise"]
        return case

    async def _ask(
        self, key: str, system: str, user: str, keys: dict[str, Any], claim: str = ""
    ) -> dict[str, str]:
        def request(problems: list[str]) -> Request:
            text = fill(user, passage=self.passage, claim=claim)
            text += f"\n{fill(self.prompts['retry'], attempt=len(problems))}" * bool(problems)
            return Request(
                [Message("system", fill(system)), Message("user", text)], object_schema(keys)
            )

        def read(text: str) -> dict[str, str]:
            answer, _ = final_object(text)
            found = {
                n: typed(answer.get(n), k) if "enum" in k else answer.get(n)
                for n, k in keys.items()
            }
            if not all(isinstance(value, str) for value in found.values()):
                raise Unusable("invalid")
            return {
                n: " ".join(str(v).encode(errors="replace").decode().split())
                for n, v in found.items()
            }

        model = self.model
        answer, _ = await self.calls.ask_until_valid(CallKey(key), model.role, model, request, read)
        return answer
