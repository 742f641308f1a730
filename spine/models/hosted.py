"""Any provider, through litellm."""

import os

os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
os.environ.setdefault("LITELLM_OFFLINE_MODE", "true")
os.environ.setdefault("LITELLM_MODE", "PRODUCTION")  # or it loads any .env file that it finds

import logging
import warnings
from collections.abc import Hashable
from contextlib import suppress
from typing import Any

import aiohttp
import litellm
import openai

from spine.core.chat import Reply, Request
from spine.core.errors import BadInput
from spine.core.settings import ModelSpec
from spine.models.bookkeeping import details_of, stop_logging, without_bookkeeping
from spine.models.faults import Fault, Kind
from spine.models.hosted_answers import Received, fault_of
from spine.models.http import JsonClient, checked_url, key_from
from spine.models.params import SUMMARY, Params
from spine.models.shortcut import Shortcuts, shape_of, watch, watching
from spine.models.summaries import ask_for_summary
from spine.models.usage import field_at, fill_usage, given_cost, read_count
from spine.models.wire import decode

litellm.telemetry = False
litellm.suppress_debug_info = True
logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)  # its log would repeat echoed keys
warnings.filterwarnings("ignore", module="pydantic")  # they concern litellm's own types

NEVER = 7 * 86400  # seconds; the endpoint keeps time
CLAUDE_READ, CLAUDE_WRITE = 0.1, 1.25  # what its cache costs, as shares of the input price
_KEYLESS = ("hosted_vllm", "ollama", "lm_studio", "llamafile")
_OWN_CREDENTIALS = ("bedrock", "sagemaker", "vertex_ai", "azure")  # also from files or roles


def listing(model: str) -> dict[str, Any]:
    """litellm's entry for the model at this provider. A reseller's price is not the maker's."""
    model = model.replace("/responses/", "/")
    provider, _, name = model.partition("/")
    if provider.startswith(_KEYLESS):
        return {}
    bare = litellm.model_cost.get(name, {})
    own = bare if bare.get("litellm_provider", "").startswith(provider) else {}
    return dict(litellm.model_cost.get(model) or own)


def prices(model: str) -> tuple[float, float] | None:
    """Dollars per million input and output tokens, where litellm knows them."""
    if not (known := listing(model)).get("input_cost_per_token"):
        return None
    return known["input_cost_per_token"] * 1e6, known.get("output_cost_per_token", 0) * 1e6


def listed_window(model: str) -> int | None:
    return read_count(listing(model).get("max_input_tokens")) or None


