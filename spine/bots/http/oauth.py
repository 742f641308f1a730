"""OAuth 2 client credentials: one token for all conversations, renewed as it runs out.

oauthlib writes the request, which is sent with the bot's own proxy and certificates.
"""

import asyncio
import math
import re
import time
from base64 import b64encode
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from urllib.parse import parse_qsl, quote_plus

from oauthlib.oauth2 import BackendApplicationClient

from spine.bots.http.file import Credentials
from spine.bots.variables import with_variables
from spine.text.redaction import remember
from spine.wire.faults import Fault, Kind
from spine.wire.http import FORM, Answer, JsonClient, Sent, checked_url
from spine.wire.network import Network

SHARED_TRIES = 4
USED_LIFE = 0.9  # of a token's stated lifetime


@dataclass(frozen=True, eq=False)
class _Token:
    value: str
    until: float


class OAuth:
    def __init__(self, given: Credentials, network: Network) -> None:
        url = checked_url(with_variables(given.token_url), "oauth.token_url")
        name, secret = (
            with_variables(given.client_id),
            remember(with_variables(given.client_secret)),
        )
        scope = given.scope if isinstance(given.scope, str) else " ".join(given.scope)
        client = BackendApplicationClient(name, scope=with_variables(scope) or None)
        form = partial(client.prepare_request_body, audience=with_variables(given.audience))
        pair = b64encode(f"{quote_plus(name)}:{remember(quote_plus(secret))}".encode()).decode()
        headers = {"Content-Type": FORM, "Accept": "application/json"}
        self.ways = [  # servers take the secret in a header or in the form
            Sent(url, dict(parse_qsl(body)), headers | more, form=True)
            for body, more in (
                (form(), {"Authorization": f"Basic {remember(pair)}"}),
                (form(include_client_id=True, client_secret=secret), {}),
            )
        ]
        self.token: _Token | None = None
        self.lock = asyncio.Lock()
        self.client = JsonClient(network)

    async def send(self, sent: Sent, send: Callable[[Sent], Awaitable[Answer]]) -> Answer:
        """A message that was refused with 401 was not heard, so it is sent again.

        Other conversations may use up a shared token first. So the last tries have a token of
        their own, and during the very last no other is issued: its refusal is final.
        """

        async def attempt(token: _Token) -> Answer:
            bearer = {"Authorization": f"Bearer {token.value}"}
            return await send(replace(sent, headers={**sent.headers, **bearer}))

        token = None
        for tried in range(SHARED_TRIES + 1):
            async with self.lock:
                token = await (self._shared(token) if tried < SHARED_TRIES else self._fetch())
            if (answer := await attempt(token)).response.status != 401:
                return answer
        async with self.lock:
            return await attempt(await self._fetch())

    async def header(self) -> dict[str, str]:
        async with self.lock:
            return {"Authorization": f"Bearer {(await self._shared(None)).value}"}

    async def close(self) -> None:
        await self.client.close()

    async def _shared(self, refused: _Token | None) -> _Token:
        if not self.token or self.token is refused or time.monotonic() >= self.token.until:
            self.token = await self._fetch()
        return self.token

    async def _fetch(self) -> _Token:
        try:
            answer = await self.client.send(self.ways[0])
            if re.search(r'"error"\s*:\s*"invalid_scope"', answer.excerpt):
                raise Fault(Kind.KEY, f"invalid_scope, so check oauth.scope. {answer.excerpt}")
            if answer.response.status in (400, 401, 403, 422):
                self.ways.reverse()
                answer = await self.client.send(self.ways[0])
            answer.require_success()
        except Fault as fault:
            # The bot has heard nothing yet, so even one that keeps state may be tried again.
            kinds = {Kind.SERVER: Kind.UNREACHABLE, Kind.REJECTED: Kind.KEY}
            kind = kinds.get(fault.kind, fault.kind)
            raise Fault(kind, f"From oauth.token_url: {fault}", fault.retry_after) from None
        return _token_in(answer)


def _token_in(answer: Answer) -> _Token:
    """oauthlib's reader refuses a good token beside `"error": null` or `"expires_in": "59.0"`."""
    with suppress(Fault, LookupError, TypeError):
        granted, life = answer.json(), math.inf
        if isinstance(value := granted["access_token"], str) and value and value.isprintable():
            with suppress(LookupError, TypeError, ValueError):
                life = float(granted["expires_in"]) or math.inf
            return _Token(remember(value), time.monotonic() + life * USED_LIFE)
    raise Fault(Kind.KEY, "The answer from oauth.token_url has no access_token.")
