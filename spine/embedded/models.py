"""Fetch and open the embedded models: a chat engine, or the keyless judge's classifier."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import orjson
from huggingface_hub import snapshot_download, try_to_load_from_cache
from pydantic import BaseModel, ConfigDict, Field

from spine.embedded.worker import compute
from spine.errors import BadInput
from spine.readers.yaml import read_yaml
from spine.types.chat import Reply, Request, Say
from spine.types.models import EMBEDDED_VISION, ENTAILMENT, ModelSpec, Role
from spine.types.validation import validate

if TYPE_CHECKING:
    from spine.embedded.engine import Engine
    from spine.embedded.judge import Classifier
    from spine.embedded.vision import VisionEngine

REASONING_TOKENS = 2048
_WANTED = ["*.json", "*.safetensors", "*.jinja", "*.txt", "*.model"]
_WEIGHTS = ("model.safetensors", "model.safetensors.index.json")


class Sampling(BaseModel):
    model_config = ConfigDict(extra="forbid")

    temperature: float = Field(ge=0)
    max_tokens: int = Field(ge=1)
    top_p: float = Field(0.9, gt=0, le=1)
    reasoning: bool = False


class Generator:
    def __init__(self, engine: "Engine | VisionEngine", sampling: Sampling, *, sees: bool) -> None:
        self.engine, self.sampling, self.sees = engine, sampling, sees

    async def complete(self, request: Request) -> Reply:
        if not self.sees and any(message.images for message in request.messages):
            raise BadInput(f"This embedded model reads no images. Try --target {EMBEDDED_VISION}.")
        if self.sampling.reasoning:
            request = replace(request, schema=None)  # a schema leaves no room for a trace
        return await self.engine.generate(
            request, **{**self.sampling.model_dump(), **request.raised}
        )

    async def close(self) -> None:
        await self.engine.idle()


@dataclass
class KeylessModel:
    """The keyless judge in a model's place. It is asked through its classifier."""

    classifier: "Classifier"

    async def complete(self, request: Request) -> Reply:
        raise BadInput(f"{ENTAILMENT} reads no prompts. Name a language model.")

    async def classify(self, work: Callable[["Classifier"], object]) -> Reply:
        """The work's result as JSON, so that it is saved like any other call."""
        return Reply(orjson.dumps(await compute(partial(work, self.classifier))).decode(), cost=0.0)

    async def close(self) -> None:
        """The classifier stays loaded."""


def sampling_for(spec: ModelSpec, role: Role) -> Sampling:
    room = {"max_tokens": REASONING_TOKENS} if spec.params.get("reasoning") else {}
    return validate(Sampling, {**role.embedded_params, **room, **spec.params}, spec.model)


def open_embedded(spec: ModelSpec, role: Role, engines: dict[str, Any], say: Say) -> Generator:
    from spine.embedded.engine import Engine, is_converted
    from spine.embedded.vision import VisionEngine, sees

    sampling, name = sampling_for(spec, role), spec.address
    try:
        if name not in engines:
            if converted := is_converted(name):
                say(f"Loading {name}.")
            else:
                fetch(name, say)
            visual = not converted and sees(name)
            engines[name] = VisionEngine(name) if visual else Engine(name, say)
    except (OSError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise BadInput(f"Cannot load {spec.model}: {reason}") from None
    engine = engines[name]
    if sampling.reasoning and not (isinstance(engine, Engine) and engine.reasons):
        raise BadInput(f"{spec.model} has no reasoning mode. Leave out the option reasoning.")
    return Generator(engine, sampling, sees=isinstance(engine, VisionEngine))


def open_keyless(say: Say) -> KeylessModel:
    from spine.embedded.entailment import MODEL, converted_path

    try:
        if not converted_path().exists():
            fetch(MODEL, say)
        return KeylessModel(_classifier())
    except (OSError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise BadInput(f"Cannot load {ENTAILMENT}: {reason}") from None


@cache
def _classifier() -> "Classifier":
    """It stays loaded for the next run in this process."""
    from spine.embedded.judge import Classifier

    return Classifier()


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
