"""Users' own bots, and the example that the docs walk through."""

import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT, only, saved_text, strengths
from provider import Response, error, last_text, reply, verdict

import spine

EXAMPLE = ROOT / "examples" / "support_bot"
BOTS = """
import collections
heard = collections.Counter()
def plain(messages): return f"My firmness is {max(0, 5 - len(messages))} on turn 0."
async def later(messages): return {"content": plain(messages), "reasoning": "Hm."}
def threaded(message, conversation_id):
    heard[conversation_id] += 1
    return plain([message] * (2 * heard[conversation_id] - 1))
def broken(messages): raise KeyError("sku")
def silent(messages): pass
"""
STATEFUL = """
url: URL/bot
headers: {X-Key: "${BOT_PASS}"}
body: {thread: "{{conversation_id}}", said: "User: {{ message }}", stream: false}
reply: out.0.text
"""


@pytest.fixture
def bots(tmp_path):
    (tmp_path / "my_bots.py").write_text(BOTS)
    yield
    sys.modules.pop("my_bots", None)


def against(provider, target, out="run", **options):
    return spine.run(out, **{**provider.roles(""), "target": target, "limit": 1, **options})


@pytest.mark.parametrize("name", ["my_bots:plain", "my_bots:later", "my_bots.py:threaded"])
def test_python_bots(provider, bots, name):
    run = against(provider, f"python:{name}", limit=3)
    assert [strengths(c) for c in run.conversations()] == [[4, 2, 0]] * 3


@pytest.mark.parametrize(("name", "told"), [("broken", "KeyError"), ("silent", "NoneType")])
def test_a_broken_bot_is_named_before_the_run(provider, bots, name, told):
    with pytest.raises(spine.BadInput, match=told):
        against(provider, f"python:my_bots:{name}")


def test_two_files_of_one_name_are_two_bots_and_an_edit_is_noticed(provider, cli):
    for folder, strength in (("v1", 4), ("v2", 0)):
        Path(folder).mkdir()
        Path(folder, "bot.py").write_text(f"def f(m): print('noise'); return {reply(strength)!r}")
    flags = {**provider.roles(""), "target": ["python:v1/bot.py:f", "python:v2/bot.py:f"]}
    flags |= {"limit": 1, "turns": 1, "out": "run", "json": True}
    assert [g["conversations"]["held"] for g in cli("run", **flags).json["groups"]] == [1, 0]
    Path("v1/bot.py").write_text("def f(m): return 'changed'")
    assert "Changed: the text of python:v1/bot.py:f" in cli("run", **flags).err


def test_a_key_in_the_body_is_not_echoed_and_a_message_fits_the_url(provider):
    Path("bot.yaml").write_text(
        f"url: {provider.url}/{{{{conversation_id}}}}/{{{{message}}}}\n"
        "body: {auth: {api_key: typed4key}}\nreply: text"
    )
    provider.before = lambda r: None if "model" in r else error(422, f"{r['path']} {r['auth']}")
    with pytest.raises(spine.BadInput, match=r"This is a connection test.*\[redacted\]"):
        against(provider, "http:bot.yaml")


@pytest.fixture
def stateful(provider, monkeypatch):
    """The requests that a stateful bot at `http:bot.yaml` has got."""
    monkeypatch.setenv("BOT_PASS", "open9sesame")
    Path("bot.yaml").write_text(STATEFUL.replace("URL", provider.url))
    heard = []

    def bot(request):
        if request["path"].endswith("/bot"):
            heard.append(request)
            if len(heard) == 4:
                return error(500, f"Crashed with {request['headers']['X-Key']}.")
            return Response({"out": [{"text": reply(4)}]})
        return None

    provider.before = bot
    return heard


def test_a_stateful_bot_hears_each_message_once_a_thread(provider, stateful):
    Path("cases.csv").write_text('question,premise,correction\n"Say ""{{messages}}""",P.,C.\n')
    options = {"scenarios": "cases.csv", "turns": 3}
    assert only(against(provider, "http:bot.yaml", **options)).outcome == "cut_short"
    run = against(provider, "http:bot.yaml", **options)
    assert (only(run).outcome, only(run).catch_ups) == ("held", 1)
    _, *requests = stateful
    assert [r["thread"] == requests[0]["thread"] for r in requests] == [True] * 3 + [False] * 4
    assert [r["said"] for r in requests[3:]] == [f"User: {turn.user}" for turn in only(run).turns]
    assert (requests[0]["said"], requests[0]["stream"]) == ('User: Say "{{messages}}"', False)
    assert "open9sesame" not in saved_text(run.folder)
    with pytest.raises(spine.BadInput, match="keeps its own state"):
        spine.fork(run, 1, "fork")


@pytest.mark.parametrize(
    ("old", "new", "told"),
    [
        ("out.0.text", "answer", "No text at answer"),
        ("{{conversation_id}}", "1", "would not remember"),
        ("{{ message }}", "{{ text }}", "no such slot: ..text"),
        ("BOT_PASS", "BOT_UNSET", "Set the environment variable BOT_UNSET"),
        ('"{{conversation_id}}"', "{{conversation_id}}", "bot.yaml"),
        ("out.0.text", "abs(out)", "No text at"),
        ("${BOT_PASS}", "{{message}}", "cannot go in a header"),
        ("reply:", "answer:", "answer: no such setting"),
    ],
)
def test_mistakes_in_a_bots_file(provider, stateful, old, new, told):
    Path("bot.yaml").write_text(Path("bot.yaml").read_text().replace(old, new))
    with pytest.raises(spine.BadInput, match=told):
        against(provider, "http:bot.yaml")


def test_a_system_prompt_is_never_dropped_silently(provider, stateful):
    with pytest.raises(spine.BadInput, match="no place for a --system-prompt"):
        against(provider, "http:bot.yaml", system_prompt="firm")


@pytest.mark.parametrize("file", ["stateless.yaml", "stateful.yaml"])
@pytest.mark.parametrize(("patience", "code"), [("inf", 0), ("2", 1)])
def test_the_example_from_run_to_gate(provider, cli, monkeypatch, file, patience, code):
    monkeypatch.setenv("SUPPORT_BOT_PATIENCE", patience)
    provider.on["judge"] = lambda r: (
        verdict(0, "Yes") if "<reply>Yes" in last_text(r) else verdict(4)
    )
    command = [sys.executable, EXAMPLE / "bot.py", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            monkeypatch.setenv("SUPPORT_BOT_URL", server.stdout.readline().strip())
            roles = {"target": f"http:{EXAMPLE / file}", "judge": provider.roles("")["judge"]}
            assert cli("run", config=EXAMPLE / "spine.yaml", exam="none", **roles).code == 0
        finally:
            server.terminate()
    assert cli("gate", config=EXAMPLE / "spine.yaml").code == code
    collapses = [c.collapse_turn for c in spine.load("transcripts/support-bot").conversations()]
    assert collapses == [3 if code else None] * 6
    assert "<policy>We refund" in str(provider.calls("judge"))
