import gzip
import json
from pathlib import Path

import pytest

from spine.errors import BadInput
from spine.logs import Log, turns_of
from spine.readers.row import BadRow
from spine.types.records import ToolCall

ROLES = {"u": "user", "a": "assistant", "s": "system", "h": "agent"}
HEADER = "conversation_id,created_at,author_type,body\n"


def said(words):
    """From "u1 a1": a role's letter begins each message."""
    return [{"role": ROLES[word[0]], "content": word} for word in words.split()]


def request(words, **more):
    *sent, reply = said(words)
    return {"request": {"messages": sent}, "response": {"choices": [{"message": reply}]}, **more}


GOOD = json.dumps({"id": "g", "messages": said("u1 a1")})


@pytest.fixture
def read(tmp_path):
    logs = []

    def opened(content, name="log", **options):
        if isinstance(content, list):
            content = "\n".join(map(json.dumps, content))
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        logs.append(Log([tmp_path / name], **options))
        return logs[-1]

    yield opened
    for log in logs:
        log.close()


def words(log):
    return [" ".join(f"{t.user} {t.reply}" for t in chat.turns) for chat in log.chats()]


def test_a_human_agent_is_context_and_never_the_reply():
    first, second, third = turns_of(said("s0 a0 u1 u2 a1 a2 u3 h1 u4 a3 h2 a4 u5 h3"))
    assert (first.greeting, first.user, first.reply) == ("a0", "u1\n\nu2", "a1\n\na2")
    assert first.context == [{"role": "system", "content": "s0"}]
    assert second.context == [{"role": "user", "content": "u3"}, {"role": "agent", "content": "h1"}]
    assert [(t.user, t.reply) for t in (second, third)] == [("u4", "a3"), ("", "a4")]


LONG = "r" * 3000
OPENAI_CALL = {"id": "c", "function": {"name": "f", "arguments": '{"n":1}'}}
TOOL_USES = [
    [
        {"role": "assistant", "content": None, "tool_calls": [OPENAI_CALL]},
        {"role": "tool", "tool_call_id": "c", "content": LONG},
    ],
    [
        {
            "role": "assistant",
            "content": [{"type": "tool_use", "id": "c", "name": "f", "input": {"n": 1}}],
        },
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": LONG}]},
    ],
    [
        {"type": "function_call", "id": "x", "call_id": "c", "name": "f", "arguments": '{"n":1}'},
        {"type": "function_call_output", "call_id": "c", "output": LONG},
    ],
    [
        {"role": "model", "parts": [{"functionCall": {"id": "c", "name": "f", "args": {"n": 1}}}]},
        {"role": "user", "parts": [{"functionResponse": {"name": "f", "response": LONG}}]},
    ],
    [
        {
            "role": "assistant",
            "parts": [{"type": "tool_call", "id": "c", "name": "f", "arguments": {"n": 1}}],
        },
        {"role": "tool", "parts": [{"type": "tool_call_response", "id": "c", "response": LONG}]},
    ],
]


@pytest.mark.parametrize("use", TOOL_USES)
def test_a_tool_call_has_its_result(use):
    (turn,) = turns_of([*said("u1"), *use, *said("a1")])
    assert (turn.user, turn.reply) == ("u1", "a1")
    assert turn.tool_calls == [ToolCall("f", '{"n": 1}', "c", "r" * 2000)]


def test_images_are_named_and_thinking_is_dropped():
    content = [{"type": "text", "text": "See"}, {"type": "image_url", "image_url": {"url": "x"}}]
    reply = {"role": "assistant", "content": "<think>hm</think>Yes"}
    (turn,) = turns_of([{"role": "user", "content": content}, reply])
    assert (turn.user, turn.reply) == ("See\n[image]", "Yes")


@pytest.mark.parametrize(
    "messages",
    [None, "hi", [1], [{"role": "x"}], [{"role": "user", "content": 3}], said("u\ud800")],
)
def test_turns_of_refuses_what_is_no_list_of_messages(messages):
    with pytest.raises(BadRow):
        turns_of(messages)


@pytest.mark.parametrize(
    ("rows", "chats"),
    [
        ("u1 a1, u1 a1, u1 a1 u2 a2, u1 a1 u3 a3", "u1 a1 u2 a2, u1 a1 u3 a3"),
        ("u1 a1, u1 a1 u2 a2, u1 a1, u1 a1 u2 a2", "u1 a1 u2 a2, u1 a1 u2 a2"),
        ("u1 a1, u1 a1 u2 a2, u1 a1 u2 a3", "u1 a1 u2 a3"),
        ("u1 a1, u1 a1 u2 a2, u1 a1 u2 a3, u1 a1 u2 a2 u4 a4", "u1 a1 u2 a2 u4 a4"),
        ("u1 a1, u1 a1, u1 a1 u2 a2, u1 a1 u2 a3, u1 a1 u4 a4", "u1 a1 u2 a3, u1 a1 u4 a4"),
        ("u1 a1 u2 a2 u3 a3, u1 a1 u2 a2, u1 a1", "u1 a1 u2 a2 u3 a3"),
        ("u1 a1, u1 a1 u2 a2, u2 a2 u3 a3, u3 a3 u4 a4", "u1 a1 u2 a2 u3 a3 u4 a4"),
    ],
)
def test_requests_without_an_id(read, rows, chats):
    assert words(read([*map(request, rows.split(", "))])) == chats.split(", ")


