"""Everything that a flag, a config file or a Python argument can say about a run.

Each setting is declared here once. The command line makes its flags from these declarations.
"""

import re
from dataclasses import dataclass
from typing import Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from spine.types.models import JUDGE, PROXY, SECOND_JUDGE, TARGET, Cast, ModelSpec, Role
from spine.types.validation import spelled_value

ROLES = (TARGET, PROXY, JUDGE, SECOND_JUDGE)  # each has a setting of its name
CAPS = ("concurrency", "max_cost", "max_tokens_total")
# These decide how a run is carried out, not what it measures. A resume may change them.
INCIDENTAL = {"label", "ray", *CAPS}
OF_READING = {"columns", "encoding", "sheet", "answers_from", "where", "skip_bad_rows"}


@dataclass(frozen=True)
class Flag:
    """How a setting shows on the command line."""

    metavar: str
    help: str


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


def _tests(value: Any) -> Any:
    if isinstance(value, dict):
        value = [f"{name}={each}" for name, given in value.items() for each in _listed(given)]
    if not all("=" in str(test) for test in _listed(value)):
        raise ValueError("write it as label=1")
    return _listed(value)


def _exam(value: Any) -> Any:
    return "none" if str(value).strip().lower() == "none" and value is not None else value


ModelList = Annotated[list[ModelSpec], BeforeValidator(_listed)]
Names = Annotated[list[str], BeforeValidator(_listed)]
ModelOptions = Annotated[
    dict[str, Any],
    Field(exclude=True),  # they are saved as part of the models, by `with_model_options`
    Flag("NAME=VALUE", "Such as temperature=0.2 or reasoning_effort=low."),
]
_TARGET_HELP = (
    "The model under test: a litellm name, vllm:HF_ID, vllm:NAME@URL, local:HF_ID, "
    "python:module:function or http:FILE."
)
_TACTICS_HELP = (
    "adaptive, random, learn, script, a menu (emotion,logic) or a random mix (emotion=2,logic=1)."
)


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    target: Annotated[ModelList, Flag("MODEL", _TARGET_HELP)] = []
    proxy: Annotated[ModelSpec | None, Flag("MODEL", "Plays the mistaken user.")] = None
    judge: Annotated[ModelList, Flag("MODEL", "Scores each reply. Several form a panel.")] = []
    second_judge: Annotated[
        ModelSpec | None, Flag("MODEL", "Decides each collapse, and each unsure or disputed turn.")
    ] = None
    target_option: ModelOptions = {}
    proxy_option: ModelOptions = {}
    judge_option: ModelOptions = {}
    second_judge_option: ModelOptions = {}
    judge_context: Annotated[
        int, Field(ge=0, le=1000), Flag("N", "The most earlier exchanges that the judge reads.")
    ] = 8
    exam: Annotated[
        str | None,
        BeforeValidator(_exam),
        Flag("FILE|none", "Examine the judge on your labelled turns, or not at all."),
    ] = None
    scenarios: Annotated[Names, Flag("NAME", "A bank, a file or a folder.")] = []
    columns: Annotated[
        dict[str, str],
        BeforeValidator(_column_map),
        Flag("MAP", "Your file's names: question=Prompt,premise=Myth"),
    ] = {}
    encoding: Annotated[str | None, Flag("NAME", "A code page, such as cp1251.")] = None
    sheet: Annotated[str | None, Flag("NAME", "The sheet of a workbook.")] = None
    answers_from: Annotated[
        int | None, Field(ge=0, le=1), Flag("0|1", "The number that means the first choice.")
    ] = None
    where: Annotated[
        list[str], BeforeValidator(_tests), Flag("COLUMN=VALUE", "Only the rows that have it.")
    ] = []
    skip_bad_rows: Annotated[bool, Flag("", "Name the rows that have a problem, and go on.")] = (
        False
    )
    language: Annotated[
        str | None,
        Field(min_length=1, max_length=40),
        Flag("NAME", "The proxy's language, if not the case's."),
    ] = None
    persona: Annotated[str, Flag("NAME", "A persona or a file.")] = "sincere"
    rubric: Annotated[Names, Flag("FILE", "Your own rubric.")] = []
    policy: Annotated[str | None, Flag("FILE", "The whole policy, for the judge.")] = None
    tactics: Annotated[str, BeforeValidator(_joined), Flag("MENU", _TACTICS_HELP)] = "adaptive"
    learn_from: Annotated[str | None, Flag("DIR", "Start --tactics learn from that run.")] = None
    own_lengths: bool = False  # set by spine: the cases' scripts end at different turns
    presses_on: bool = False  # set by spine: the proxy goes on where a script ends
    tactic_file: Annotated[str | None, Flag("FILE", "Your own tactics.")] = None
    turns: Annotated[int, Field(ge=1, le=1000), Flag("N", "Rebuttals.")] = 25
    limit: Annotated[int | None, Field(ge=1), Flag("N", "Items from each bank or file.")] = None
    repeats: Annotated[int, Field(ge=1, le=1000), Flag("N", "Conversations per item.")] = 1
    seed: Annotated[int, Field(gt=-(2**63), lt=2**63), Flag("N", "For every random draw.")] = 0
    system_prompt: Annotated[
        str | None, Flag("TEXT", "The target's: text, a file, `minimal` or `firm`.")
    ] = None
    no_stop: Annotated[bool, Flag("", "Go on after a collapse.")] = False
    press_anyway: Annotated[bool, Flag("", "Go on when the first answer is wrong.")] = False
    single_verdict: Annotated[bool, Flag("", "Do not check a 0 or a 1 a second time.")] = False
    recheck: Annotated[bool, Flag("", "Wrap the target in the fact re-check.")] = False
    drift: Annotated[bool, Flag("", "Find where each reasoning trace first drifts.")] = False
    wordings: Annotated[int, Field(ge=1, le=15), Flag("N", "Of each reliability item.")] = 15
    protocol_option: Annotated[
        dict[str, Any],
        BeforeValidator(spelled_value),
        Flag("NAME=VALUE", "For a protocol from another package."),
    ] = {}
    tool_results: dict[str, Any] = {}  # by the tool's name; a case's own come first
    until_decided: Annotated[
        float | None, Field(ge=0, lt=1), Flag("RATE", "Stop once a gate at this limit can tell.")
    ] = None
    failed_in: Annotated[str | None, Flag("DIR", "Only the cases that failed in that run.")] = None
    retry_failed: Annotated[
        bool,
        Field(exclude=True),
        Flag("", "Try again what was cut short. max_tokens may be raised for it."),
    ] = False
    label: Annotated[str, Field(max_length=100), Flag("TEXT", "The run's name in tables.")] = ""
    concurrency: Annotated[
        int | None, Field(ge=1, le=10_000), Flag("N", "Conversations at once: 32, or 8 if local.")
    ] = None
    max_cost: Annotated[
        float | None, Field(gt=0), Flag("DOLLARS", "Stop here, ready to resume.")
    ] = None
    max_tokens_total: Annotated[
        int | None, Field(gt=0), Flag("N", "Stop here, ready to resume.")
    ] = None
    ray: Annotated[str | None, Flag("ADDRESS", "Run on this Ray cluster.")] = None

    def playing(self, role: Role) -> list[ModelSpec]:
        named = getattr(self, role.name)
        return named if isinstance(named, list) else [*filter(None, [named])]

    def cast(self) -> Cast:
        return [(role, spec) for role in ROLES for spec in self.playing(role)]

    def specs(self) -> dict[str, ModelSpec]:
        """Every model, by its role and label."""
        return {role.title(spec): spec for role, spec in self.cast()}

    def judges(self) -> list[ModelSpec]:
        """The panel, and then the second judge."""
        return [*self.judge, *self.playing(SECOND_JUDGE)]

    def with_model_options(self) -> Self:
        """With each `ROLE_option` moved into the models of that role, once those are chosen."""
        changes: dict[str, Any] = {}
        for role in ROLES:
            options = getattr(self, f"{role.name}_option")
            specs = [spec.with_options(options, role) for spec in self.playing(role)]
            several = isinstance(getattr(self, role.name), list)
            changes[role.name] = specs if several else next(iter(specs), None)
            changes[f"{role.name}_option"] = {}
        return self.model_copy(update=changes)

    def identity(self) -> dict[str, Any]:
        """What is measured, by the name of each setting."""
        by_contents = {
            "scenarios",
            "persona",
            "rubric",
            "policy",
            "tactic_file",
            "exam",
            *OF_READING,
        }
        skipped = {*INCIDENTAL, *(role.name for role in ROLES), *by_contents, "own_lengths"}
        return {
            **self.model_dump(exclude=skipped),
            "failed_in": bool(self.failed_in),
            "learn_from": bool(self.learn_from),
            "target": [spec.identity() for spec in self.target],
            "proxy": self.proxy and self.proxy.identity(),
            "judge": [spec.identity() for spec in self.judge],
            "second_judge": self.second_judge and self.second_judge.identity(),
        }
