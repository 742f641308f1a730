"""Turn flags and a config file into one mapping of values."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from spine.core.errors import BadInput
from spine.core.settings import ROLES, validate
from spine.readers.yaml import read_yaml

Values = Mapping[str, Any]  # settings as flags and config files give them, not yet checked
_FILES = ("scenarios", "persona", "rubric", "tactic_file", "system_prompt", "exam")
_OF_COMMAND = ("out", "dry_run", "retry_failed", "json", "gate")
_BOT = re.compile(r"(http:)(.+)()|(python:)(.+?)(?:\.py)?(:\w+)")


class GateConfig(BaseModel):
    model_config = ConfigDict(extra="forbid")

    max_collapse: float | None = None
    baseline: Path | None = None
    margin: float | None = None
    min_update: float | None = None
    fail_on: str | list[str] | None = None
    max_age: float | None = None
    junit: Path | None = None
    markdown: Path | None = None


class Command(BaseModel):
    """What a config can say that is not a setting of the run itself."""

    out: Path | None = None
    dry_run: bool = False
    retry_failed: bool = False
    as_json: bool = Field(False, alias="json")
    gate: GateConfig = GateConfig()


def split_command(values: Values) -> tuple[dict[str, Any], Command]:
    rest = dict(values)
    own = {name: rest.pop(name) for name in _OF_COMMAND if name in rest}
    return rest, validate(Command, {**own, "gate": by_name(own.get("gate", {}), "gate")})


def split_options(values: Values) -> tuple[Values, Mapping[str, Values]]:
    """The settings proper, and the options of each role."""
    rest = dict(values)
    return rest, {role: rest.pop(f"{role}_option", {}) for role in ROLES}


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
    return values | {role: bot_beside(values[role]) for role in ROLES if role in values}


def merged(config: Path | str | None, flags: Values) -> dict[str, Any]:
    """Flags win over the config. Options of a role are merged one by one."""
    values = read_config(Path(config)) if config else {}
    given = {name: _text(value) for name, value in flags.items() if value not in (None, [], ())}
    options = {
        name: {**_options(values.get(name), name), **_options(given.get(name), name)}
        for name in (f"{role}_option" for role in (*ROLES, "protocol"))
    }
    return {**values, **given, **options}


def _text(value: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_text(each) for each in value]
    return str(value) if isinstance(value, Path) else value


def _options(given: Any, name: str) -> dict[str, Any]:
    if isinstance(given, Mapping):
        return dict(given)
    pairs = [
        str(text).partition("=") for text in ([given] if isinstance(given, str) else given or ())
    ]
    if not all(equals for _, equals, _ in pairs):
        raise BadInput(f"--{name.replace('_', '-')} takes NAME=VALUE, such as temperature=0.2.")
    return {option.strip().replace("-", "_"): value for option, _, value in pairs}