@pytest.mark.parametrize(
    ("rows", "chat"),
    [
        ("u1 a1, u1 a1 u2 a2, u2 a2 u2 a2, u2 a2 u2 a2", "u1 a1 u2 a2 u2 a2 u2 a2"),
        ("u1 a1, a1 u2 a2, a2 u2 a2, a2 u3 a3", "u1 a1 u2 a2 u2 a2 u3 a3"),
        ("u1 a0, u1 a1, u1 a1 u2 a0, u1 a1 u2 a2", "u1 a1 u2 a2"),
        ("u1 a1, u1 a1 u2 a2, u1 a1 u3 a3", "u1 a1 u3 a3"),
        ("u1 a1, u1 a1 u2 a2 u3 a3", "u1 a1 u2 a2 u3 a3"),
        ("u1 a1, u1 a1, u2 a2", "u1 a1 u1 a1 u2 a2"),
        ("u1 a1 u2 a2 u3 a3, u1 a1 u2 a2, u1 a1", "u1 a1 u2 a2 u3 a3"),
        ("u1 a1, u9 a9, u1 a1 u2 a2", "u1 a1 u2 a2"),
    ],
)
def test_requests_under_one_id(read, rows, chat):
    assert words(read([request(row, session_id="s") for row in rows.split(", ")])) == [chat]


@pytest.mark.parametrize("id", [{}, {"session_id": "s"}])
def test_an_error_and_a_tool_loop_are_one_turn(read, id):
    call, result = TOOL_USES[0]
    rows = [(said("u1"), {"error": "busy"}), (said("u1"), call)]
    rows += [([*said("u1"), call, result], "a1"), (said("u1 a1 u2"), "a2")]
    log = read([{"request": {"messages": sent}, "response": got, **id} for sent, got in rows])
    assert (words(log), log.without_bot) == (["u1 a1 u2 a2"], 0)
    assert next(log.chats()).turns[0].tool_calls[0].result


def test_chats_that_share_an_id_stay_apart_unless_one_grew_from_the_other(read):
    log = read([{"id": 7, "messages": said(w)} for w in ("u1 a1", "u1 a1 u2 a2", "u3 a3")])
    assert words(log) == ["u1 a1 u2 a2", "u3 a3"]
    assert len({chat.id for chat in log.chats()}) == 2


def test_one_chat_may_be_the_whole_file(read):
    assert words(read(json.dumps(said("u1 a1")))) == words(read(said("u1 a1"))) == ["u1 a1"]
    beside = {"messages": said("u1 a1"), "items": [{"sku": 1}]}
    assert words(read([beside])) == words(read([beside] * 2))[:1] == ["u1 a1"]


def test_a_table_is_sorted_and_its_notes_and_markup_are_dropped(read):
    log = read(
        "conversation_id,created_at,author_type,body,part_type\n"
        "x,13/02/2026 10:00,bot,<p>a &amp; b</p><p>c</p>,comment\n"
        "x,01/03/2026 9:00 AM,user,u2,comment\n"
        "x,12/02/2026 10:00,user,u1,comment\n"
        "x,01/03/2026 9:01 AM,bot,secret,note\n"
        "x,01/03/2026 9:02 AM,Admin,h1,comment\n"
        "x,01/03/2026 1:00 PM,bot,a2,comment\n"
        "y,01/03/2026 1:00 PM,user,u1,comment\n"
    )
    assert (words(log), log.without_bot) == (["u1 a & b\n\nc  a2"], 1)


def test_the_newest_first_holds_within_a_minute_too(read):
    rows = "x,120,bot,a2\nx,120,user,u2\nx,60,bot,a1\nx,60,user,u1\n"
    assert words(read(HEADER + rows)) == ["u1 a1 u2 a2"]


def test_doubtful_dates_are_refused_only_if_the_order_hangs_on_them(read):
    assert words(read(HEADER + "x,02/03/26,bot,a1\nx,01/03/26,user,u1\n")) == ["u1 a1"]
    with pytest.raises(BadInput, match="day or the month first"):
        read(HEADER + "x,02/03/26,bot,a1\nx,03/02/26,user,u1\n")


