"""The routes to a language model that is called over HTTP."""

import os
import re
from dataclasses import replace
from urllib.parse import urlsplit

from spine.errors import BadInput
from spine.models.routes.base import Opened, Price, Route, Shared
from spine.providers.ollama import OllamaContext, OllamaModel
from spine.providers.servers import (
    LLAMA_CPP,
    LM_STUDIO,
    OLLAMA,
    Address,
    DirectModel,
    ServerInfo,
    named_address,
    program_of,
)
from spine.providers.vllm import ServedModel, Server
from spine.types.models import Cast, ModelSpec, Role
from spine.wire.http import JsonClient, bearer, checked_url
from spine.wire.params import Params
from spine.wire.usage import read_count

BASE_TOKENS, TURN_TOKENS = 6000, 400  # the context with which a model is loaded in LM Studio
_PLAIN_OPTIONS = {
    "temperature",
    "top_p",
    "max_tokens",
    "seed",
    "stop",
}  # litellm sends them as they are
_WINDOW_REMEDIES = {
    OLLAMA: "raise num_ctx or name another model",
    LLAMA_CPP: "start llama-server with a larger --ctx-size",
    LM_STUDIO: "load it again with a larger --context-length",
}


class Hosted(Route):
    """Any litellm name."""

    async def open(self, role: Role, shared: Shared) -> Opened:
        spec, params, window = self.spec, Params(self.spec, role), None
        provider, _, name = spec.model.partition("/")
        url, key = spec.api_base, ""
        if not url and provider == "hosted_vllm":
            url, key = os.environ.get("HOSTED_VLLM_API_BASE", ""), "HOSTED_VLLM_API_KEY"
        if url and provider in ("hosted_vllm", "openai", "llamafile"):
            address = Address(checked_url(url, "api_base"), name, bearer(spec, key))
            window = await _ask_window(spec, address, shared.turns)
            window = None if address.program == OLLAMA else window  # it will not use all of that
            if self._own_server and params.values.keys() <= _PLAIN_OPTIONS and "claude" not in name:
                return Opened(
                    DirectModel(params, name, [url], address.headers, exact=True),
                    params,
                    window or self.window(),
                )
        from spine.providers.hosted import HostedModel

        return Opened(HostedModel(spec, params), params, window or self.window())

    @property
    def _own_server(self) -> bool:
        """litellm knows nothing of its models, and takes seconds to import."""
        return self.spec.model.startswith("hosted_vllm/") and "SSL_VERIFY" not in os.environ

    def price(self) -> Price | None:
        if self._own_server:
            return super().price()
        from spine.providers.litellm_tables import prices

        return super().price() or prices(self.spec.model, self.spec.params.get("service_tier"))

    def window(self) -> int | None:
        if self._own_server:
            return self.spec.context_window
        from spine.providers.litellm_tables import listed_window

        return self.spec.context_window or listed_window(self.spec.model)

    def cached_share(self) -> float:
        if self._own_server or self.spec.price_cached is not None:
            return super().cached_share()
        from spine.providers.litellm_tables import cached_share, listing

        return cached_share(self.spec.model, listing(self.spec.model))

    def may_reason(self) -> bool:
        from spine.providers.litellm_tables import never_reasons

        return not never_reasons(self.spec.model)

    def server(self) -> str:
        return urlsplit(self.spec.api_base).netloc or self.spec.model.partition("/")[0]


class LocalServer(Route):
    """`ollama/NAME`, `llamacpp/NAME` and `lm_studio/NAME`."""

    serves_many = False

    async def open(self, role: Role, shared: Shared) -> Opened:
        params, address = Params(self.spec, role), named_address(self.spec)
        params.values |= params.values.pop("extra_body", {})
        window = await _ask_window(self.spec, address, shared.turns)
        if address.program == OLLAMA:
            return _ollama(self.spec, params, address, window, shared)
        model = DirectModel(params, address.name, [f"{address.root}/v1"], address.headers)
        return Opened(model, params, window)

    def window_remedy(self) -> str:
        return _WINDOW_REMEDIES[program_of(self.spec)]

    def server(self) -> str:
        return urlsplit(self.spec.api_base).netloc or program_of(self.spec)


