"""The ways to reach a model. The form of its name chooses the route, which says what it can do."""

import hashlib
from collections.abc import Iterable

from spine.catalog import ROUTE_GROUP, entry_points_of
from spine.models.routes import own, remote
from spine.models.routes.base import Route as Route
from spine.providers.servers import program_of
from spine.types.models import ENTAILMENT, ModelSpec

ADDRESS = "the address of "
PREFIXES: dict[str, type[Route]] = {
    "vllm": remote.RunningServer,
    "local": own.Embedded,
    "python": own.PythonFunction,
    "http": own.HttpEndpoint,
}


def route_of(spec: ModelSpec) -> Route:
    prefix, colon, address = spec.model.partition(":")
    if spec.model == ENTAILMENT:
        return own.Keyless(spec)
    if colon and prefix == "vllm" and "@" not in address:
        return remote.OwnServer(spec)
    if colon and prefix in PREFIXES:
        return PREFIXES[prefix](spec)
    if colon and prefix.isidentifier() and prefix in entry_points_of(ROUTE_GROUP):
        return own.Plugin(spec)
    return remote.LocalServer(spec) if program_of(spec) else remote.Hosted(spec)


def bot_digests(specs: Iterable[ModelSpec]) -> dict[str, str]:
    """Of each bot's file, by model, and of its address. Either may hold a key."""
    found = {}
    for spec in specs:
        if (file := (route := route_of(spec)).source_file()) and file.is_file():
            found[spec.model] = file.read_bytes()
            if address := route.reached_at():
                found[f"{ADDRESS}{spec.model}"] = address.encode()
    return {name: hashlib.sha256(content).hexdigest()[:12] for name, content in found.items()}
