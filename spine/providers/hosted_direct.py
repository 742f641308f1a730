"""Call a provider that speaks OpenAI's format, with the address and parameters that litellm gives.

litellm takes several milliseconds a call, which would bind a large study to one core. A provider
belongs in `PROVIDERS` only if the tests find its calls the same on both routes.
"""

import os
from collections.abc import Mapping
from functools import cache
from typing import Any

import orjson

from spine.providers.litellm_tables import is_claude, listing, litellm
from spine.wire.faults import http_fault
from spine.wire.http import JsonClient

PROVIDERS = ("openai", "hosted_vllm")
_FOR_LITELLM = {"organization", "base_url", "api_version", "deployment_id"}
_AS_THEY_ARE = ("messages", "response_format")
_ACCOUNT_HEADERS = {
    "OpenAI-Organization": ("OPENAI_ORGANIZATION", "OPENAI_ORG_ID"),
    "OpenAI-Project": ("OPENAI_PROJECT_ID",),
}


def can_go_directly(model: str, name: str, provider: str, params: Mapping[str, Any]) -> bool:
    """Not where litellm would use another API, mark a cache, or act on an option itself."""
    listed = listing(model)
    other_api = (
        name.startswith("responses/")
        or listed.get("mode", "chat") != "chat"
        or isinstance(params.get("reasoning_effort"), dict)
        or ("tools" in params and listed.get("supports_reasoning"))
    )
    own_options = params.keys() & {*litellm.all_litellm_params, *_FOR_LITELLM}
    own_tls = "SSL_VERIFY" in os.environ or litellm.ssl_verify is False
    return provider in PROVIDERS and not (other_api or is_claude(model) or own_options or own_tls)


class DirectCalls:
    def __init__(self, name: str, provider: str, access: Mapping[str, str]) -> None:
        self.name, self.provider, self.headers = name, provider, dict[str, str]()
        base, key = access.get("api_base"), access.get("api_key")
        if provider == "openai":
            config = litellm.OpenAIGPTConfig
            base, key = config.get_api_base(base), config.get_api_key(key)
            for header, variables in _ACCOUNT_HEADERS.items():
                if value := next(filter(None, map(os.environ.get, variables)), None):
                    self.headers[header] = value
        else:
            *_, found_key, found_base = litellm.get_llm_provider(f"{provider}/{name}")
            base, key = base or found_base, key or found_key
        self.url = f"{str(base).rstrip('/').removesuffix('/chat/completions')}/chat/completions"
        self.headers["Authorization"] = f"Bearer {str(key).strip()}"
        o_series = provider == "openai" and litellm.OpenAIOSeriesConfig().is_model_o_series_model(
            name
        )
        self.has_system_role = not o_series or litellm.supports_system_messages(name, provider)
        self.client, self._translated = JsonClient(), cache(self._translate)

    async def post(self, body: Mapping[str, Any]) -> Any:
        options = orjson.dumps({name: body[name] for name in body if name not in _AS_THEY_ARE})
        same = {name: body[name] for name in _AS_THEY_ARE if name in body}
        if not self.has_system_role:
            said = same["messages"]
            same["messages"] = [m | {"role": "user"} if m["role"] == "system" else m for m in said]
        whole = {**self._translated(options), **same, "model": self.name}
        return await self.client.post(self.url, whole, self.headers)

    def _translate(self, options: bytes) -> dict[str, Any]:
        """Such as `max_tokens`, which some models call `max_completion_tokens`."""
        try:
            found = litellm.get_optional_params(
                model=self.name, custom_llm_provider=self.provider, **orjson.loads(options)
            )
            found |= found.pop("extra_body", None) or {}
        except (litellm.UnsupportedParamsError, ValueError, TypeError) as error:
            raise http_fault(400, str(error)) from None
        return {name: value for name, value in found.items() if name != "stream"}