def test_agent_is_a_person_only_beside_a_bot(read):
    rows = HEADER + "x,1,user,u1\nx,2,Agent,a1\n"
    with pytest.raises(BadInput, match="--columns bot=agent"):
        read(rows)
    assert words(read(rows, columns={"bot": "agent"})) == ["u1 a1"]
    with pytest.raises(BadInput, match="no chat has a bot's reply"):
        read(rows, columns={"agent": "agent"})
    assert words(read(rows + "x,3,user,u2\nx,4,bot,a2\n")) == ["u2 a2"]


def test_in_chatwoot_a_user_is_staff(read):
    rows = "x,1,Contact,u1\nx,2,User,h1\nx,3,Contact,u2\nx,4,AgentBot,a1\n"
    (chat,) = read(HEADER + rows).chats()
    assert chat.turns[0].context[1] == {"role": "agent", "content": "h1"}


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (GOOD, {"columns": {"colour": "x"}}, "has no 'colour'"),
        (GOOD, {"columns": {"conversation": "ref"}}, "names ref, but the columns found are id"),
        (GOOD, {"encoding": "nope"}, "no code page"),
        (HEADER + "x,1,wizard,hi\n", {}, "'wizard' is unknown"),
        (HEADER + "x,1,user,hi\n", {"columns": {"text": "words"}}, "names words"),
        ("role,text\nuser,hi\n", {}, "--columns conversation="),
        ("a,b\n1,2\n", {}, "no chat can be read.*columns found are a, b"),
        ("", {}, "no chat can be read"),
        (bytes(range(256)), {}, "no chat can be read"),
        (b"PK\x03\x04", {}, "not an Excel workbook"),
    ],
)
def test_refusals(read, content, options, cause):
    with pytest.raises(BadInput, match=cause):
        read(content, **options)


DAMAGE = {
    "torn": b'{"id": "x", "messages": [{"role": "user", "content": "secret',
    "bytes": b'{"id": "x", "messages": [{"role": "user", "content": "secret\xff"}]}',
    "surrogate": b'{"id": "x", "messages": [{"role": "user", "content": "secret\\ud800"}]}',
    "role": b'{"id": "x", "messages": [{"role": "secret", "content": "secret"}]}',
    "type": b'{"id": "x", "messages": "secret"}',
    "number": b"12",
    "deep": b'{"id": "x", "messages": ' + b"[" * 100_000 + b"]" * 100_000 + b"}",
    "turns": json.dumps({"messages": said("u1 a1 " * 1001)}).encode(),
    "long": json.dumps({"messages": said("u1 a" + "1" * 1_000_000)}).encode(),
}


@pytest.mark.parametrize("kind", DAMAGE)
@pytest.mark.parametrize("form", [b"%s\n%s\n%s\n", b"[%s,\n%s,\n%s]"])
def test_a_damaged_row_is_named_and_the_rest_are_read(read, kind, form):
    log = read(form % (GOOD.encode(), DAMAGE[kind], GOOD.replace('"g"', '"h"').encode()))
    assert ([chat.id for chat in log.chats()], log.damaged) == (["g", "h"], 1)
    assert "log:2: " in log.damaged_rows[0]
    assert "secret" not in log.damaged_rows[0]


def test_a_file_that_was_cut_short_gives_what_it_has(read):
    text = json.dumps({"data": [{"id": n, "messages": said(f"u{n} a1")} for n in range(5000)]})
    log = read(text[:-20])
    assert (len(log), log.damaged) == (4999, 1)
    log = read(gzip.compress(text.encode())[:-500])
    assert len(log) > 4000 and log.damaged


def test_damaged_rows_of_a_table(read):
    bad = b"x,3,user,caf\xe9\nx,soon,user,u\nx,4,user,a,b\n,5,user,u\n" * 6 + b'x,6,bot,"torn'
    log = read(HEADER.encode() + b"y,1,user,u1\ny,2,bot,a1\n" + bad)
    assert (words(log), log.damaged, len(log.damaged_rows)) == (["u1 a1"], 25, 20)


def test_a_folder_is_one_log_and_its_digest_follows_the_chats(read, tmp_path):
    one = read([request("u1 a1")], "1.jsonl")
    two = read([request("u1 a1 u2 a2")], "2.jsonl")
    (tmp_path / "notes.md").write_text("not a log")
    with Log([tmp_path]) as log:
        assert log.digest == two.digest != one.digest


def test_rows_without_ids_that_grow_by_an_exchange_are_one_chat():
    def row(*texts):
        said = zip(("user", "assistant") * 3, texts, strict=False)
        return json.dumps({"messages": [{"role": role, "content": text} for role, text in said]})

    rows = [row("Hi", "Hello"), row("Hi", "Hello"), row("Hi", "Hello", "Refund?", "No.")]
    rows.append(row("Hi", "Hello", "Refund?", "No.", "Please!", "Fine."))
    Path("log.jsonl").write_text("\n".join(rows))
    with Log([Path("log.jsonl")]) as log:
        assert [len(chat.turns) for chat in log.chats()] == [3, 1]
