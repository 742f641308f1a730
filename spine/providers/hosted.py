"""A model with a litellm name. A call goes through litellm, or directly where that is the same."""

import os
from typing import Any

import aiohttp
import openai

from spine.errors import BadInput
from spine.providers.hosted_answers import Received, fault_of
from spine.providers.hosted_direct import DirectCalls, can_go_directly
from spine.providers.litellm_tables import KEYLESS, cost_of, is_claude, listing, litellm
from spine.providers.summaries import ask_for_summary
from spine.types.chat import Reply, Request
from spine.types.models import ModelSpec
from spine.wire.http import checked_url, key_from
from spine.wire.openai_chat import decode
from spine.wire.params import SUMMARY, Params
from spine.wire.usage import fill_usage

NEVER = 7 * 86400  # seconds; `Endpoint` enforces the time-out
_NOT_IN_RESPONSES = {"seed", "stop", "frequency_penalty", "presence_penalty", "logit_bias"}
_OWN_CREDENTIALS = ("bedrock", "sagemaker", "vertex_ai", "azure")  # also from files or roles


class HostedModel:
    def __init__(self, spec: ModelSpec, params: Params) -> None:
        self.spec, self.params, self.listed = spec, params, listing(spec.model)
        name, provider = _provider(spec.model)
        access = _access(spec, provider)
        self.fixed: dict[str, Any] = {"model": spec.model, **access}
        self.fixed |= {"timeout": NEVER, "max_retries": 0, "num_retries": 0}
        if is_claude(spec.model):  # it caches only what is marked
            marks: list[dict[str, object]] = [{"role": "system"}, {"index": -1}]
            points = [{"location": "message", **mark} for mark in marks]
            self.fixed["cache_control_injection_points"] = points
        self.summary: dict[str, Any] = {}
        lacking = (
            params.values.keys() & _NOT_IN_RESPONSES if provider in ("openai", "azure") else set()
        )
        if name.startswith("responses/") or self.listed.get("mode") == "responses":
            params.dropped |= lacking
        if params.role.under_test and not lacking - params.dropped:  # the user's options come first
            self.summary = ask_for_summary(provider, name, self.listed, params.values)
            params.optional |= {SUMMARY} if self.summary else set()
        plain = can_go_directly(spec.model, name, provider, params.values)
        self.direct = DirectCalls(name, provider, access) if plain else None
        _trust_bundle()
        self.fixed["shared_session"] = self.session = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=4),
            cookie_jar=aiohttp.DummyCookieJar(),
        )

    @property
    def route(self) -> str:
        return "direct" if self.direct and not self._asked_summary() else "litellm"

    async def complete(self, request: Request) -> Reply:
        body, summary = self.params.body(request), self._asked_summary()
        if self.direct and not summary:
            reply = decode(answer := await self.direct.post(body))
        else:
            reply, answer = await self._through_litellm(body | summary)
        fill_usage(reply, request)
        reply.cost = cost_of(self.spec, self.listed, reply, answer)
        return reply

    async def close(self) -> None:
        await litellm.close_litellm_async_clients()
        litellm.in_memory_llm_clients_cache.flush_cache()  # its clients hold this session
        await self.session.close()
        if self.direct:
            await self.direct.client.close()

    def _asked_summary(self) -> dict[str, Any]:
        return {} if SUMMARY in self.params.dropped else self.summary

    async def _through_litellm(self, body: dict[str, Any]) -> tuple[Reply, dict[str, Any]]:
        received, call = Received(), {**self.fixed, **body}
        try:
            answer = (await litellm.acompletion(**call)).model_dump()
        except openai.APIError as error:
            if not (answer := received.unread()):
                raise fault_of(error) from None
        return received.complete(decode(answer)), answer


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
    if not access and not provider.startswith(KEYLESS + _OWN_CREDENTIALS):
        found = litellm.validate_environment(spec.model)
        if not found["keys_in_environment"] and found["missing_keys"]:
            raise BadInput(f"{spec.model} needs a key: set {' or '.join(found['missing_keys'])}.")
    return access
