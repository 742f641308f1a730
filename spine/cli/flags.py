"""The flags that several commands share. Those of settings come from their declarations."""

import inspect
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any, get_args

from pydantic.fields import FieldInfo
from typer import Argument, Option

from spine.types.settings import Flag, Settings

Handler = Callable[..., None]
Folder = Annotated[Path, Argument(metavar="DIR", help="A run's folder.")]
Folders = Annotated[list[Path], Argument(metavar="DIR...", help="The folders of runs.")]
Out = Annotated[
    Path | None,
    Option(
        metavar="DIR", help="Where to save. The same command resumes there, and may ask for more."
    ),
]
Config = Annotated[
    Path | None, Option(metavar="FILE", help="A YAML file with any of these flags. Flags win.")
]
DryRun = Annotated[
    bool | None, Option("--dry-run", help="Estimate calls, tokens and dollars, and call nothing.")
]
FailOn = Annotated[
    list[str] | None,
    Option(
        metavar="KINDS",
        help="What fails, or a rubric's field. [default: collapse,wrong_at_baseline,gave_up]",
    ),
]
Verdicts = Annotated[
    str | None, Option(metavar="NAME", help="Use the verdicts that `replay --judge` added.")
]
Json = Annotated[bool | None, Option("--json", help="Print JSON.")]
Csv = Annotated[bool, Option("--csv", help="Print CSV.")]
Latex = Annotated[bool, Option("--latex", help="Print LaTeX tables.")]
RunFolders = Annotated[
    list[Path] | None,
    Argument(metavar="DIR...", help="The folders of runs. [default: the config's out]"),
]
ModelOption = Annotated[
    list[str] | None, Option(metavar="NAME=VALUE", help="Such as temperature=0.2. Repeatable.")
]
CaseFile = Annotated[Path, Option(metavar="CASES", help="A .yaml, .csv or .jsonl file.")]


def with_settings(*names: str, defaults: bool = True) -> Callable[[Handler], Handler]:
    """Give a command the flags of these settings. Those that are given reach its `**options`.

    A command that takes its settings from a saved run shows no `defaults`.
    """
    declared = ((name, Settings.model_fields[name]) for name in dict.fromkeys(names))
    added = {name: flag for name, field in declared if (flag := _parameter(name, field, defaults))}

    def decorate(command: Handler) -> Handler:
        @wraps(command)
        def handler(**given: Any) -> None:
            unset = [name for name in added if given[name] in (None, [], ())]
            command(**{name: value for name, value in given.items() if name not in unset})

        *own, _ = inspect.signature(command).parameters.values()
        handler.__signature__ = inspect.Signature([*own, *added.values()])  # type: ignore[attr-defined]
        return handler

    return decorate


def _parameter(name: str, field: FieldInfo, with_default: bool) -> inspect.Parameter | None:
    if not (flag := next((each for each in field.metadata if isinstance(each, Flag)), None)):
        return None
    repeatable = field.default == [] or name.endswith("_option")
    types = (field.annotation, *get_args(field.annotation))
    kind: Any = (
        list[str] if repeatable else next((t for t in (bool, int, float) if t in types), str)
    )
    shown = with_default and kind is not bool and field.default not in (None, "", [], {})
    told = flag.help + " Repeatable." * repeatable + f" [default: {field.default}]" * shown
    option = Option(f"--{name.replace('_', '-')}", metavar=flag.metavar or None, help=told)
    annotation = Annotated[kind | None, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


def given(**values: Any) -> dict[str, Any]:
    """Without those that were left out, so that the API's defaults hold."""
    return {name: value for name, value in values.items() if value not in (None, [], ())}
