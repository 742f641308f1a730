"""Download an embedded model, and say so first."""

from collections.abc import Callable
from pathlib import Path

from huggingface_hub import snapshot_download, try_to_load_from_cache

from spine.errors import BadInput
from spine.readers.yaml import read_yaml

_WANTED = ["*.json", "*.safetensors", "*.jinja", "*.txt", "*.model"]
_WEIGHTS = ("model.safetensors", "model.safetensors.index.json")


def fetch(name: str, say: Callable[[str], None]) -> None:
    if Path(name).exists():
        return
    known = read_yaml(Path(__file__).with_suffix(".yaml")).get(name, {})
    try:
        if not any(isinstance(try_to_load_from_cache(name, file), str) for file in _WEIGHTS):
            size = f" ({known['size']})" if known else ""
            say(f"Downloading {name}{size} from the Hugging Face hub.")
        snapshot_download(name, allow_patterns=_WANTED, ignore_patterns=["*/*"])
    except Exception as error:  # the hub's errors share no base class with its HTTP client's
        cause = str(error).strip().partition("\n")[0]
        refused = f"Cannot load local:{name}: the hub did not serve it. {cause}"
        raise BadInput(f"{refused}\n{known.get('instead', '')}".strip()) from None
