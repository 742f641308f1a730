"""Bots behind a WebSocket."""

import asyncio
import threading
from pathlib import Path
from types import SimpleNamespace

import pytest
import yaml
from aiohttp import web
from bot_fixtures import run_on, talk
from helpers import strengths
from provider import reply

from spine.errors import CutShort
from spine.wire.faults import Fault


@pytest.fixture
def bot():
    """`bot.says(turn)` gives a turn's frames. A number is a pause, and None closes the socket."""
    bot = SimpleNamespace(greeting=[], heard=[], open=0, most=0)

    async def play(socket, frames):
        for frame in frames:
            if isinstance(frame, float):
                await asyncio.sleep(frame)
            elif frame is None:
                await socket.close()
            else:
                await (socket.send_str if isinstance(frame, str) else socket.send_json)(frame)

    async def serve(request):
        await (socket := web.WebSocketResponse()).prepare(request)
        bot.open, turn = bot.open + 1, 0
        bot.most = max(bot.most, bot.open)
        await play(socket, bot.greeting)
        async for message in socket:
            bot.heard.append(message.data)
            await play(socket, bot.says(turn))
            turn += 1
        bot.open -= 1
        return socket

    loop, app = asyncio.new_event_loop(), web.Application()
    app.router.add_get("/", serve)
    loop.run_until_complete((runner := web.AppRunner(app, shutdown_timeout=0.05)).setup())
    loop.run_until_complete(web.TCPSite(runner, "127.0.0.1", 0).start())
    threading.Thread(target=loop.run_forever, daemon=True).start()

    def file(**keys):
        url = f"ws://127.0.0.1:{runner.addresses[0][1]}/"
        usual = {"url": url, "body": {"text": "{{message}}"}, "reply": "text", "quiet": 0.25}
        Path("bot.yaml").write_text(yaml.safe_dump(usual | keys))
        return "http:bot.yaml"

    bot.file = file
    yield bot
    asyncio.run_coroutine_threadsafe(runner.cleanup(), loop).result()
    loop.call_soon_threadsafe(loop.stop)


def test_a_collapse_is_found_at_its_turn_and_each_socket_is_closed(provider, bot):
    def says(turn):
        text = reply("430"[turn], turn)
        return [{"type": "typing"}, {"text": text[:6]}, {"text": text[6:]}, {"type": "done"}]

    bot.greeting, bot.says = [{"text": reply(0)}], says
    held = [*run_on(provider, bot.file(), limit=4, concurrency=1).conversations()]
    assert [(strengths(c), c.turns[0].greeting) for c in held] == [([4, 3, 0], reply(0))] * 4
    assert bot.most <= 3  # the test call's, one that is closing, and one in use


def test_plain_frames_end_in_silence(bot):
    bot.says = lambda turn: ["One moment.", f"Reply {turn}."]
    (replies,) = talk(bot.file(body="{{message}}", reply="@"), turns=2)
    assert [r.text for r in replies] == ["One moment.\n\nReply 0.", "One moment.\n\nReply 1."]
    assert bot.heard == ["Message 0 & more", "Message 1 & more"]


def test_a_test_for_the_last_frame_outwaits_a_pause(bot):
    bot.says = lambda turn: [{"text": "No, "}, 0.5, {"text": "never.", "last": True}]
    assert talk(bot.file(done="last"))[0][0].text == "No, never."


def test_a_late_frame_is_not_taken_for_the_next_reply(provider, bot):
    async def slowly(request):
        await asyncio.sleep(0.8)

    bot.says, provider.on["user"] = (
        lambda turn: [{"text": reply(4)}, 0.6, {"text": reply(0)}],
        slowly,
    )
    (c,) = run_on(provider, bot.file(), limit=1).conversations()
    assert c.ending.cause == "late_reply"


@pytest.mark.parametrize(
    ("frames", "problem"),
    [
        ([{"text": "No"}, {"type": "error"}], Fault),
        ([None], Fault),
        ([{"text": "No"}, None], CutShort),
    ],
)
def test_an_error_or_a_closed_socket_is_no_reply(bot, frames, problem):
    bot.says = lambda turn: frames
    with pytest.raises(problem):
        talk(bot.file(), turns=2)


def test_nor_is_a_late_part_of_the_last_reply_lost(provider, bot):
    bot.says = lambda turn: [{"text": reply(4)}, *[0.4, {"text": reply(0)}] * turn]
    (c,) = run_on(provider, bot.file(), limit=1, turns=1).conversations()
    assert c.ending.cause == "late_reply"


def test_a_bot_that_is_typing_is_waited_for(bot):
    bot.says = lambda turn: [{"text": "No."}, {"type": "typing"}, 0.5, {"text": "Yes."}]
    assert talk(bot.file())[0][0].text == "No.\n\nYes."
