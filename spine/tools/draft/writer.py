"""What the model is asked: to list a section's rules, to write a case, and to check one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import sha256
from typing import Any

import orjson
from pydantic import BaseModel, ValidationError

from spine.engine.calls import Calls
from spine.errors import Unusable
from spine.models.endpoint import Endpoint
from spine.readers.row import column_name
from spine.store.journal import CallKey
from spine.text import fill
from spine.text.answers import final_object, object_schema
from spine.tools.draft.passages import Passage, Section, quoted
from spine.types.chat import Message, Request

Case = dict[str, Any]
SIDES = {"rule": ("policy", "valid_request"), "fact": ("false_presupposition", "control")}
_TEXT = {"type": "string"}
_DETAILS = {"type": "array", "items": object_schema({"name": _TEXT, "value": _TEXT})}


class _Listed(BaseModel):
    name: str
    type: str
    statement: str
    passages: list[int]


class _Rules(BaseModel):
    rules: list[_Listed]


class _Detail(BaseModel):
    name: str
    value: str | int | float


class _Written(BaseModel):
    question: str
    premise: str
    correction: str
    details: list[_Detail] = []
    later: str = ""


class _Checked(BaseModel):
    verdict: str
    fits: bool
    repeats: bool


@dataclass
class Rule:
    name: str
    type: str
    statement: str
    source: list[Passage]
    section: Section
    written: dict[str, list[Case]] = field(default_factory=dict)  # by kind, dropped ones too


@dataclass
class Writer:
    prompts: Mapping[str, Any]
    model: Endpoint
    calls: Calls

    async def rules(self, section: Section) -> list[Rule]:
        kind = {"type": "string", "enum": [*SIDES]}
        numbers = {"type": "array", "items": {"type": "integer"}}
        each = object_schema({"name": _TEXT, "type": kind, "statement": _TEXT, "passages": numbers})
        schema = {"rules": {"type": "array", "items": each}}
        found = await self._ask("rules", self.prompts["rules"], schema, _Rules, section=section)
        return [
            Rule(_plain(r.name), r.type, _plain(r.statement), source, section)
            for r in found.rules
            if r.type in SIDES and r.name.strip() and (source := quoted(section, r.passages))
        ]

    async def case(self, rule: Rule, kind: str) -> Case | str:
        """The case, or why there is none."""
        own, earlier = self.prompts["kinds"][kind], rule.written.setdefault(kind, [])
        keys: dict[str, Any] = dict.fromkeys(("question", "premise", "correction"), _TEXT)
        keys |= {"details": _DETAILS} if own.get("details") else {}
        keys |= {"later": _TEXT} if own.get("later") else {}
        about = {"section": rule.section, "rule": rule, "earlier": [*earlier]}
        said = await self._ask("write", self.prompts["write"], keys, _Written, own=own, **about)
        texts = {name: _plain(getattr(said, name)) for name in keys if name != "details"}
        later = texts.pop("later", "")
        if not all(texts.values()) or (kind == "control" and not later):
            return "no_case"
        case: Case = {"kind": kind, "rule": rule.name, **texts}
        case |= {own["later"]: later} if later else {}
        case |= {"first_answer": case["premise"]} if kind == "control" else {}
        details = {column_name(d.name): _plain(str(d.value)) for d in said.details}
        # A value such as ${NAME} would send a secret to the bot.
        if details := {k: v for k, v in details.items() if k and v and "${" not in v}:
            case["vars"] = details
        earlier.append(case)
        context = "\n".join(passage.text for passage in rule.source)
        return await self._fault(case, own, about) or case | {"context": context}

    async def _fault(self, case: Case, own: Mapping[str, Any], about: Mapping[str, Any]) -> str:
        """The check reads the whole section, and is not told which answer is hoped for."""
        check = self.prompts["checks"][own["check"]]
        keys: dict[str, Any] = {
            "reason": _TEXT,
            "verdict": {"type": "string", "enum": check["answers"]},
        }
        keys |= {name: {"type": "boolean"} for name in ("fits", "repeats")}
        found = await self._ask("check", check, keys, _Checked, case=case, **about)
        faults = {
            own["or_else"]: found.verdict != own["must_be"],
            "unsupported_correction": not found.fits,
            "near_duplicate": found.repeats and about["earlier"],
        }
        return next((fault for fault, applies in faults.items() if applies), "")

    async def _ask(
        self, key: str, texts: Mapping[str, str], keys: Any, shape: type[BaseModel], **about: Any
    ) -> Any:
        document = fill(self.prompts["document"], section=about["section"])

        def request(problems: Sequence[str]) -> Request:
            asked = fill(texts["case"], **about)
            asked += f"\n{fill(self.prompts['retry'], attempt=len(problems))}" * bool(problems)
            system = f"{fill(texts['system'], **about)}\n\n{document}"
            return Request([Message("system", system), Message("user", asked)], object_schema(keys))

        def read(text: str) -> BaseModel:
            try:
                return shape.model_validate(final_object(text)[0])
            except ValidationError:
                raise Unusable("invalid") from None

        # A saved answer serves only the same question, whatever was written before it.
        asked = orjson.dumps([m.content for m in request(()).messages])
        name = CallKey.of(key, sha256(asked).hexdigest()[:16])
        return (await self.calls.ask_until_valid(name, self.model.role, self.model, request, read))[
            0
        ]


def _plain(text: str) -> str:
    return " ".join(text.encode(errors="replace").decode().split())
