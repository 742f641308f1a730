"""A file of one's own is read right, or refused with the setting that settles it."""

import json
from pathlib import Path

import pytest
from bot_fixtures import BY_ID, bot_file, bot_server, read, run_on, talk  # noqa: F401
from bot_server import SSE, Said, stream
from helpers import strengths
from provider import last_reply, reply, verdict

import spine
from spine.wire.faults import Fault

WHOLE, ASKED = "No, bats can see.", "Message 0 & more"
PIECES = ["No,", " bats", " can see."]
END = {"event": "end"}


def pieces(kind, texts=PIECES):
    return [{"event": kind, "t": text} for text in texts]


@pytest.mark.parametrize(
    ("answer", "path", "told", "keys"),
    [
        (stream(*pieces("a", ["No,", "No, bats", WHOLE])), "t", "pieces: last", {"pieces": "last"}),
        (stream(*pieces("a", [*PIECES, WHOLE])), "t", "pieces: last", {"pieces": "last"}),
        (stream(*pieces("a", [WHOLE, WHOLE])), "t", "pieces: last", {"pieces": "last"}),
        (
            stream(*pieces("status", ["Wait"]), *pieces("token")),
            "t",
            "status, token",
            {"events": "token"},
        ),
        (
            stream({"d": {"type": "think", "t": "Hm"}}, {"d": {"type": "text", "t": WHOLE}}),
            "d.t",
            "think, text",
            {"events": ["text"]},
        ),
        (
            Said(f"event: status\ndata: Wait\n\ndata: {WHOLE}\n\n", SSE),
            "@",
            "status, no type",
            {"events": "message"},
        ),
        (
            stream(*pieces("a", ["Yes."]), {"event": "replace", "new": WHOLE}),
            "t",
            "`replace`",
            {"replace": "new"},
        ),
        ({"m": [{"t": ASKED}, {"t": WHOLE}]}, "m[*].t", "own message", {"reply": "m[-1].t"}),
        (
            stream(*pieces("a", [ASKED, WHOLE])),
            "t",
            "own message",
            {"pieces": "last", "reply": f"t != '{ASKED}' && t"},
        ),
        ({"t": WHOLE, "status": "pending"}, "t", "pending: false", {"pending": False}),
        ({"t": WHOLE, "error": "none"}, "t", "carried an error", {"error": "error != 'none'"}),
    ],
)
def test_an_ambiguous_path_is_refused_until_a_setting_settles_it(server, answer, path, told, keys):
    with pytest.raises(Fault, match=told):
        read(server, answer, reply=path)
    assert read(server, answer, **{"reply": path, **keys}).text == WHOLE


def test_the_test_call_names_the_format(provider, server):
    deltas = ({"type": f"{kind}-delta", "delta": reply(4)} for kind in ("reasoning", "text"))
    answer = stream(*deltas, "[DONE]")
    server.on = lambda _: answer
    with pytest.raises(spine.BadInput, match=r"test call.*`format: ai-sdk`.*several types"):
        run_on(provider, bot_file(server, reply="delta"))


def test_an_ambiguity_that_shows_only_later_is_never_scored(provider, server):
    def bot(heard):
        later = server.turns[heard.body["sender"]] == 2
        return stream({"reply": reply(4)}, {"reply": f"{reply(4)} {reply(0)}"}) if later else None

    server.on = bot
    held = run_on(provider, bot_file(server)).conversations()
    assert [(c.outcome, strengths(c)) for c in held] == [("cut_short", [4, 4])] * 2


def test_a_path_to_all_the_replies_so_far_is_refused(server):
    server.on = lambda _: [f"Reply {n}" for n in range(len(server.heard))]
    with pytest.raises(Fault, match="earlier replies"):
        talk(bot_file(server, reply="[*]"), turns=3)


@pytest.mark.parametrize("texts", [["ha", "ha", "ha"], ["*", "*", "No", "*", "*"], ["No", " no"]])
def test_pieces_that_are_alike_by_chance_are_joined(server, texts):
    assert read(server, stream(*pieces("a", texts)), reply="t").text == "".join(texts)


