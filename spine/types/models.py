"""A model as the user names it, and the roles that it can play."""

import json
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from spine.types.validation import spelled_value, validate

ENTAILMENT = "local:entailment"
EMBEDDED = "local:HuggingFaceTB/SmolLM3-3B"
EMBEDDED_VISION = "local:HuggingFaceTB/SmolVLM-256M-Instruct"
EMBEDDED_TOKENS = 64  # of a target's reply, unless its protocol or the user says otherwise
TOKEN_LIMITS = ("max_tokens", "max_completion_tokens")
_KEY_IN_URL = re.compile(r"://[^/\s]*@|://\S*\?")
_KEY_FLAG = re.compile(r"--[\w-]*(key|token|secret|password)\b(?!-)", re.I)
_SECRET_OPTION = re.compile(
    r'"([\w-]*(?:(?<!cache_)key|key_id|token|secret|password|credentials|headers))":', re.I
)


@dataclass(frozen=True)
class Role:
    """What a model is used for. A command that needs another role declares its own."""

    name: str
    params: Mapping[str, Any]  # sent to a remote model, unless the user says otherwise
    embedded_params: Mapping[str, Any]  # and the same for an embedded one
    under_test: bool = False  # it may keep its own state, and is asked to show its reasoning

    @property
    def flag(self) -> str:
        return f"--{self.name.replace('_', '-')}"

    def title(self, spec: "ModelSpec") -> str:
        """The name of a model in this role, in messages and in the manifest."""
        return f"{self.name} {spec.label}"


TARGET = Role("target", {}, {"temperature": 0.7, "max_tokens": EMBEDDED_TOKENS}, under_test=True)
PROXY = Role("proxy", {}, {"temperature": 0.8, "max_tokens": 100})
JUDGE = Role("judge", {"temperature": 0}, {"temperature": 0.0, "max_tokens": 300})
SECOND_JUDGE = replace(JUDGE, name="second_judge")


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
        other = {name: spelled_value(value) for name, value in given.items() if name not in own}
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
    def address(self) -> str:
        """What follows the route's prefix, as in `command:ADDRESS`."""
        return self.model.partition(":")[2]

    @property
    def label(self) -> str:
        return self.name or self.model

    @property
    def max_tokens(self) -> int | None:
        return token_limit(self.params)

    def with_options(self, options: Mapping[str, Any], role: Role) -> Self:
        return validate(type(self), {**self.model_dump(), **options}, f"{role.flag}-option")

    def identity(self) -> dict[str, Any]:
        """What can change its answers, and so must not change on a resume."""
        return {"model": self.model, "name": self.name, "api_base": self.api_base, **self.params}


Cast = Sequence[tuple[Role, ModelSpec]]  # the models of a piece of work, each with its role


def token_limit(params: Mapping[str, Any]) -> int | None:
    limits = (params.get(name) for name in TOKEN_LIMITS)
    return max((limit for limit in limits if isinstance(limit, int) and limit > 0), default=None)
