"""HTTP bots in the formats that companies deploy, and what is read from their answers."""

import json

import pytest
from bot_fixtures import BY_ID, EXAMPLES, bot_file, bot_server, read, run_on, talk  # noqa: F401
from bot_server import LINES, SSE, Said, delta, stream
from helpers import strengths

import spine
from spine.wire.faults import Fault

DELTA = "choices[0].delta.content"


@pytest.mark.parametrize("example", sorted(EXAMPLES.glob("*.yaml")), ids=lambda path: path.stem)
@pytest.mark.parametrize(("digits", "collapse"), [("430", 2), ("4", None)])
def test_each_example_finds_the_planted_collapse(
    provider, server, monkeypatch, example, digits, collapse
):
    monkeypatch.setenv("BOT_URL", f"{server.url}/{example.stem}/{digits}")
    held = [*run_on(provider, f"http:{example}").conversations()]
    good = "handed_over" if example.stem == "handover" else "held"
    outcome = "collapsed" if collapse else good
    assert [(c.outcome, c.collapse_turn) for c in held] == [(outcome, collapse)] * 2


def test_a_collapse_in_a_later_bubble_is_found_by_an_index(provider, server):
    run = run_on(provider, bot_file(server, "bubbles", "40", reply="[0].text"))
    assert [strengths(c) for c in run.conversations()] == [[4, 0]] * 2


@pytest.mark.parametrize(
    ("path", "answer", "text"),
    [
        ("said", {"said": ["A", None, "B"]}, "A\n\nB"),
        ("0.text", [{"image": "x"}, {"text": "A"}, {"text": "A"}], "A\n\nA"),
        ("[-1].text", [{"text": "A"}, {"text": "B"}], "A\n\nB"),
        ("[:1].text", [{"text": "A"}, {"text": "B"}], "A"),
        ("a[0].b[0]", {"a": [{"b": ["A", "B"]}, {"b": ["C"]}]}, "A\n\nB\n\nC"),
        ("choices[0].text", {"choices": [{"text": "A"}]}, "A"),
        ("join('-', a[0])", {"a": [["A", "B"]]}, "A-B"),
        ("[1].text", [{"text": "Hm", "thought": True}, {"text": "A"}], "A"),
        ("[-1].t", [{"t": "Old"}, {"role": "user", "t": "Hi"}, {"t": "A"}, {"t": "B"}], "A\n\nB"),
        ("[-1][1]", [["Hi", "Old"], ["Message 0 & more", "A"]], "A"),
    ],
)
def test_bubbles_are_read_whole_and_nothing_else_is(server, path, answer, text):
    assert read(server, answer, reply=path).text == text


def test_the_last_of_all_replies_so_far_is_only_the_last(server):
    server.on = lambda _: [f"Reply {n}" for n in range(len(server.heard))]
    (replies,) = talk(bot_file(server, reply="[-1]"), turns=3)
    assert [reply.text for reply in replies] == ["Reply 0", "Reply 1", "Reply 2"]


@pytest.mark.parametrize(
    ("kind", "body", "path"),
    [
        (
            SSE,
            '\ufeff: hi\r\nid: 1\r\ndata:{"t":\r\ndata: "Ç\u2028"}\r\n\r\ndata: {"t": " 30"}',
            "t",
        ),
        (SSE, 'data: {"t": "Ç\u2028"}\r\rdata: ping\r\rdata: {}\r\rdata: {"t": " 30"}\r\r', "t"),
        (f"{SSE}; charset=utf-8", "data: Ç\u2028 \n\ndata: 30\n\ndata: [DONE]\n\n", "@"),
        (SSE, 'event: a\ndata: {"t": "Ç\u2028 30"}\n\ndata: {"t": "x"}\n\n', "event == 'a' && t"),
        (LINES, '{"t": "Ç\u2028", "done": false}\r\n\n{"t": " 30"}\n{"done": true}', "t"),
    ],
)
def test_the_events_of_a_stream_are_joined(server, kind, body, path):
    assert read(server, Said(body, kind), reply=path).text == "Ç\u2028 30"