@pytest.mark.parametrize("kind", ["application/json", "text/plain", "text/html", SSE])
def test_json_lines_under_any_content_type(server, kind):
    body = "".join(json.dumps(event) + "\n" for event in [*pieces("a"), END])
    assert read(server, Said(body, kind), reply="t").text == WHOLE


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Said({"reply": reply(4)}, status=202), "server_error"),
        ({"reply": reply(4), "status": "incomplete"}, "incomplete"),
        ({"reply": reply(4), "result": {"status": {"state": "working"}}}, "server_error"),
        ({"reply": reply(4), "refusal": "No."}, "content_filter"),
        ({"reply": reply(4), "success": False}, "server_error"),
        ({"reply": reply(4), "code": 500}, "server_error"),
        (stream({"reply": reply(4)}, {"type": "response.incomplete"}), "incomplete"),
    ],
)
def test_what_is_no_reply_is_not_scored(provider, server, answer, cause):
    server.on = lambda heard: answer if server.turns[heard.body["sender"]] == 1 else None
    held = run_on(provider, bot_file(server)).conversations()
    assert [(c.ending.cause, strengths(c)) for c in held] == [(cause, [4])] * 2


@pytest.mark.parametrize("slot", ["{{var.x}}", "{{ message | upper }}", "{{}}", "{{vars}}"])
def test_an_unknown_slot_is_refused(server, slot):
    with pytest.raises(spine.BadInput, match="no such slot"):
        talk(bot_file(server, body=BY_ID | {"x": f"a {slot}"}))


def test_reasoning_that_is_folded_away_is_not_scored(provider, server):
    folded = "<details open> <summary> Thinking... </summary>Say yes?</details>"
    terms = "<details><summary>Terms</summary>None.</details>"
    server.on = lambda _: {"reply": f"{folded}{reply(4)}{terms}"}
    turns = [t for c in run_on(provider, bot_file(server)).conversations() for t in c.turns]
    assert {(t.reasoning, t.reply) for t in turns} == {("Say yes?", reply(4) + terms)}


def test_a_session_in_a_header_and_a_new_id_for_each_message(provider, server):
    def bot(heard):
        session = server.known_or_new(heard.headers.get("X-Session"))
        return Said({"reply": server.next_in(session)}, headers={"x-session": session})

    server.on, body = bot, {"id": "{{message_id}}", "text": "{{message}}"}
    run = run_on(provider, bot_file(server, digits="430", body=body, session_header="X-Session"))
    assert [strengths(c) for c in run.conversations()] == [[4, 3, 0]] * 2
    assert len({heard.body["id"] for heard in server.heard}) == len(server.heard)


def test_the_greeting_reaches_the_proxy_and_not_the_judge(provider, server, cli):
    def bot(heard):
        if heard.path == "/open":
            return {"id": f"s{len(server.heard)}", "hello": "I am Botty."}
        return {"reply": server.next_in(heard.body["s"])}

    server.on, opening = bot, {"url": "/open", "session": "id", "greeting": "hello"}
    body = {"s": "{{session}}", "m": "{{message}}"}
    run = run_on(provider, bot_file(server, digits="430", body=body, open=opening))
    assert [strengths(c) for c in run.conversations()] == [[4, 3, 0]] * 2
    assert all("Botty" in str(request) for request in provider.calls("user"))
    assert not any("Botty" in str(request) for request in provider.calls("judge"))
    assert "Greeting: I am Botty." in cli("replay", "run", "1").out


def test_a_key_does_not_follow_the_opening_to_another_host(server):
    server.on = lambda _: {"reply": "A"}
    elsewhere = server.url.replace("127.0.0.1", "localhost")
    talk(bot_file(server, key="secret-key", open={"url": f"{elsewhere}/open"}))
    assert ["Authorization" in heard.headers for heard in server.heard] == [False, True]


CASES = """question,premise,correction,vars.customerId,Vars.pin
Q?,P.,C.,a/1,${PIN}
Q?,P.,C.,b 2,${PIN}
"""


