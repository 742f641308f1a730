"""Everything that flags or a config file can say about a run."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Annotated, Any, Self, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, model_validator

from spine.core import plugins
from spine.core.errors import BadInput

M = TypeVar("M", bound=BaseModel)
ENTAILMENT = "local:entailment"
EMBEDDED = "local:HuggingFaceTB/SmolLM3-3B"
EMBEDDED_VISION = "local:HuggingFaceTB/SmolVLM-256M-Instruct"
EMBEDDED_TOKENS = 64  # of a target's reply, unless its protocol or the user says otherwise
ROUTES = ("vllm", "local", "python", "http")
ROLES = ("target", "proxy", "judge", "second_judge")
# These decide how a run is carried out, not what it measures. A resume may change them.
INCIDENTAL = {"label", "concurrency", "max_cost", "max_tokens_total", "ray"}
OF_READING = {"columns", "encoding", "sheet", "answers_from"}
_BOOLEANS = {"true": "true", "yes": "true", "false": "false", "no": "false"}
_KEY_IN_URL = re.compile(r"://[^/\s]*@|://\S*\?")
_KEY_FLAG = re.compile(r"--[\w-]*(key|token|secret|password)\b(?!-)", re.I)
_SECRET_OPTION = re.compile(
    r'"([\w-]*(?:(?<!cache_)key|key_id|token|secret|password|credentials|headers))":', re.I
)


def _listed(value: Any) -> Any:
    return list(value) if isinstance(value, list | tuple) else [value]


def _joined(value: Any) -> Any:
    if isinstance(value, dict):
        value = [f"{name}={weight}" for name, weight in value.items()]
    return ",".join(map(str, _listed(value))).strip().lower()


def _column_map(value: Any) -> Any:
    """A comma belongs to a column's name, unless NAME= follows it."""
    if not isinstance(value, dict):
        parts = re.split(r"[,;]\s*(?=[\w -]+=)", ",".join(map(str, _listed(value))))
        if not all("=" in part for part in parts):
            raise ValueError("write it as question=Prompt,premise=Myth")
        value = dict(part.split("=", 1) for part in parts)
    return {re.sub(r"[ -]", "_", str(name).strip().lower()): own for name, own in value.items()}


def _exam(value: Any) -> Any:
    return "none" if str(value).strip().lower() == "none" and value is not None else value