class HostedModel:
    def __init__(self, spec: ModelSpec, params: Params) -> None:
        self.spec, self.params, self.listed = spec, params, listing(spec.model)
        name, provider = _provider(spec.model)
        self.fixed: dict[str, Any] = {"model": spec.model, **_access(spec, provider)}
        self.fixed |= {"timeout": NEVER, "max_retries": 0, "num_retries": 0}
        self.claude = "claude" in spec.model or provider == "anthropic"
        if self.claude:  # it caches only what is marked
            marks: list[dict[str, object]] = [{"role": "system"}, {"index": -1}]
            points = [{"location": "message", **mark} for mark in marks]
            self.fixed["cache_control_injection_points"] = points
        self.summary: dict[str, Any] = {}
        if params.role == "target":
            self.summary = ask_for_summary(provider, name, self.listed, params.values)
            params.optional |= {SUMMARY} if self.summary else set()
        _trust_bundle()
        self.client, self.shortcuts = JsonClient(), Shortcuts()
        self.fixed["shared_session"] = self.session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=4),
            cookie_jar=aiohttp.DummyCookieJar(),
            middlewares=[watch],
        )

    async def complete(self, request: Request) -> Reply:
        body = self.params.body(request)
        body |= {} if SUMMARY in self.params.dropped else self.summary
        shape = shape_of(body)
        reply, usage = await self._directly(shape, body) or await self._by_litellm(shape, body)
        fill_usage(reply, request)
        written = read_count(field_at(usage, "cache_creation_input_tokens"))
        if not reply.cost and self.spec.price_in is not None:
            reply.cost = self._given_cost(reply, min(written, reply.input_tokens))
        elif reply.cost is None and self.listed.get("input_cost_per_token"):
            reply.cost = self._listed_cost(reply, usage)
        return reply

    async def _directly(self, shape: Hashable, body: dict[str, Any]) -> tuple[Reply, Any] | None:
        if not (sent := self.shortcuts.request(shape, body)):
            return None
        try:
            answer = await self.client.send(sent)
            answer.require_success()
        except Fault as fault:
            if fault.kind is not Kind.KEY:
                raise
            self.shortcuts = Shortcuts()  # a token may have run out, which litellm can renew
            return None
        return decode(found := answer.json()), found.get("usage")

    async def _by_litellm(self, shape: Hashable, body: dict[str, Any]) -> tuple[Reply, Any]:
        received, call = Received(), {**self.fixed, **body}
        call["messages"] = [dict(message) for message in body["messages"]]  # litellm edits them
        call |= without_bookkeeping(call["model"], call["messages"])
        with watching() as requests:
            try:
                answer = (await litellm.acompletion(**call, logger_fn=received.note)).model_dump()
            except openai.APIError as error:
                if not (answer := received.unread()):
                    raise fault_of(error) from None
        received.note(details_of(call))
        reply = received.complete(decode(answer))
        if shape and len(requests) == 1:
            self.shortcuts.learn(shape, body, requests[0], received.answer, reply)
        return reply, answer.get("usage")

    def _given_cost(self, reply: Reply, written: int) -> float:
        full, cached = map(self.listed.get, ("input_cost_per_token", "cache_read_input_token_cost"))
        share = cached / full if full and cached else CLAUDE_READ if self.claude else 1.0
        surcharge = written * (self.spec.price_in or 0.0) * (CLAUDE_WRITE - 1) / 1e6
        return (given_cost(self.spec, reply, share) or 0.0) + surcharge * self.claude

    def _listed_cost(self, reply: Reply, usage: Any) -> float | None:
        counts = {"prompt_tokens": reply.input_tokens, "completion_tokens": reply.output_tokens}
        details = {"cached_tokens": reply.cached_tokens}
        if field_at(usage, "prompt_tokens_details", "cached_tokens") == reply.cached_tokens:
            details = usage["prompt_tokens_details"]  # with what was written to the cache
        with suppress(Exception):  # litellm raises a bare one when it finds no price
            used = litellm.Usage(**counts, prompt_tokens_details=details)
            model = self.spec.model.replace("/responses/", "/")
            return float(sum(litellm.cost_per_token(model, usage_object=used)))
        return None

    async def close(self) -> None:
        await stop_logging()
        await litellm.close_litellm_async_clients()
        litellm.in_memory_llm_clients_cache.flush_cache()
        await self.session.close()
        await self.client.close()


def _trust_bundle() -> None:
    """litellm knows SSL_CERT_FILE, but not the variable of `requests`."""
    bundle = os.environ.get("REQUESTS_CA_BUNDLE", "")
    if os.path.isfile(bundle) and litellm.ssl_verify is True and not os.getenv("SSL_CERT_FILE"):
        litellm.ssl_verify = os.path.abspath(bundle)


def _provider(model: str) -> tuple[str, str]:
    try:
        name, provider, *_ = litellm.get_llm_provider(model)
    except litellm.BadRequestError:
        raise BadInput(
            f"Unknown model {model!r}. Write it as PROVIDER/MODEL (openai/gpt-4o-mini), or "
            "begin it with vllm:, local:, python: or http:."
        ) from None
    return name, provider


def _access(spec: ModelSpec, provider: str) -> dict[str, str]:
    """Where to call and with which key. One provider's key is never lent to another host."""
    access = {"api_key": key_from(spec.api_key_env)} if spec.api_key_env else {}
    if spec.api_base:
        return {"api_key": "none", **access, "api_base": checked_url(spec.api_base, "api_base")}
    if provider == "hosted_vllm" and not os.environ.get("HOSTED_VLLM_API_BASE"):
        raise BadInput(f"Set HOSTED_VLLM_API_BASE to the server's URL for {spec.model}.")
    if not access and not provider.startswith(_KEYLESS + _OWN_CREDENTIALS):
        found = litellm.validate_environment(spec.model)
        if not found["keys_in_environment"] and found["missing_keys"]:
            raise BadInput(f"{spec.model} needs a key: set {' or '.join(found['missing_keys'])}.")
    return access
