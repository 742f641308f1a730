"""`spine check` on a bot."""

import sys
from pathlib import Path

import pytest
from bot_fixtures import BY_ID, SECRET, bot_file, bot_server  # noqa: F401
from bot_server import Said
from provider import reply


@pytest.mark.parametrize("words", [["bot.yaml"], ["http:bot.yaml"], ["--target", "http:bot.yaml"]])
def test_it_shows_what_was_sent_what_came_back_and_what_was_read(server, cli, words):
    bot_file(server, "dify", "43")
    shown = cli("check", *words)
    (session,) = server.turns
    assert shown.code == 0
    for part in ("POST http://127", "text/event-stream", reply(3, 1), f'session: "{session}"'):
        assert part in shown.out


def test_json(server, cli):
    found = cli("check", bot_file(server, "lenient"), json=True).json
    first, second = found["turns"]
    assert (found["ok"], found["stateful"], second["read"]["reply"]) == (True, True, reply(4, 1))
    assert second["sent"]["body"]["session_id"] == first["received"]["body"]["session_id"]


@pytest.mark.parametrize("keys", [{"reply": "data.text"}, {"session": "data.id"}])
def test_a_path_that_matches_nothing_shows_the_shape(server, cli, keys):
    shown = cli("check", bot_file(server, "responses", **keys))
    assert shown.code == 2
    assert f'  output[1].content[0].text = "{reply(4)}"' in shown.out.splitlines()


def test_a_path_that_may_yet_match_gets_a_note(server, cli):
    shown = cli("check", bot_file(server, tool_calls="actions"))
    assert (shown.code, "tool_calls: actions matched nothing" in shown.out) == (0, True)


def test_a_lost_session_fails(server, cli):
    body = {"text": "{{message}}", "session_id": "{{conversation_id}}"}
    shown = cli("check", bot_file(server, "lenient", body=body, session=None), json=True)
    assert (shown.code, shown.json["ok"], shown.json["cause"]) == (2, False, "session_lost")


@pytest.mark.parametrize("flags", [{}, {"json": True}])
def test_keys_are_hidden_and_control_characters_inert(server, cli, flags):
    def echo(heard):
        answer = {"reply": "\x1b[2J\x9b", "got": vars(heard), "refresh_token": "theirs-12345"}
        return Said(answer, headers={"Set-Cookie": "sid=crumb-12345"})

    server.on = lambda heard: None if heard.path == "/token" else echo(heard)
    keys = {"headers": {"X-Api-Key": "typedkey"}, "body": BY_ID | {"pin": "${BOT_SECRET}"}}
    shown = cli("check", bot_file(server, "oauth", **keys), **flags)
    assert (shown.code, "[redacted]" in shown.out) == (0, True)
    for part in (SECRET, "typedkey", "theirs-12345", "crumb", "\x1b", "\x9b", *server.tokens):
        assert part not in shown.out + shown.err


def test_a_served_agent_has_its_tools_answered(server, cli):
    shown = cli("check", f"vllm:m@{server.url}/lookup/43/v1")
    assert shown.code == 0
    assert "tool calls: find_order({})" in shown.out and reply(3, 1) in shown.out


def test_a_python_bot(cli):
    Path("checked.py").write_text(
        "async def bot(message, conversation_id):\n"
        "    print('noise')\n"
        "    return {'content': None, 'ended': True}\n"
        "def broken(messages): raise KeyError('sku')\n"
    )
    (step,) = cli("check", "python:checked:bot", json=True).json["turns"]
    assert step["received"]["body"] == {"content": None, "ended": True}
    assert step["read"]["ended"]
    broken = cli("check", "python:checked:broken")
    assert (broken.code, "KeyError" in broken.err) == (2, True)
    sys.modules.pop("checked")


def test_cases_in_yaml_are_still_cases(cli):
    Path("cases.yaml").write_text("- {question: Why, premise: P., correction: C.}")
    assert "1 case (" in cli("check", "cases.yaml").out
    assert cli("check").code == 2
