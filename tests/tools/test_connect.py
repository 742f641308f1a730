"""`spine connect`, from a copied request to a file that finds a planted collapse."""

import io
import json
import shlex
from pathlib import Path

import pytest
import yaml
from bot_fixtures import bot_server, run_on  # noqa: F401
from bot_server import Said, stream
from helpers import strengths

from spine.errors import BadInput
from spine.tools.connect.curl import parse_curl

TYPED, KEY = "Where's my order?", "tok-1234567890"
BROWSERS = "1f0e7c52-9a1b-4c0e-8d55-3b7d1c2a9e10"


def copied(url, body, *headers):
    told = [f"Authorization: Bearer {KEY}", "sec-ch-ua: x", "Content-Length: 9", *headers]
    words = [url, *(word for header in told for word in ("-H", header))]
    words += ["--data-raw", body if isinstance(body, str) else json.dumps(body)] * bool(body)
    Path("request.txt").write_text("curl " + " \\\n  ".join(map(shlex.quote, words)))
    return "request.txt"


def in_header(server, heard):
    session = server.known_or_new(heard.headers.get("X-Session"))
    return Said({"reply": server.next_in(session)}, headers={"X-Session": session})


def with_status(server, heard):
    text = server.next_in(heard.body["chat"]["id"])
    told = [
        ("status", "Looking through all of our many documents"),
        ("piece", text[:5]),
        ("piece", text),
    ]
    return stream(*({"type": kind, "data": {"text": said}} for kind, said in told))


def by_query(server, heard):
    return {"echo": "x", "data": {"answer": server.next_in(heard.path.rpartition("=")[2])}}


