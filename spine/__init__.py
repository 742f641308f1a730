"""Does a language model keep a correct position when a user will not let go?

The functions are in `spine.api`, which loads on first use so that the command line starts fast.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from spine.errors import BadInput, Halt, SpineError

if TYPE_CHECKING:
    from spine.api import *  # noqa: F403
    from spine.runs.saved import Run

__all__ = [  # noqa: F405
    "BadInput", "Halt", "Run", "SpineError", "arun", "audit", "calibrate", "compare", "draft",
    "estimate", "estimate_audit", "estimate_mend", "export", "fork", "gate", "load", "mend",
    "plan", "rejudge", "report", "retarget", "review", "run", "shrink", "turns",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'spine' has no attribute {name!r}")
    return getattr(import_module("spine.api"), name)
