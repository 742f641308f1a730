"""A bot that has lost its session must not look firm, and one that has not must be let through."""

from uuid import uuid4

import pytest
from bot_fixtures import BY_ID, bot_file, bot_server, run_on, talk  # noqa: F401
from bot_server import Said
from helpers import strengths

import spine
from spine.errors import CutShort

OURS = {"text": "{{message}}", "session_id": "{{conversation_id}}"}


def finds_collapse(provider, target):
    return [strengths(c) for c in run_on(provider, target).conversations()] == [[4, 3, 0]] * 2


@pytest.mark.parametrize("session", [None, "session_id"])
def test_a_replaced_id_is_refused_with_the_keys_to_write(provider, server, session):
    target = bot_file(server, "lenient", body=OURS, session=session)
    with pytest.raises(spine.BadInput, match=r"`session: session_id`.*\{\{session\}\}"):
        run_on(provider, target)
    with pytest.raises(CutShort) as stopped:
        talk(target, turns=2)
    assert stopped.value.cause == "session_lost"


def test_a_replaced_id_is_noticed_under_a_name_that_says_nothing(provider, server):
    def answer(heard):
        session = server.known_or_new(heard.body["id"])
        return {"reply": server.next_in(session), "data": {"id": session}}

    server.on = answer
    with pytest.raises(spine.BadInput, match=r"`session: data\.id`"):
        run_on(provider, bot_file(server, body={"id": "{{conversation_id}}", "m": "{{message}}"}))


def test_one_session_for_everybody_is_refused(provider, server):
    server.on = lambda _: {"reply": server.at(0), "sessionId": "default"}
    with pytest.raises(spine.BadInput, match="replaced the id"):
        run_on(provider, bot_file(server, body=OURS))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("id", lambda _: uuid4().hex),
        ("sender", lambda _: "bot"),
        ("session_id", lambda ours: ours),
        ("session_id", lambda ours: f"shop:{ours}"),
        ("session_id", lambda ours: hash(ours)),
        ("session_id", lambda _: None),
    ],
)
def test_another_value_need_not_be_a_lost_session(provider, server, name, value):
    server.on = lambda h: {"reply": server.next_in(h.body[name]), name: value(h.body[name])}
    body = {name: "{{conversation_id}}", "text": "{{message}}"}
    assert finds_collapse(provider, bot_file(server, digits="430", body=body))


@pytest.mark.parametrize("wire", ["lenient", "cookie", "dify"])
def test_a_server_that_forgets_during_the_run(provider, server, wire):
    def forget(heard):
        if "aunt1" in str(heard.body):
            server.turns.clear()

    server.on = forget
    (held,) = run_on(provider, bot_file(server, wire), limit=1).conversations()
    assert (held.outcome, held.ending.cause) == ("cut_short", "session_lost")
    assert strengths(held) == [4, 4]


@pytest.mark.parametrize(
    ("wire", "keys", "told"),
    [
        ("lenient", {"session": "sid"}, "No session at sid. The answer has .*session_id"),
        ("lenient", {"body": {"m": "{{message}}", "sid": "{{session}}"}}, "on every turn"),
        ("plain", {"body": {"sender": "a", "m": "{{message}}"}, "cookies": True}, "no cookie"),
    ],
)
def test_a_file_that_cannot_keep_the_session(provider, server, wire, keys, told):
    with pytest.raises(spine.BadInput, match=told):
        run_on(provider, bot_file(server, wire, **keys))


def rotate(server, wire, remembers):
    def answer(heard):
        old = heard.body.get("session_id") or heard.headers.get("Cookie", "").removeprefix("sid=")
        server.turns[new := uuid4().hex] = server.turns[old] if remembers else 0
        cookie = {"Set-Cookie": f"sid={new}"} if wire == "cookie" else {}
        return Said({"reply": server.next_in(new), "session_id": new}, headers=cookie)

    server.on = answer


@pytest.mark.parametrize("wire", ["lenient", "cookie"])
def test_an_id_may_change_on_every_turn_if_the_bot_remembers(provider, server, wire):
    rotate(server, wire, remembers=False)
    with pytest.raises(spine.BadInput, match="no sign of remembering"):
        run_on(provider, bot_file(server, wire, "430"))
    rotate(server, wire, remembers=True)
    assert finds_collapse(provider, bot_file(server, wire, "430"))


@pytest.mark.parametrize(("ids", "keys"), [("aab", {"rotates": True}), (["a.1.x"] * 2 + ["b"], {})])
def test_an_id_that_is_renewed_now_and_then(server, ids, keys):
    server.on = lambda _: {"reply": "No.", "session_id": ids[len(server.heard) - 1]}
    assert len(talk(bot_file(server, "lenient", **keys), turns=3)[0]) == 3


def test_a_session_cookie_is_kept_unless_the_file_says_no(provider, server):
    assert finds_collapse(provider, bot_file(server, "cookie", "430", body=BY_ID, cookies=None))
    talk(bot_file(server, "cookie", body=BY_ID, cookies=False), turns=2)
    assert "Cookie" not in server.heard[-1].headers


def test_the_session_is_left_out_until_there_is_one_and_then_stays(server):
    server.on = lambda _: {"reply": "No.", **({"id": "a/b="} if len(server.heard) == 1 else {})}
    keys = {"url": server.url + "/chat/{{session}}?s={{session}}&v=1", "session": "id"}
    body = {"m": "{{message}}", "thread": {"id": "{{session}}"}, "inputs": {}}
    talk(bot_file(server, headers={"X-Thread": "{{session}}"}, body=body, **keys), turns=3)
    first, _, last = server.heard
    assert (first.path, {*first.body}) == ("/chat?v=1", {"m", "inputs"})
    assert "X-Thread" not in first.headers
    assert last.path.startswith("/chat/a%2Fb") and last.path.endswith("&v=1")
    assert (last.body["thread"], last.headers["X-Thread"]) == ({"id": "a/b="}, "a/b=")