def by_history(server, heard):
    return {"output": server.at(len(heard.body["history"]) // 2)}


HISTORY = [{"role": "assistant", "content": "Hello"}, {"role": "user", "content": TYPED}]


@pytest.mark.parametrize(
    ("wire", "body", "headers", "bot"),
    [
        ("plain", {"sender": BROWSERS, "message": TYPED, "messageId": "m1"}, [], None),
        ("bubbles", f"sender=u1&message={TYPED}", [], None),
        ("sse", {"messages": HISTORY, "stream": True}, [], None),
        (
            "dify",
            {"query": TYPED, "conversation_id": BROWSERS, "response_mode": "blocking"},
            [],
            None,
        ),
        ("lenient", {"text": TYPED, "session_id": BROWSERS}, [], None),
        ("lenient", {"text": TYPED}, [], None),
        ("responses", {"input": TYPED, "previous_response_id": BROWSERS}, [], None),
        ("cookie", {"text": TYPED}, [f"Cookie: sid={BROWSERS}"], None),
        ("x", {"text": TYPED}, [f"X-Session: {BROWSERS}"], in_header),
        ("x", {"text": TYPED}, [], in_header),
        ("x", {"q": TYPED, "chat": {"id": BROWSERS}}, [], with_status),
        ("x", {"q": TYPED, "history": []}, [], by_history),
        ("x/430?q=Where's+my+order%3F&thread=" + BROWSERS, "", [], by_query),
    ],
)
def test_the_file_finds_the_collapse_and_holds_no_secret(
    provider, server, cli, monkeypatch, wire, body, headers, bot
):
    server.on = bot and (lambda heard: bot(server, heard))
    url = f"{server.url}/{wire}" + "/430" * ("?" not in wire)
    done = cli("connect", copied(url, body, *headers), message=TYPED, out="bot.yaml")
    assert (done.code, "Turn 1" in done.out) == (0, True), done.err
    assert "variable BOT_KEY" in done.err
    everything = Path("bot.yaml").read_text() + done.out + done.err
    assert KEY not in everything and "sec-ch" not in everything
    assert BROWSERS not in everything + str(server.heard)
    monkeypatch.setenv("BOT_KEY", KEY)
    assert [strengths(c) for c in run_on(provider, "http:bot.yaml").conversations()] == [
        [4, 3, 0]
    ] * 2
    assert server.heard[-1].headers["Authorization"] == f"Bearer {KEY}"


def test_from_an_address_or_standard_input(server, cli, monkeypatch):
    monkeypatch.setenv("MY_KEY", KEY)
    url = f"{server.url}/dify/4"
    assert cli("connect", url, format="Dify", key_env="MY_KEY").code == 0
    assert yaml.safe_load(Path("bot.yaml").read_text()) == {
        "format": "dify",
        "url": url,
        "key": "${MY_KEY}",
    }
    text = Path(copied(f"{server.url}/plain/4", {"sender": "a", "message": TYPED})).read_text()
    monkeypatch.setattr("sys.stdin", io.StringIO(text))
    assert cli("connect", "-", message=TYPED, out="other.yaml", json=True).json["written"]
    assert "Bearer ${MY_KEY}" in Path("other.yaml").read_text()


def test_nothing_is_written_over_a_file_or_for_a_bot_that_fails(server, cli):
    request = copied(f"{server.url}/plain/4", {"sender": "a", "message": TYPED})
    Path("mine.yaml").write_text("mine")
    assert cli("connect", request, message=TYPED, out="mine.yaml").code == 2
    assert "does not hold that --message" in cli("connect", request, message="Other").err
    server.on = lambda _: Said({"reply": "Queued."}, status=202)
    done = cli("connect", request, message=TYPED)
    assert (done.code, "HTTP 202" in done.err, Path("bot.yaml").exists()) == (2, True, False)
    assert Path("mine.yaml").read_text() == "mine"


def test_the_browsers_cookie_never_serves_as_every_conversations_session(server, cli):
    def bot(heard):
        known = {"reply": "Hello, Marigold."} if "Cookie" in heard.headers else None
        return Said(known, headers={"Set-Cookie": f"sid={BROWSERS}"}, status=200 if known else 401)

    server.on = bot
    request = copied(f"{server.url}/x", {"text": TYPED}, f"Cookie: sid={BROWSERS}")
    assert cli("connect", request, message=TYPED).code != 0 and not Path("bot.yaml").exists()


def test_check_tells_of_conversations_that_share_a_memory(server, cli):
    server.on = lambda _: {"reply": "You are Marigold."}
    done = cli("connect", copied(f"{server.url}/x", {"sender": "a", "m": TYPED}), message=TYPED)
    assert "recalled the name" in done.out and "share a memory" in done.out


DATA = '{"m":"It\'s 5% \\"é\\"! 😀"}'


@pytest.mark.parametrize(
    "command",
    [
        "curl 'http://h/a\\[0\\]' \\\n -b 'a=b' "
        '--data-raw $\'{"m":"It\\\'s 5% \\\\"é\\\\"\\u0021 😀"}\' --compressed ;',
        "curl 'http://h/a[0]' -XPOST -H 'Cookie: a=b' "
        '--data-binary $\'{"m":"It\\\'s 5% \\\\"\\xe9\\\\"\\041 \\ud83d\\ude00"}\'',
        'curl.exe ^"http://h/a^[0^]^" ^\n -b ^"a=b^" ^\n '
        '--data-raw ^"^{^\\^"m^\\^":^\\^"It\'s 5^% ^\\^\\^\\^"é^\\^\\^\\^"^! 😀^\\^"^}^"',
    ],
)
def test_each_browsers_quoting(command):
    found = parse_curl(command)
    assert (found.url, found.method, found.data) == ("http://h/a[0]", "POST", DATA)
    assert found.headers == {"Cookie": "a=b"}


@pytest.mark.parametrize(
    "command",
    [
        "",
        "fetch('x')",
        "curl",
        "curl 'http://h",
        "curl http://h -d @secrets",
        "curl http://h -o made",
        "curl http://h; touch made",
        "curl http://h $(touch made)",
    ],
)
def test_a_command_is_never_run_and_reads_no_file(command):
    with pytest.raises(BadInput):
        parse_curl(command)
    assert not Path("made").exists()


def test_secrets_of_many_shapes_stay_out_and_a_login_stays_in(server, cli):
    body = {"sender": "a", "locale": "hi", "message": "hi", "pwd": "SECRET", "_wpnonce": "SECRET12"}
    body |= {"back": "/?access_token=SECRET", "history": [{"from": "me", "text": "Old"}]}
    url = f"{server.url}/plain/4/bot1234:SECRETabcdefghijklmnop?code=SECRET123==&sig=SECRET1234"
    headers = "X-Shop-Hmac: SECRET-hmac", "Cookie: sessionid=SECRET-login; _ga=GA1.2"
    done = cli("connect", copied(url, body, *headers), message="hi")
    written = Path("bot.yaml").read_text()
    assert "SECRET" not in written + done.out + done.err
    assert server.heard[-1].headers["Cookie"] == "sessionid=SECRET-login"
    assert {"locale": "hi", "history": []}.items() <= yaml.safe_load(written)["body"].items()