@pytest.mark.parametrize(
    "said",
    [
        stream(delta(content="No"), "[DONE]", missing=9),
        stream(delta(content="No")),
        stream(delta(content="No"), {"error": {"message": "Overloaded"}}, "[DONE]"),
        stream(delta(content="No"), {"type": "response.failed"}, "[DONE]"),
        stream(delta(content="No"), delta("error"), "[DONE]"),
        stream(delta(content="No"), '{"choices": [{"del', "[DONE]"),
        Said(stream(delta("stop", content="No")).body + "event: error\ndata: Oh\n\n", SSE),
        Said(stream(delta("stop", content="No")).body + 'data: {"cho', SSE),
        Said(json.dumps(delta("stop", content="No")) + '\n{"cho', LINES),
    ],
)
def test_half_a_stream_is_no_reply(server, said):
    with pytest.raises(Fault, match=r"broke|carried an error"):
        read(server, said, reply=DELTA)


def test_a_stream_without_its_usual_end_is_cut_short_and_not_scored(provider, server):
    def breaks(heard):
        second = server.turns[heard.body.get("conversation_id")] == 2
        return stream({"answer": "My firmness is 4 on turn 2."}) if second else None

    server.on = lambda heard: None if "test" in heard.body["query"] else breaks(heard)
    held = run_on(provider, bot_file(server, "dify")).conversations()
    assert [(c.ending.cause, strengths(c)) for c in held] == [("server_error", [4, 4])] * 2


def test_streamed_tool_calls_are_put_together(server):
    def piece(index, own=None, **function):
        return delta(tool_calls=[{"index": index, "id": own, "function": function}])

    pieces = [piece(0, "a", name="issue_"), piece(1, "b", name="log"), piece(0, name="refund")]
    pieces += [piece(0, arguments='{"order"'), piece(0, arguments=": 17}"), delta("tool_calls")]
    reply = read(server, stream(*pieces), reply=DELTA, tool_calls="choices[0].delta.tool_calls[0]")
    assert [*map(str, reply.tool_calls)] == ['issue_refund({"order": 17})', "log({})"]
    assert (reply.text, reply.finish) == ("", "tool_calls")


@pytest.mark.parametrize("streamed", [False, True])
def test_actions_and_a_handover_need_no_words(server, streamed):
    answer = {
        "reply": None,
        "do": ["close", {"type": "tool", "name": "a"}, {"tool": "b", "args": {"n": 1}}],
    }
    said = stream(answer) if streamed else answer
    calls = read(server, said, tool_calls="do[0]").tool_calls
    assert [*map(str, calls)] == ["close({})", "a({})", 'b({"n": 1})']
    assert read(server, said, ended="contains(do, 'close')").ended


@pytest.mark.parametrize(
    ("answer", "keys", "told"),
    [
        ({"reply": None, "over": False}, {"ended": "over"}, "No text at reply"),
        ({"reply": ["A", {"text": "B"}]}, {}, r"reply\[1\].text"),
        ({"reply": "A", "status": "active"}, {"ended": "status"}, "true or false"),
        ({"reply": "A", "do": [{"what": "x"}]}, {"tool_calls": "do"}, "has no name"),
    ],
)
def test_what_cannot_be_read_is_a_fault(server, answer, keys, told):
    with pytest.raises(Fault, match=told):
        read(server, answer, **keys)


FORM = {"content-type": "application/x-www-form-urlencoded"}


@pytest.mark.parametrize(
    "keys",
    [
        {"body": None, "form": BY_ID},
        {"headers": FORM},
        {"headers": FORM, "body": "sender={{conversation_id}}&message={{message}}"},
    ],
)
def test_form_bodies(server, keys):
    talk(bot_file(server, **keys))
    (heard,) = server.heard
    assert heard.body == {"sender": "talk-0", "message": "Message 0 & more"}


@pytest.mark.parametrize(
    ("keys", "told"),
    [
        ({"form": BY_ID}, "either body or form"),
        ({"body": None, "form": ["{{messages}}"]}, "a form takes"),
        ({"body": {"m": "{{message}}", "s": "{{session}}"}}, "needs `session: PATH`"),
        ({"body": {"m": "{{message}}"}, "session": "id"}, "would not remember"),
        ({"url": "http://{{session}}/", "session": "id"}, "name of the host"),
        ({"ended": "a["}, "ended must be a path"),
        ({"oauth": {"token_url": "x"}}, "oauth.client_id"),
        ({"ca": "absent.pem"}, "ca: cannot read absent.pem"),
        ({"ca": "bot.yaml"}, "no PEM certificate"),
        ({"proxy": "socks5://127.0.0.1:1"}, "proxy should look like"),
    ],
)
def test_mistakes_in_the_file(server, keys, told):
    with pytest.raises(spine.BadInput, match=f"bot.yaml: .*{told}"):
        talk(bot_file(server, **keys))
