"""Notice that the file of a bot has changed."""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from spine.core.settings import ModelSpec


def bot_digests(specs: Iterable[ModelSpec]) -> dict[str, str]:
    """Only a digest of a bot's file is saved, since the file may hold a key."""
    files = {spec.model: _bot_file(spec) for spec in specs if spec.is_bot}
    found = {model: file.read_bytes() for model, file in files.items() if file.is_file()}
    return {model: hashlib.sha256(content).hexdigest()[:12] for model, content in found.items()}


def _bot_file(spec: ModelSpec) -> Path:
    if spec.route == "http":
        return Path(spec.address)
    module = spec.address.rpartition(":")[0]
    return Path(module if module.endswith(".py") else f"{module.replace('.', '/')}.py")
