"""A server of the user's own: where it listens, which program it is, and how it is called."""

import asyncio
import os
import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from spine.text import seed_of
from spine.types.chat import Reply, Request
from spine.types.models import ModelSpec
from spine.wire.faults import Fault
from spine.wire.http import JsonClient, Sent, bearer, checked_url
from spine.wire.openai_chat import decode
from spine.wire.params import Params
from spine.wire.usage import field_at, read_count

OLLAMA, LLAMA_CPP, LM_STUDIO = "ollama", "llamacpp", "lm_studio"
PORTS = {OLLAMA: 11434, LLAMA_CPP: 8080, LM_STUDIO: 1234}
ASKING_SECONDS = 5
_OWNERS = {"library": OLLAMA, "llamacpp": LLAMA_CPP, "organization_owner": LM_STUDIO}
_SIZES = ("max_model_len", "loaded_context_length", "context_length", "context_window")


@dataclass
class Address:
    url: str
    name: str  # of the model
    headers: Mapping[str, str]
    program: str = ""  # if it is one of PORTS

    @property
    def root(self) -> str:
        return re.sub(r"(/v1|/api)?(/chat(/completions)?)?/*$", "", self.url, count=1)


def program_of(spec: ModelSpec) -> str:
    prefix = spec.model.partition("/")[0].removesuffix("_chat")
    return prefix if prefix in PORTS and "/" in spec.model else ""


def named_address(spec: ModelSpec) -> Address:
    """For `ollama/NAME`, `llamacpp/NAME` and `lm_studio/NAME`."""
    program = program_of(spec)
    url = spec.api_base or os.environ.get(f"{program.upper()}_API_BASE")
    if not url and program == OLLAMA and (host := os.environ.get("OLLAMA_HOST")):
        url = host if "://" in host else f"http://{host}" + ("" if ":" in host else ":11434")
    url = checked_url(url or f"http://127.0.0.1:{PORTS[program]}", spec.model)
    usual_key = "" if spec.api_base else f"{program.upper()}_API_KEY"
    return Address(url, spec.model.partition("/")[2], bearer(spec, usual_key), program)


class ServerInfo:
    """Asks a server about its model. A server need not tell, so no failure here is an error."""

    def __init__(self, address: Address, client: JsonClient) -> None:
        self.address, self.client = address, client

    async def window(self) -> int | None:
        """The context's size in tokens. It also finds the address's `program`."""
        address = self.address
        if not address.program:
            listed = await self._entry("/v1/models", or_only=True)
            address.program = _OWNERS.get(str(listed.get("owned_by")), "")
            if not address.program:
                return _size(listed)
        if address.program == LM_STUDIO:
            return _size(await self._entry("/api/v0/models"))
        if address.program == LLAMA_CPP:
            found = await self._ask("/props")
            return read_count(field_at(found, "default_generation_settings", "n_ctx")) or None
        about = field_at(await self._ask("/api/show", {"model": address.name}), "model_info")
        names = [n for n in about if n.endswith(".context_length")] if type(about) is dict else []
        return (read_count(about[min(names, key=len)]) or None) if names else None

    async def load(self, tokens: int, seconds: float) -> None:
        """LM Studio would load a model for its first call with a context of a few turns."""
        entry = await self._entry("/api/v0/models")
        if entry.get("state") == "not-loaded":
            size = min(tokens, read_count(entry.get("max_context_length")) or tokens)
            asked = {"model": self.address.name, "context_length": size}
            await self._ask("/api/v1/models/load", asked, seconds)

    async def _entry(self, path: str, *, or_only: bool = False) -> dict[str, Any]:
        listed = field_at(await self._ask(path), "data")
        entries = [e for e in listed if isinstance(e, dict)] if isinstance(listed, list) else []
        names = (self.address.name, f"{self.address.name}:latest")
        only = entries[0] if or_only and len(entries) == 1 else {}  # llama.cpp takes any name
        return next((entry for entry in entries if entry.get("id") in names), only)

    async def _ask(self, path: str, body: Any = None, seconds: float = ASKING_SECONDS) -> Any:
        sent = Sent(self.address.root + path, body, self.address.headers, get=body is None)
        with suppress(Fault, TimeoutError):
            async with asyncio.timeout(seconds):
                answer = await self.client.send(sent)
            answer.require_success()
            return answer.json()
        return None


def _size(entry: Mapping[str, Any]) -> int | None:
    return next(filter(None, (read_count(entry.get(name)) for name in _SIZES)), None)


def chat_url(base: str, *, exact: bool = False) -> str:
    base = base.rstrip("/").removesuffix("/chat/completions")
    return f"{base}{'' if exact or urlsplit(base).path else '/v1'}/chat/completions"


class DirectModel:
    route = "direct"

    def __init__(
        self,
        params: Params,
        name: str,
        replicas: Sequence[str],
        headers: Mapping[str, str],
        *,
        exact: bool = False,
    ) -> None:
        """With `exact`, a bare host gets no /v1, as under litellm."""
        self.name, self.params, self.headers = name, params, headers
        self.urls = [chat_url(url, exact=exact) for url in replicas]
        self.client = JsonClient()

    async def complete(self, request: Request) -> Reply:
        # A conversation and its branches stay on one replica, which has their prefix cached.
        family = request.conversation.partition(".")[0]
        url = self.urls[seed_of(family) % len(self.urls)]
        body = {"model": self.name, **self.params.body(request)}
        return decode(await self.client.post(url, body, self.headers))

    async def close(self) -> None:
        await self.client.close()
