"""Where converted models and the passes of exams are kept."""

import os
from pathlib import Path

from platformdirs import user_cache_path


def cache_dir() -> Path:
    path = Path(os.environ.get("SPINE_CACHE") or user_cache_path("spine")).absolute()
    path.mkdir(parents=True, exist_ok=True)
    return path
