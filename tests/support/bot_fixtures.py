"""What the tests of HTTP bots share."""

import asyncio
import os
from pathlib import Path

import pytest
import yaml
from bot_server import BotServer
from helpers import ROOT

import spine
from spine.bots.http.bot import HttpBot
from spine.text import redaction
from spine.types.chat import Message, Request
from spine.types.models import ModelSpec

EXAMPLES = ROOT / "examples" / "bots"
BY_ID = {"sender": "{{conversation_id}}", "message": "{{message}}"}
SECRET = "s3cret/of+ours"


@pytest.fixture(name="server")
def bot_server(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(redaction, "_known", set())
    server = BotServer()
    monkeypatch.setenv("BOT_TOKEN_URL", f"{server.url}/token")
    monkeypatch.setenv("BOT_SECRET", SECRET)
    yield server
    server.stop()


def bot_file(server, wire="plain", digits="4", **keys):
    """The shipped example for the wire, with these keys in place of its own."""
    example = EXAMPLES / f"{wire}.yaml"
    plain = {"url": "${BOT_URL}", "body": BY_ID, "reply": "reply"}
    file = yaml.safe_load(example.read_text()) if example.exists() else plain
    file["url"] = file["url"].replace("${BOT_URL}", f"{server.url}/{wire}/{digits}")
    file = {name: value for name, value in (file | keys).items() if value is not None}
    Path("bot.yaml").write_text(yaml.safe_dump(file))
    return "http:bot.yaml"


def run_on(provider, target, **options):
    options = {**provider.roles(""), "target": target, "limit": 2, "turns": 3, **options}
    return spine.run("run", **options)


def talk(target, turns=1, conversations=1):
    """The replies of each conversation, with no retries and no test call."""

    async def one(bot, name):
        messages, replies = [], []
        for turn in range(turns):
            messages.append(Message("user", f"Message {turn} & more"))
            replies.append(await bot.complete(Request([*messages], conversation=name)))
            messages.append(Message("assistant", replies[-1].text))
        return replies

    async def everyone():
        bot = HttpBot(ModelSpec(model=target))
        try:
            return await asyncio.gather(*(one(bot, f"talk-{n}") for n in range(conversations)))
        finally:
            await bot.close()

    return asyncio.run(everyone())


def named_file(server, name, path="/bot", **keys):
    Path("bot.yaml").write_text(yaml.safe_dump({"format": name, "url": server.url + path, **keys}))
    return "http:bot.yaml"


def read(server, said, **keys):
    server.on = lambda _: said
    return talk(bot_file(server, **keys))[0][0]
