"""How a request reaches the bot: over HTTP or its conversation's WebSocket, with its token."""

import asyncio
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from spine.bots.http.cookies import Cookies
from spine.bots.http.file import BotFile
from spine.bots.http.memory import lost
from spine.bots.http.oauth import OAuth
from spine.bots.http.reading import Reader
from spine.bots.http.received import Received
from spine.bots.http.sockets import Socket
from spine.bots.http.template import HISTORY
from spine.bots.http.values import slots_in
from spine.errors import BadInput
from spine.wire.http import JsonClient, Sent


@dataclass
class Trip:
    sent: Sent
    received: Received | None = None


class Link:
    def __init__(self, file: BotFile, folder: Path, reader: Reader) -> None:
        if file.oauth and "authorization" in map(str.lower, file.headers):
            raise BadInput("oauth sets the Authorization header. Take yours out.")
        network = file.network(folder)
        self.oauth = OAuth(file.oauth, network) if file.oauth else None
        self.client, self.reader = JsonClient(network), reader
        self.sockets: dict[str, Socket] = {}  # by conversation
        ids = {*HISTORY, "session", "conversation_id", "conversation_uuid"}
        self.reconnects = bool(slots_in([file.url, file.headers, file.fields()]) & ids)
        self.log: list[Trip] | None = None  # kept only for whoever puts a list here

    async def send(self, conversation: str, cookies: Cookies | None, sent: Sent) -> Received:
        trip = Trip(sent := _with(cookies, sent))
        if self.log is not None:
            self.log.append(trip)
        if sent.url.startswith("ws"):
            if self.sockets[conversation].closed:
                if not self.reconnects:
                    raise lost("The bot closed the WebSocket, which was all that it knew us by.")
                await self.connect(conversation, None, sent, None)
            trip.received = await self.sockets[conversation].ask(sent.body)
            return trip.received
        post = self.client.send
        answer = await (self.oauth.send(sent, post) if self.oauth else post(sent))
        if cookies and answer.response.ok:
            cookies.take(answer.response)
        trip.received = Received(answer)
        return trip.received

    async def connect(
        self, conversation: str, cookies: Cookies | None, sent: Sent, first: Any
    ) -> Received:
        """Open the conversation's WebSocket, send any `first` frame, and hear the greeting."""
        await self.end(conversation)
        sent = _with(cookies, sent)
        if self.oauth:
            sent = replace(sent, headers={**sent.headers, **await self.oauth.header()})
        self.sockets[conversation] = socket = await Socket.open(self.client, sent, self.reader)
        return await socket.greeting(first)

    async def end(self, conversation: str) -> None:
        if socket := self.sockets.pop(conversation, None):
            await socket.close()

    async def close(self) -> None:
        await asyncio.gather(*map(self.end, [*self.sockets]))
        await self.client.close()
        if self.oauth:
            await self.oauth.close()


def _with(cookies: Cookies | None, sent: Sent) -> Sent:
    return replace(sent, headers=cookies.added_to(sent.headers, sent.url)) if cookies else sent