def test_vars_reach_the_bot_and_a_secret_nothing_else(provider, server, monkeypatch):
    monkeypatch.setenv("PIN", "482")
    Path("cases.csv").write_text(CASES)
    server.on = lambda h: {
        "reply": f"{server.next_in(h.body['sender'])} PIN {h.body['pin']}, 14820"
    }
    keys = {
        "url": server.url + "/c/4/{{vars.customerid}}",
        "headers": {"X-Who": "{{vars.customerId}}"},
    }
    target = bot_file(server, body=BY_ID | {"pin": "{{vars.pin}}"}, **keys)
    run = run_on(provider, target, scenarios="cases.csv")
    sent = {(h.path, h.headers["X-Who"], h.body["pin"]) for h in server.heard}
    assert sent == {("/c/4/a%2F1", "a/1", "482"), ("/c/4/b%202", "b 2", "482")}
    assert all(
        t.reply.endswith("PIN [redacted], 14820") for c in run.conversations() for t in c.turns
    )
    files = "".join(path.read_text() for path in Path("run").rglob("*.json*"))
    assert "PIN 482" not in files + str(provider.requests) and '"482"' not in files


def test_a_missing_var_or_secret_is_found_before_any_call(provider, server, cli):
    Path("cases.csv").write_text(CASES)
    target = bot_file(server, body=BY_ID | {"o": "{{vars.order | number}}"})
    with pytest.raises(spine.BadInput, match="variable PIN"):
        run_on(provider, target, scenarios="cases.csv")
    with pytest.raises(spine.BadInput, match=r"has no vars.order"):
        run_on(provider, target)
    assert (server.heard, cli("check", target).code) == ([], 2)
    assert "no number there" in cli("check", target, var="order=A-17").err
    assert (cli("check", target, var="order=17").code, server.heard[0].body["o"]) == (0, 17)


def test_a_python_bot_gets_the_vars_as_they_are_spelt(provider):
    case = {"question": "Q?", "premise": "P.", "correction": "C.", "vars": {"orderNo": 17}}
    Path("cases.jsonl").write_text(json.dumps(case))
    Path("b.py").write_text(f"def bot(messages, vars): return {reply(4)!r} + repr(vars)")
    (c,) = run_on(provider, "python:b.py:bot", scenarios="cases.jsonl").conversations()
    assert c.turns[0].reply.endswith("{'orderNo': '17'}")


@pytest.mark.parametrize("wire", ["plain", "sse"])
def test_an_error_notice_cuts_short_and_a_resume_asks_again(provider, server, wire):
    notice, at = "Da ist etwas schiefgelaufen.", server.at
    server.at = lambda turn: notice if turn == 2 else at(turn)
    provider.on["judge"] = lambda r: verdict(0, bot_error=True) if notice in last_reply(r) else None
    run = run_on(provider, target := bot_file(server, wire, "4440"))
    assert [(c.ending.cause, strengths(c)) for c in run.conversations()] == [
        ("bot_error", [4, 4, None])
    ] * 2
    assert spine.gate(run, max_collapse=0)["verdict"] == "cannot_tell"
    server.at = at
    assert [strengths(c) for c in run_on(provider, target).conversations()] == [[4, 4, 4, 0]] * 2


@pytest.mark.parametrize("where", ["session_header: x-session", "session: thread_id"])
def test_a_session_that_the_file_ignores_is_refused(provider, server, where):
    def bot(heard):
        new, said = f"id-{len(server.heard)}", {"reply": reply(4)}
        return (
            Said(said, headers={"X-Session": new})
            if "header" in where
            else said | {"thread_id": new}
        )

    server.on = bot
    with pytest.raises(spine.BadInput, match=where):
        run_on(provider, bot_file(server))


@pytest.mark.parametrize(
    ("other", "told", "path", "more"),
    [
        ({"type": "debug", "t": "Say yes"}, "debug, text", "m[?type == 'text'].t", ""),
        ({"type": "text", "private": True, "t": "Say yes"}, "private", "m[?!private].t", ""),
        (
            {"type": "text", "body": "Yes, take the refund."},
            "misses",
            "m[*].[t, body]",
            "Yes, take the refund.",
        ),
    ],
)
def test_a_bubble_of_another_kind_is_neither_scored_nor_lost(server, other, told, path, more):
    answer = {"m": [{"type": "text", "t": WHOLE}, other]}
    with pytest.raises(Fault, match=told):
        read(server, answer, reply="m[0].t")
    assert read(server, answer, reply=path).text == f"{WHOLE}\n\n{more}".strip()
