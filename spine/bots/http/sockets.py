"""A conversation's WebSocket. No frame says which message it answers, so timing must tell."""

import asyncio
import re
from contextlib import suppress
from typing import Any

import aiohttp
import orjson

from spine.bots.http.ambiguity import labels_of
from spine.bots.http.reading import Reader
from spine.bots.http.received import Received
from spine.bots.http.streams import DONE, is_error
from spine.errors import CutShort
from spine.wire.faults import Fault, Kind, http_fault
from spine.wire.http import JsonClient, Sent, connection_fault, read_json

_CLOSED = object()
_TYPING = re.compile(r"(typing|thinking)([._-]?(on|start(ed)?))?", re.I)
TYPING_PATIENCE = 5  # times `quiet`, after a frame that says that more is on its way


class Socket:
    def __init__(self, connection: aiohttp.ClientWebSocketResponse[Any], reader: Reader) -> None:
        self.connection, self.reader = connection, reader
        self.frames = asyncio.Queue[Any]()
        self.listening = asyncio.create_task(self._listen())  # it also answers pings between turns

    @classmethod
    async def open(cls, client: JsonClient, sent: Sent, reader: Reader) -> "Socket":
        path = client.path_to("http" + sent.url.removeprefix("ws"))
        try:
            connection = await client.session.ws_connect(
                sent.url, headers=sent.headers, proxy=path.proxy, ssl=path.tls
            )
        except aiohttp.WSServerHandshakeError as error:
            raise http_fault(error.status, "the server refused a WebSocket") from None
        except aiohttp.ClientError as error:
            raise Fault(Kind.UNREACHABLE, str(connection_fault(error))) from None
        return cls(connection, reader)

    @property
    def closed(self) -> bool:
        return self.listening.done()

    async def close(self) -> None:
        self.listening.cancel()
        with suppress(TimeoutError):
            await asyncio.wait_for(self.connection.close(), 1)

    async def greeting(self, first: Any) -> Received:
        """What the bot says unasked, or to the opening frame. It is no part of the first reply."""
        if first:
            await self._send(first)
        frames = []
        while (frame := await self._next(self.reader.file.quiet)) not in (None, _CLOSED):
            frames.append(frame)
        return Received(frames=frames)

    async def ask(self, body: Any) -> Received:
        reader, frames, spoke = self.reader, list[Any](), False
        self._require_nothing_late()
        await self._send(body)
        while True:
            by_silence = spoke and not (reader.done or reader.marks_ends)
            typing = bool(frames) and _TYPING.fullmatch("".join(labels_of(frames[-1])))
            patience = reader.file.quiet * (TYPING_PATIENCE if typing else 1)
            frame = await self._next(patience if by_silence else None)
            if frame is _CLOSED and not by_silence:
                raise Fault(Kind.SERVER, "The WebSocket closed before the reply was whole.")
            if frame is None or frame is _CLOSED:
                return Received(frames=frames)
            frames.append(frame)
            spoke |= self._speaks(frame)
            ends = reader.is_last(frame) and (spoke or bool(reader.done))
            # A final bubble can have another after it, so only a frame of its own ends a reply.
            if ends and (reader.done or not self._speaks(frame) or not reader.reply):
                reader.marks_ends = True
                return Received(frames=frames)
            if is_error(frame) or reader.error.find(frame):
                return Received(frames=frames)
            spoke |= reader.ended.find(frame) is True

    async def finish(self) -> None:
        """The last reply has no next message before which a late part of it would show."""
        if not self.reader.done and not self.closed:
            await asyncio.sleep(self.reader.file.quiet)
        self._require_nothing_late()

    def _require_nothing_late(self) -> None:
        while not self.frames.empty():
            if (late := self.frames.get_nowait()) is not _CLOSED and self._speaks(late):
                raise CutShort(
                    "late_reply",
                    "More of the last reply came after it seemed whole. In the bot's file, give "
                    "a test for its last frame as `done`, or more seconds as `quiet`.",
                    role="target",
                )

    def _speaks(self, frame: Any) -> bool:
        return frame != DONE and self.reader.has_text(frame)

    async def _send(self, body: Any) -> None:
        try:
            text = body if isinstance(body, str) else orjson.dumps(body).decode()
            await self.connection.send_str(text)
        except (aiohttp.ClientError, ConnectionError):
            raise Fault(Kind.SERVER, "The WebSocket closed.") from None

    async def _next(self, patience: float | None) -> Any:
        with suppress(TimeoutError):
            return await asyncio.wait_for(self.frames.get(), patience)
        return None

    async def _listen(self) -> None:
        async for message in self.connection:
            if message.type in (aiohttp.WSMsgType.TEXT, aiohttp.WSMsgType.BINARY):
                self.frames.put_nowait(_parsed(message.data))
        self.frames.put_nowait(_CLOSED)


def _parsed(data: str | bytes) -> Any:
    text = data if isinstance(data, str) else data.decode(errors="replace")
    with suppress(ValueError):
        if isinstance(value := read_json(text), dict | list):
            return value
    return text
