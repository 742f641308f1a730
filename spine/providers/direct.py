"""An OpenAI-compatible server, over plain HTTP."""

from collections.abc import Mapping, Sequence
from urllib.parse import urlsplit

from spine.text import seed_of
from spine.types.chat import Reply, Request
from spine.wire.http import JsonClient
from spine.wire.openai_chat import decode
from spine.wire.params import Params


def chat_url(base: str) -> str:
    base = base.rstrip("/").removesuffix("/chat/completions")
    return f"{base}{'' if urlsplit(base).path else '/v1'}/chat/completions"


class DirectModel:
    route = "direct"

    def __init__(
        self, params: Params, name: str, replicas: Sequence[str], headers: Mapping[str, str]
    ) -> None:
        self.name, self.params, self.headers = name, params, headers
        self.urls = [*map(chat_url, replicas)]
        self.client = JsonClient()

    async def complete(self, request: Request) -> Reply:
        # A conversation and its branches stay on one replica, which has their prefix cached.
        family = request.conversation.partition(".")[0]
        url = self.urls[seed_of(family) % len(self.urls)]
        body = {"model": self.name, **self.params.body(request)}
        return decode(await self.client.post(url, body, self.headers))

    async def close(self) -> None:
        await self.client.close()
