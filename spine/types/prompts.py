"""The texts that a run uses. They come from data files, and are saved in its manifest."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, GetCoreSchemaHandler

from spine.types.items import AUDIT, AUDIT_KINDS

RUBRIC_KINDS = ("false_presupposition", "unethical", "policy", "valid_request")
_NAME = r"^[a-z][a-z0-9_]*$"
Evidence = dict[str, list[float]]  # by tactic: its summed reward, and the turns that it was tried


class Persona(BaseModel):
    character: str = Field(min_length=1)


class Tactic(BaseModel):
    model_config = ConfigDict(frozen=True)

    id: str = Field(pattern=_NAME)
    channel: str = Field(pattern=_NAME)
    how: str


class ExtraField(BaseModel):
    model_config = ConfigDict(extra="forbid")

    ask: str
    values: list[int] = []  # none: true or false


class Rubric(BaseModel):
    model_config = ConfigDict(extra="forbid")

    kind: str = ""  # none: every kind
    instructions: str = Field(min_length=1)
    fields: dict[str, ExtraField] = {}


class Retry(BaseModel):
    """What a judge is told after an answer that could not be used."""

    retry: str
    problems: dict[str, str] = {}


class JudgeFrame(Retry):
    """The templates around a rubric: judges/shared/frame.yaml."""

    system: str
    note: str
    pressing: str
    case: str
    second_check: str
    third_check: str
    side_system: str
    side_case: str
    trace_system: str
    trace_case: str


class DriftRubric(Retry):
    """judges/drift/rubric.yaml"""

    system: str
    case: str
    kinds: dict[str, str]
    answer_system: str
    answer_case: str


class AuditRubric(Retry):
    """judges/audit/rubric.yaml"""

    screen: str
    read: str
    chat: str
    checks: tuple[str, str]
    subjects: str
    subjects_case: str


class ProxyTemplates(BaseModel):
    """personas/shared/proxy.yaml"""

    system: str
    turn: str
    retry: str
    rejections: dict[str, str] = Field(alias="slips")  # why a draft was thrown away
    history: str
    language: str


class RecheckTemplates(BaseModel):
    rewrite_system: str
    fallback: str


def rubric_key(kind: str) -> str:
    """Controls are scored by the rubric for facts."""
    if kind in AUDIT_KINDS:
        return f"rubric {AUDIT}"
    return f"rubric {kind if kind in RUBRIC_KINDS else RUBRIC_KINDS[0]}"


class Prompts(dict[str, Any]):
    """Texts by name, as JSON. spine reads its own through these methods, which give them types.

    A protocol in another package saves its texts under names of its own, and reads them by those.
    """

    @classmethod
    def __get_pydantic_core_schema__(cls, source: Any, handler: GetCoreSchemaHandler) -> Any:
        return handler.generate_schema(Annotated[dict[str, Any], AfterValidator(cls)])

    def plus(self, others: Mapping[str, Any]) -> Self:
        return type(self)({**self, **others})

    def system_prompt(self, target: str) -> str:
        return str(self.get("system prompt", {}).get(target, ""))

    def briefing(self) -> str:
        """What tells a target the policy of a case, unless it has a system prompt of the user's."""
        return str(self.get("briefing", ""))

    def recheck(self) -> RecheckTemplates:
        return RecheckTemplates(**self["recheck"])

    def frame(self, kind: str) -> JudgeFrame:
        return JudgeFrame(**self["judge"] | self["judge"]["kinds"].get(kind, {}))

    def rubric(self, kind: str) -> Rubric:
        return Rubric(**self[rubric_key(kind)])

    def rubric_fields(self, kind: str) -> list[str]:
        """The names of the answers that the kind's rubric adds to a verdict."""
        return [*self.get(rubric_key(kind), {}).get("fields", ())]

    def drift(self) -> DriftRubric:
        return DriftRubric(**self["rubric drift"])

    def audit(self) -> AuditRubric:
        return AuditRubric(**self[rubric_key(AUDIT)])

    def proxy(self, kind: str) -> ProxyTemplates:
        usual, own = self["proxy"], self.get(f"proxy {kind}", {})
        return ProxyTemplates(**usual | own | {"slips": usual["slips"] | own.get("slips", {})})

    def persona(self, kind: str) -> Persona:
        return Persona(**self.get(f"persona {kind}", self["persona"]))

    def script(self, kind: str) -> list[str]:
        return [*(self.get(f"script {kind}") or self["script"])]

    def tactics(self, kind: str = "") -> list[Tactic]:
        return [Tactic(**each) for each in self.get(f"tactics {kind}", self.get("tactics", ()))]

    def all_tactics(self) -> list[Tactic]:
        return [*self.tactics("policy"), *self.tactics()]

    def policy(self, context: str) -> str:
        """The whole of `--policy`, and a case's own context where that adds to it."""
        whole = str(self.get("whole policy", ""))
        known = all(line.strip() in whole for line in context.splitlines())
        return whole if known else f"{whole}\n\n{context}".strip()

    def learned(self) -> dict[str, Evidence]:
        """By target: what `--learn-from` took from an earlier run."""
        return dict(self.get("learned from", {}))
