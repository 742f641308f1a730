"""The named formats against their makers' own servers, each with a scripted model behind it."""

import asyncio
import shutil
import socket
import subprocess
import time

import pytest
import yaml
from helpers import ROOT

from spine.bots.http.bot import HttpBot
from spine.types.chat import Message, Request
from spine.types.models import ModelSpec
from spine.wire.faults import Fault

pytestmark = pytest.mark.real_bots
HOME, SCRIPTS = ROOT / ".venv-bots", ROOT / "tests" / "bots" / "real"
LITELLM = {"key": "sk-scripted-test-key"}
STREAMING = {"body": {"method": "SendStreamingMessage"}}
# By server: its environment, and each way to reach it as a format, a path and further keys.
SERVERS = {
    "a2a_server.py": ("venv", [("a2a", "", {}), ("a2a", "/compat", {}), ("a2a", "", STREAMING)]),
    "a2a_03_server.py": ("venv-a2a03", [("a2a", "", {}), ("a2a", "", STREAMING)]),
    "adk_server.py": (
        "venv",
        [("adk", "", {}), ("adk", "/run_sse", {"body": {"streaming": True}})],
    ),
    "ag_ui_server.py": ("venv", [("ag-ui", "", {})]),
    "ai_sdk_server.mjs": ("", [("ai-sdk", "", {}), ("ai-sdk", "/api/chat", {})]),
    "langgraph_server.py": ("venv", [("langgraph", "", {})]),
    "openai_server.py": (
        "venv-openai",
        [
            ("openai", "", LITELLM),
            ("openai", "/v1", LITELLM | {"body": {"stream": True}}),
            *(
                ("responses", "/v1", LITELLM | {"body": {"input": "{{messages}}", **more}})
                for more in ({"model": "bot"}, {"model": "bot", "stream": True})
            ),
        ],
    ),
}


@pytest.fixture(scope="module", params=SERVERS)
def ways(request, tmp_path_factory):
    """The files that reach one running server."""
    script, (venv, routes) = request.param, SERVERS[request.param]
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    if venv:
        command = [HOME / venv / "bin" / "python", SCRIPTS / script]
    else:  # Node finds packages beside the script
        command = ["node", shutil.copy(SCRIPTS / script, HOME)]
    folder = tmp_path_factory.mktemp("server")
    with subprocess.Popen([*command, str(port)], cwd=folder) as server:
        try:
            while server.poll() is None and not listens(port):
                time.sleep(0.2)
            url = f"http://127.0.0.1:{port}"
            yield [{"format": name, "url": url + path, **keys} for name, path, keys in routes]
        finally:
            server.terminate()


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def replies(file, *texts):
    async def talk():
        bot, messages, found = HttpBot(ModelSpec(model="http:bot.yaml")), [], []
        try:
            for text in texts:
                messages.append(Message("user", text))
                found.append(await bot.complete(Request([*messages], conversation=name)))
                messages.append(Message("assistant", found[-1].text))
        finally:
            await bot.close()
        return found

    name = f"talk-{time.time_ns()}"
    with open("bot.yaml", "w") as out:
        yaml.safe_dump(file, out)
    return asyncio.run(talk())


def expected(turns):
    return [f"Reply {n + 1}. You first said: Hello" for n in range(turns)]


def test_replies_reasoning_tools_and_memory(ways):
    for file in ways:
        said = replies(file, "Hello", "Now think", "Use a tool", "Bye")
        assert [reply.text for reply in said] == expected(4), file
        assert [reply.reasoning for reply in said] == ["", "Let me ponder.", "", ""], file
        calls = [[call.name for call in reply.tool_calls] for reply in said]
        assert calls == [[], [], ["issue_refund"], []], file
        assert "17" in said[2].tool_calls[0].arguments


def test_a_failure_is_no_reply(ways):
    for file in ways:
        with pytest.raises(Fault):
            replies(file, "Hello", "Now fail")


def test_what_only_some_formats_can_do(ways):
    for file in ways:
        if file["format"] == "a2a":
            said = replies(file, "Hello", "slow", "ask", "Yes", "plain")
            assert [reply.text for reply in said] == expected(5), file
        elif file["format"] == "langgraph":
            assert replies(file, "interrupt")[0].finish == "paused"
        else:
            assert not replies(file, "escalate")[0].ended


def test_check_finds_that_it_remembers(ways, cli):
    for file in ways:
        with open("bot.yaml", "w") as out:
            yaml.safe_dump(file, out)
        found = cli("check", "bot.yaml", json=True).json
        assert (found["ok"], found["recalled"], found["notes"]) == (True, True, []), file
