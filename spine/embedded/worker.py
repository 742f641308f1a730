"""The one thread on which embedded models compute. Each uses every core, so they take turns."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

T = TypeVar("T")
_THREAD = ThreadPoolExecutor(1, "spine-embedded")


async def compute(job: Callable[[], T]) -> T:
    return await asyncio.get_running_loop().run_in_executor(_THREAD, job)