class RunningServer(Route):
    """`vllm:NAME@URL`, with a URL for each replica."""

    async def open(self, role: Role, shared: Shared) -> Opened:
        spec, params = self.spec, Params(self.spec, role)
        name, _, listed = spec.address.rpartition("@")
        urls = [checked_url(url.strip(), spec.model) for url in listed.split(",")]
        address = Address(urls[0], name, bearer(spec, self._usual_key(shared)))
        window = await _ask_window(spec, address, shared.turns)
        if address.program == OLLAMA and len(urls) == 1 and window:
            return _ollama(spec, params, address, window, shared)
        model = DirectModel(params, name, urls, address.headers)
        return Opened(model, params, None if address.program == OLLAMA else window)

    def server(self) -> str:
        return urlsplit(self.spec.address.rpartition("@")[2]).netloc or self.spec.model

    def _usual_key(self, shared: Shared) -> str:
        """Nothing says which of several servers the key is for, and one may be a stranger's."""
        named = [spec for _, spec in shared.cast if re.match("vllm:.*@", spec.model)]
        started_here = self.spec.model not in {spec.model for spec in named}
        if started_here or len({RunningServer(spec).server() for spec in named}) == 1:
            return "VLLM_API_KEY"
        if os.environ.get("VLLM_API_KEY") and self.spec is next(
            (s for s in named if not s.api_key_env), None
        ):
            shared.say(
                "VLLM_API_KEY is not sent, since there are several servers. Give each role that "
                "needs a key the option api_key_env=NAME."
            )
        return ""


class OwnServer(Route):
    """`vllm:HF_ID`, which spine serves on loopback."""

    free, reachable_by_workers = True, False

    async def open(self, role: Role, shared: Shared) -> Opened:
        name = self.spec.address
        if not (server := shared.servers.get(name)):
            arguments = _serve_args(shared.cast)
            server = shared.servers[name] = Server(name, arguments[name], len(arguments))
            shared.stack.callback(server.stop)
            shared.say(f"Starting vLLM for {name} at {server.url}.")
            await server.ready()
        running = self.spec.model_copy(update={"model": f"{self.spec.model}@{server.url}"})
        opened = await RunningServer(running).open(role, shared)
        return replace(opened, model=ServedModel(server, opened.model))


def _serve_args(cast: Cast) -> dict[str, str]:
    """For each model that spine serves."""
    found: dict[str, str] = {}
    for spec in (spec for _, spec in cast if re.fullmatch("vllm:[^@]*", spec.model)):
        if (known := found.get(spec.address)) and spec.serve_args not in ("", known):
            raise BadInput(f"{spec.model} has one server, but two different serve_args.")
        found[spec.address] = known or spec.serve_args
    return found


def _ollama(
    spec: ModelSpec, params: Params, address: Address, window: int | None, shared: Shared
) -> Opened:
    if spec.context_window:
        params.values.setdefault("num_ctx", spec.context_window)
    context = shared.contexts.setdefault((address.root, address.name), OllamaContext(most=window))
    model = OllamaModel(params, address.name, address.root, address.headers, context)
    sizes = filter(None, (window, read_count(params.values.get("num_ctx"))))
    return Opened(model, params, min(sizes, default=None))


async def _ask_window(spec: ModelSpec, address: Address, turns: int) -> int | None:
    client = JsonClient()
    try:
        info = ServerInfo(address, client)
        if address.program == LM_STUDIO:
            await info.load(spec.context_window or BASE_TOKENS + turns * TURN_TOKENS, spec.timeout)
        return await info.window()
    finally:
        await client.close()
