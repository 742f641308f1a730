"""Open the embedded models: a chat engine behind the `Model` interface, or the classifier."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ConfigDict, Field

from spine.core.chat import Model, Reply, Request
from spine.core.errors import BadInput
from spine.core.settings import EMBEDDED_TOKENS, EMBEDDED_VISION, ENTAILMENT, ModelSpec, validate

if TYPE_CHECKING:
    from spine.models.embedded.engine import Engine
    from spine.models.embedded.judge import Classifier
    from spine.models.embedded.vision import VisionEngine

ROLE_DEFAULTS: dict[str, dict[str, Any]] = {
    "target": {"temperature": 0.7, "max_tokens": EMBEDDED_TOKENS},
    "proxy": {"temperature": 0.8, "max_tokens": 100},
    "judge": {"temperature": 0.0, "max_tokens": 300},
    "second_judge": {"temperature": 0.0, "max_tokens": 300},
}
REASONING_TOKENS = 2048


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


def sampling_for(spec: ModelSpec, role: str) -> Sampling:
    room = {"max_tokens": REASONING_TOKENS} if spec.params.get("reasoning") else {}
    return validate(Sampling, {**ROLE_DEFAULTS[role], **room, **spec.params}, spec.model)


def open_embedded(
    spec: ModelSpec, role: str, engines: dict[str, Any], say: Callable[[str], None]
) -> Model:
    from spine.models.embedded.download import fetch
    from spine.models.embedded.engine import Engine, is_converted
    from spine.models.embedded.vision import VisionEngine, sees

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


def open_classifier(say: Callable[[str], None]) -> "Classifier":
    from spine.models.embedded.download import fetch
    from spine.models.embedded.entailment import MODEL, converted_path

    try:
        if not converted_path().exists():
            fetch(MODEL, say)
        return _classifier()
    except (OSError, ValueError) as error:
        reason = str(error).partition("\n")[0]
        raise BadInput(f"Cannot load {ENTAILMENT}: {reason}") from None


@cache
def _classifier() -> "Classifier":
    """It stays loaded for the next run in this process."""
    from spine.models.embedded.judge import Classifier

    return Classifier()
