"""What is available by name: spine's own data files, and the entry points of other packages."""

from functools import cache
from pathlib import Path
from typing import Any

from spine.errors import BadInput

_PACKAGE = Path(__file__).parent
_ROOT = _PACKAGE / "_data" if (_PACKAGE / "_data").is_dir() else _PACKAGE.parent


def data_path(*parts: str) -> Path:
    return _ROOT.joinpath(*parts)


def names(folder: str) -> list[str]:
    return sorted(path.stem for path in data_path(folder).glob("*.yaml"))


def locate(folder: str, name: str) -> Path:
    """The built-in file of that name, or else the user's file at that path."""
    if name in names(folder):
        return data_path(folder, f"{name}.yaml")
    if name and (path := Path(name).expanduser()).exists():
        return path
    built_in = ", ".join(names(folder))
    raise BadInput(f"{name!r} is no file, and not one of the built-in {folder}: {built_in}.")


PROTOCOL_GROUP, ROUTE_GROUP = "spine.protocols", "spine.routes"


@cache
def entry_points_of(group: str) -> dict[str, Any]:
    from importlib.metadata import entry_points

    return {point.name: point for point in entry_points(group=group)}


def load_entry_point(group: str, name: str) -> Any:
    try:
        return entry_points_of(group)[name].load()
    except Exception as error:
        raise BadInput(f"Cannot load {name}, an entry point of {group}: {error!r}") from None
