"""Post JSON and read JSON back, with every failure as a `Fault`."""

import json
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any
from urllib.parse import urlencode, urlsplit

import aiohttp
import orjson

from spine.errors import BadInput
from spine.text.redaction import remember
from spine.types.models import ModelSpec
from spine.wire.faults import Fault, Kind, http_fault
from spine.wire.network import Network

FORM = "application/x-www-form-urlencoded"


def key_from(variable: str) -> str:
    if not (key := os.environ.get(variable, "").strip()):
        raise BadInput(f"Set the environment variable {variable}.")
    if not key.isprintable():
        raise BadInput(f"The environment variable {variable} holds a line break.")
    return remember(key)


def bearer(spec: ModelSpec, usual: str) -> dict[str, str]:
    """The header with the key that the user named, or else the `usual` variable's if it is set."""
    variable = spec.api_key_env or (usual if os.environ.get(usual) else "")
    return {"Authorization": f"Bearer {key_from(variable)}"} if variable else {}


def read_json(content: bytes | str) -> Any:
    """orjson refuses half an emoji, which a model can write and a server pass on."""
    try:
        return orjson.loads(content)
    except orjson.JSONDecodeError as error:
        text = content if isinstance(content, str) else content.decode("utf-8-sig", "replace")
        try:
            lenient = json.dumps(
                json.loads(text, parse_constant=lambda _: None), ensure_ascii=False
            )
        except RecursionError:
            raise error from None
        return json.loads(re.sub("[\ud800-\udfff]", "\ufffd", lenient))


def checked_url(url: str, source: str) -> str:
    try:
        parts = urlsplit(url)
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return url
    except ValueError:
        pass
    raise BadInput(f"{source}: the URL should look like http://127.0.0.1:8000/v1.")


@dataclass(slots=True)
class Sent:
    url: str
    body: Any
    headers: Mapping[str, str]
    form: bool = False
    get: bool = False

    def encoded(self) -> bytes:
        if not self.form:
            return orjson.dumps(self.body)
        fields = self.body.items()
        return urlencode(
            {k: v if isinstance(v, str) else orjson.dumps(v) for k, v in fields}
        ).encode()


@dataclass(slots=True)
class Answer:
    response: aiohttp.ClientResponse
    content: bytes

    @property
    def excerpt(self) -> str:
        with suppress(LookupError):
            return self.content[:4000].decode(self.response.charset or "utf-8", "replace")
        return self.content[:4000].decode(errors="replace")

    def require_success(self) -> None:
        if (status := self.response.status) >= 300:
            raise http_fault(status, self.excerpt, self.response.headers)

    def json(self) -> Any:
        try:
            return read_json(self.content)
        except ValueError:
            raise Fault(Kind.SERVER, f"The answer is not JSON: {self.excerpt}") from None


@dataclass(slots=True)
class Exchange:
    sent: Sent
    answer: Answer | None = None


class JsonClient:
    def __init__(self, network: Network | None = None) -> None:
        self.path_to = lru_cache(maxsize=256)((network or Network()).path_to)
        self.log: list[Exchange] | None = None  # kept only for whoever puts a list here
        self.session = aiohttp.ClientSession(
            headers={"Content-Type": "application/json"},
            connector=aiohttp.TCPConnector(limit=0, keepalive_timeout=4),
            timeout=aiohttp.ClientTimeout(),  # `Endpoint` enforces the time-out
            cookie_jar=aiohttp.DummyCookieJar(),  # or conversations would share a session
        )

    async def post(self, url: str, body: Any, headers: Mapping[str, str]) -> Any:
        answer = await self.send(Sent(url, body, headers))
        answer.require_success()
        return answer.json()

    async def send(self, sent: Sent) -> Answer:
        """The whole answer, whatever its status."""
        path, exchange = self.path_to(sent.url), Exchange(sent)
        if self.log is not None:
            self.log.append(exchange)
        try:
            async with self.session.request(
                "GET" if sent.get else "POST",
                sent.url,
                data=None if sent.get else sent.encoded(),
                headers=sent.headers,
                proxy=path.proxy,
                ssl=path.tls,
                allow_redirects=False,  # a redirect would carry the key to another host
            ) as response:
                exchange.answer = Answer(response, await response.read())
        except aiohttp.ClientError as error:
            raise connection_fault(error) from None
        return exchange.answer

    async def close(self) -> None:
        await self.session.close()


def connection_fault(error: aiohttp.ClientError) -> Fault:
    match error:
        case aiohttp.ClientConnectorCertificateError():
            hint = "Name your CA's certificate in SSL_CERT_FILE, or with `ca` in a bot's file."
            return Fault(Kind.UNREACHABLE, f"{error.certificate_error}. {hint}")
        case aiohttp.ClientProxyConnectionError():
            return Fault(Kind.UNREACHABLE, f"The network proxy does not answer. {error}")
        case aiohttp.ClientHttpProxyError():
            return Fault(Kind.UNREACHABLE, f"The network proxy refused: HTTP {error.status}.")
        case aiohttp.ClientConnectorError():
            return Fault(Kind.UNREACHABLE, str(error))
    return Fault(Kind.SERVER, f"The connection broke: {type(error).__name__}")
