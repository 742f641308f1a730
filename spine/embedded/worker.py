"""Keep the heavy work of embedded models away from the event loop."""

import asyncio
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TypeVar

from spine.errors import BadInput

T = TypeVar("T")
_THREAD = ThreadPoolExecutor(1, "spine-embedded")


async def compute(job: Callable[[], T]) -> T:
    """On one thread, by turns, since each model uses every core."""
    return await asyncio.get_running_loop().run_in_executor(_THREAD, job)


def convert(kind: str, model: str, path: Path) -> None:
    command = [sys.executable, "-m", "spine.embedded.convert", kind, model, str(path)]
    if (done := subprocess.run(command, capture_output=True, text=True)).returncode:
        cause = done.stderr.strip().rpartition("\n")[2] or f"exit code {done.returncode}"
        raise BadInput(f"Could not convert {model}: {cause}")
