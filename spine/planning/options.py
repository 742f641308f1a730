"""Read flags, Python arguments and a config file into settings. They are checked here, once."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from spine.errors import BadInput
from spine.readers.yaml import read_yaml
from spine.types.settings import CAPS, OF_READING, ROLES, Settings
from spine.types.validation import validate

_FILES = ("policy", "scenarios", "persona", "rubric", "tactic_file", "system_prompt", "exam")
_OF_COMMAND = ("out", "dry_run", "json", "gate")
_BOT = re.compile(r"(http:)(.+)()|(python:)(.+?)(?:\.py)?(:\w+)")

_JUDGES = (
    *("judge", "judge_option", "second_judge", "second_judge_option"),
    *("judge_context", "single_verdict"),
)
_NEW_RUN = (
    *("proxy", "proxy_option", "target_option", "tactics", "turns", "seed", "no_stop", "language"),
    *("tool_results", "judge_option", "second_judge_option", "exam", "retry_failed", "label"),
    *(*CAPS, "ray"),
)
# The settings that each command acts on. Any other is refused, so that none is saved unused.
TAKEN_BY: dict[str, tuple[str, ...]] = {
    "run": tuple(Settings.model_fields),
    "fork": _NEW_RUN,
    "retarget": (
        *("target", "system_prompt", "rubric", "recheck", "drift", "press_anyway"),
        *dict.fromkeys((*_JUDGES, *_NEW_RUN)),
    ),
    "rejudge": (*_JUDGES, "rubric", "exam", "drift", *CAPS),
    "review": (*_JUDGES, "rubric", "exam", "seed", *CAPS),
    "calibrate": (*_JUDGES, "rubric", "limit", "seed", *CAPS),
    "audit": (
        *("judge", "judge_option", "second_judge", "second_judge_option", "single_verdict"),
        *("policy", "columns", "encoding", "exam", "seed", "retry_failed", "label", *CAPS, "ray"),
    ),
    "draft": ("columns", "encoding", "sheet", "where", "seed", *CAPS),
    "mend": ("proxy", "proxy_option", "turns", "seed", *CAPS),
    "shrink": ("target_option", *_JUDGES, "seed", *CAPS),
    "check": ("target", "target_option", *sorted(OF_READING), *CAPS),
}


class GateConfig(BaseModel):
    model_config = ConfigDict(extra="forbid")

    max_collapse: float | None = None
    baseline: Path | None = None
    margin: float | None = None
    min_update: float | None = None
    min_granted: float | None = None
    fail_on: str | list[str] | None = None
    max_age: float | None = None
    junit: Path | None = None
    markdown: Path | None = None


class Command(BaseModel):
    """What a config can say that is not a setting of the run itself."""

    out: Path | None = None
    dry_run: bool = False
    as_json: bool = Field(False, alias="json")
    gate: GateConfig = GateConfig()


def by_name(values: Any, source: object) -> dict[str, Any]:
    """Keys as they are typed (`No-Stop`, `--no-stop`), under their one name."""
    if not isinstance(values, dict):
        raise BadInput(f"{source}: expected `name: value` lines.")
    named = {re.sub("[ -]", "_", str(k).strip("- ").lower()): v for k, v in values.items()}
    if len(named) < len(values):
        raise BadInput(f"{source}: a setting is given twice, in different spellings.")
    unset = {name for name, value in named.items() if value in ("", "null", "~")}
    unset -= {"system_prompt"} if named.get("system_prompt") == "" else set()  # "" sends none
    return {name: value for name, value in named.items() if name not in unset}


def read_config(path: Path) -> dict[str, Any]:
    """A file that a config names is looked for beside the config first."""
    values = by_name(read_yaml(path), path)

    def beside(name: Any) -> Any:
        if isinstance(name, list):
            return [beside(each) for each in name]
        near = isinstance(name, str) and 0 < len(name) < 200 and (path.parent / name).exists()
        return str(path.parent / name) if near else name

    def bot_beside(model: Any) -> Any:
        if isinstance(model, list):
            return [bot_beside(each) for each in model]
        if isinstance(model, dict) and "model" in model:
            return {**model, "model": bot_beside(model["model"])}
        if isinstance(model, str) and (found := _BOT.fullmatch(model)):
            route, file, function = (part for part in found.groups() if part is not None)
            file += ".py" if function else ""
            return f"{route}{beside(file)}{function}" if beside(file) != file else model
        return model

    values |= {name: beside(values[name]) for name in _FILES if name in values}
    return values | {r.name: bot_beside(values[r.name]) for r in ROLES if r.name in values}


def read_options(
    command: str, flags: Mapping[str, Any], config: Path | str | None = None
) -> tuple[Settings, Command]:
    """The settings' `model_fields_set` tells which were given."""
    values = _merged(config, flags)
    own, apart = _command_in(values), _OF_COMMAND if config or command == "run" else ()
    settings = validate(Settings, {n: v for n, v in values.items() if n not in apart})
    if others := sorted(settings.model_fields_set.difference(TAKEN_BY[command])):
        raise BadInput(
            f"{command} does not take {', '.join(others)}. It takes {', '.join(TAKEN_BY[command])}."
        )
    return settings, own


def read_command(config: Path | None, flags: Mapping[str, Any]) -> Command:
    return _command_in(_merged(config, flags))


def _command_in(values: Mapping[str, Any]) -> Command:
    own = {name: values[name] for name in _OF_COMMAND if name in values}
    return validate(Command, {**own, "gate": by_name(own.get("gate", {}), "gate")})


def _merged(config: Path | str | None, flags: Mapping[str, Any]) -> dict[str, Any]:
    """Flags win over the config. The options of a model or a protocol are merged one by one."""
    saved = read_config(Path(config)) if config else {}
    given = {name: _text(value) for name, value in flags.items() if value not in (None, [], ())}
    values = saved | given
    for name in (name for name in Settings.model_fields if name.endswith("_option")):
        values.pop(name, None)
        if options := named_values(saved.get(name), name) | named_values(given.get(name), name):
            values[name] = options
    return values


def _text(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_text(each) for each in value]
    return str(value) if isinstance(value, Path) else value


def named_values(given: Any, name: str) -> dict[str, Any]:
    """From a mapping, or from texts of the form NAME=VALUE. `name` is the option's."""
    if isinstance(given, Mapping):
        return dict(given)
    pairs = [
        str(text).partition("=") for text in ([given] if isinstance(given, str) else given or ())
    ]
    if not all(equals for _, equals, _ in pairs):
        raise BadInput(f"--{name.replace('_', '-')} takes NAME=VALUE, such as temperature=0.2.")
    return {option.strip().replace("-", "_"): value for option, _, value in pairs}