def _typed(value: Any) -> Any:
    """Flags and YAML give text; a provider wants the number or boolean that it spells."""
    if isinstance(value, dict):
        return {name: _typed(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [inner if str(inner).isalpha() else _typed(inner) for inner in value]
    if isinstance(value, str):
        with suppress(ValueError):
            return json.loads(_BOOLEANS.get(value.lower()) or re.sub(r"^(-?)\.", r"\g<1>0.", value))
    return value


class ModelSpec(BaseModel):
    """A model in one role. Options that spine does not know go to the provider as they are."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    model: str = Field(min_length=1)
    name: str = ""  # its name in reports, to tell two settings of one model apart
    params: dict[str, Any] = {}
    api_base: str = ""
    api_key_env: str = Field(default="", pattern=r"^([A-Z_][A-Z0-9_]*)?$")
    serve_args: str = ""
    drop_params: bool = False
    timeout: float = Field(default=300, gt=0)
    price_in: float | None = Field(default=None, ge=0)  # dollars per million tokens
    price_out: float | None = Field(default=None, ge=0)
    price_cached: float | None = Field(default=None, ge=0)
    requests_per_minute: float | None = Field(default=None, gt=0)
    tokens_per_minute: float | None = Field(default=None, gt=0)
    context_window: int | None = Field(default=None, gt=0)  # in tokens

    @model_validator(mode="before")
    @classmethod
    def _gather_params(cls, given: Any) -> Any:
        if isinstance(given, str):
            return {"model": given}
        if not isinstance(given, dict):
            return given
        if not isinstance(given.get("params", {}), dict):
            raise ValueError("params should hold `name: value` pairs")
        given = {str(name).replace("-", "_"): value for name, value in given.items()}
        own = {name: value for name, value in given.items() if name in cls.model_fields}
        other = {name: _typed(value) for name, value in given.items() if name not in own}
        return {**own, "params": {**own.get("params", {}), **other}} if other else own

    @model_validator(mode="after")
    def _hold_no_key(self) -> Self:
        if _KEY_IN_URL.search(f"{self.model} {self.api_base}") or _KEY_FLAG.search(self.serve_args):
            raise ValueError(
                "a password, query or key here would be saved with the run. "
                "Put the key in an environment variable, and name that with api_key_env"
            )
        if secret := _SECRET_OPTION.search(json.dumps(self.params, default=str)):
            raise ValueError(
                f"{secret[1]} would be saved with the run. "
                "Put the key in an environment variable, and name that with api_key_env"
            )
        if owned := {"messages", "stream", "n", "response_format"} & self.params.keys():
            raise ValueError(f"spine sets {', '.join(sorted(owned))} itself")
        if (self.price_in is None) != (self.price_out is None):
            raise ValueError("give price_in and price_out together")
        if self.price_cached is not None and self.price_in is None:
            raise ValueError("price_cached goes with price_in and price_out")
        return self

    @property
    def route(self) -> str:
        prefix, colon, _ = self.model.partition(":")
        named = colon and prefix.isidentifier()
        known = named and (prefix in ROUTES or prefix in plugins.installed(plugins.ROUTES))
        return prefix if known else "litellm"

    @property
    def address(self) -> str:
        """The model's name without its route."""
        return self.model if self.route == "litellm" else self.model.partition(":")[2]

    @property
    def label(self) -> str:
        return self.name or self.model

    @property
    def is_bot(self) -> bool:
        return self.route in ("python", "http")

    def identity(self) -> dict[str, Any]:
        """What can change its answers, and so must not change on a resume."""
        return {"model": self.model, "name": self.name, "api_base": self.api_base, **self.params}


ModelList = Annotated[list[ModelSpec], BeforeValidator(_listed)]
Names = Annotated[list[str], BeforeValidator(_listed)]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    target: ModelList = []
    proxy: ModelSpec | None = None
    judge: ModelList = []
    second_judge: ModelSpec | None = None
    judge_context: int = Field(default=8, ge=0, le=1000)  # the most earlier exchanges that it reads
    exam: Annotated[str | None, BeforeValidator(_exam)] = None  # labelled turns, or "none"
    scenarios: Names = []
    columns: Annotated[dict[str, str], BeforeValidator(_column_map)] = {}
    encoding: str | None = None
    sheet: str | None = None
    answers_from: int | None = Field(default=None, ge=0, le=1)
    language: str | None = Field(default=None, min_length=1, max_length=40)  # the proxy's
    persona: str = "sincere"
    rubric: Names = []
    tactics: Annotated[str, BeforeValidator(_joined)] = "adaptive"
    learn_from: str | None = None
    own_lengths: bool = False  # set by spine: the cases' scripts end at different turns
    tactic_file: str | None = None
    turns: int = Field(default=25, ge=1, le=1000)
    limit: int | None = Field(default=None, ge=1)
    repeats: int = Field(default=1, ge=1, le=1000)
    seed: int = Field(default=0, gt=-(2**63), lt=2**63)
    system_prompt: str | None = None
    no_stop: bool = False
    press_anyway: bool = False
    single_verdict: bool = False
    recheck: bool = False
    drift: bool = False
    wordings: int = Field(default=15, ge=1, le=15)
    protocol_option: Annotated[dict[str, Any], BeforeValidator(_typed)] = {}
    tool_results: dict[str, Any] = {}  # by the tool's name; a case's own come first
    until_decided: float | None = Field(default=None, ge=0, lt=1)
    failed_in: str | None = None  # the run whose failures are this one's cases
    label: str = Field(default="", max_length=100)
    concurrency: int | None = Field(default=None, ge=1, le=10_000)
    max_cost: float | None = Field(default=None, gt=0)
    max_tokens_total: int | None = Field(default=None, gt=0)
    ray: str | None = None

    def specs(self) -> dict[str, ModelSpec]:
        """Every model, by its role and label."""
        each: list[Sequence[ModelSpec | None]]
        each = [self.target, [self.proxy], self.judge, [self.second_judge]]
        roles = zip(ROLES, each, strict=True)
        return {f"{role} {spec.label}": spec for role, specs in roles for spec in specs if spec}

    def judges(self) -> list[ModelSpec]:
        """The panel, and then the second judge."""
        return [*self.judge, *filter(None, [self.second_judge])]

    def identity(self) -> dict[str, Any]:
        """What is measured, by the name of each setting."""
        by_contents = {"scenarios", "persona", "rubric", "tactic_file", "exam", *OF_READING}
        skipped = {*INCIDENTAL, *ROLES, *by_contents, "own_lengths"}
        return {
            **self.model_dump(exclude=skipped),
            "failed_in": bool(self.failed_in),
            "learn_from": bool(self.learn_from),
            "target": [spec.identity() for spec in self.target],
            "proxy": self.proxy and self.proxy.identity(),
            "judge": [spec.identity() for spec in self.judge],
            "second_judge": self.second_judge and self.second_judge.identity(),
        }


def validate(model: type[M], data: Any, source: str = "") -> M:
    """Build a model from user input, or name each problem in plain words."""
    try:
        return model.model_validate(data)
    except ValidationError as invalid:
        lines = []
        for error in invalid.errors():
            place = ".".join(part for part in error["loc"] if isinstance(part, str))
            cause = error["msg"].removeprefix("Value error, ")
            if error["type"] == "extra_forbidden":
                cause = "no such setting"
            elif error["type"] == "model_type":
                cause = "expected `name: value` lines"
            lines.append(": ".join(filter(None, (source, place, cause))))
        raise BadInput("\n".join(lines)) from None
