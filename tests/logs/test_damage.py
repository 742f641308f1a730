"""Logs that lack a row, repeat one, or lie among other files."""

import gzip
import json
import zipfile
from pathlib import Path

import pytest

from spine.errors import BadInput
from spine.logs import Log
from tests.logs.test_shapes import CHATS, SHAPES, lines

HEADER = "ticket,time,role,text\n"


def chat(id, texts="u1 a1 u2 a2", start=1):
    roles = {"u": "customer", "a": "bot"}
    return [f"{id},{n},{roles[t[0]]},{t}\n" for n, t in enumerate(texts.split(), start)]


def table(*rows, header=HEADER):
    return header + "".join(rows)


def write(files):
    for name, content in files.items():
        (path := Path("logs", name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())


def read(files, path="logs", **options):
    """The log, and the words of each chat by its id."""
    write(files if isinstance(files, dict) else {"log": files})
    with Log([Path(path)], **options) as log:
        return log, {c.id: " ".join(f"{t.user} {t.reply}" for t in c.turns) for c in log.chats()}


def read_one(content, **options):
    return read(content, "logs/log", **options)


def written(name):
    make, options = SHAPES[name]
    if (content := make(path := Path(name))) is None:
        content = path.read_bytes()
    return content, options


@pytest.mark.parametrize(
    "row",
    [
        b"1003,9:0x,customer,It is faulty",
        b"1003,9,bot,All right, I will",
        b"1003,9,bot",
        b"1003,9,,Yes",
        b"1003,9,customer,caf\xe9",
        b'1003,9,customer,"Soleil" is faulty',
        b'1003,9,customer,"It is faulty',
    ],
)
def test_a_chat_that_lost_a_row_of_a_table_is_left_out(row):
    log, chats = read_one(table(*chat(1003)).encode() + row + "".join(["\n", *chat(7)]).encode())
    assert (chats, log.damaged, log.left_out, log.without_bot) == ({"7": "u1 a1 u2 a2"}, 1, 1, 0)
    assert log.damaged_rows[0].startswith("logs/log:6: ")
    assert ", so the chat 1003 is left out" in log.damaged_rows[0]


@pytest.mark.parametrize("text", ["Yes, I will", '"Yes, I will', "Yes\nI will"])
def test_the_id_may_follow_the_text_that_was_split(text):
    rows = [f"{role},hi,1,{id}\n" for id in (1, 2) for role in ("user", "bot")]
    log, chats = read_one(table(*rows, f"bot,{text},1,2\n", header="role,text,inbox,ticket\n"))
    assert ([*chats], log.left_out) == (["1"], 1)


@pytest.mark.parametrize("form", ["{}", "[\n{}]"])
@pytest.mark.parametrize("harm", ["quote", "bytes", "cut"])
@pytest.mark.parametrize(
    "name",
    [
        "desk.jsonl",
        "own.jsonl",
        "window.jsonl",
        "responses.jsonl",
        "langfuse.jsonl",
        "openllmetry.jsonl",
        "openinference.jsonl",
    ],
)
def test_a_chat_that_lost_a_record_is_left_out(name, harm, form):
    content, options = written(name)
    rows = content.splitlines()
    place = next(n for n, row in enumerate(rows) if "It came torn" in row)
    if harm == "cut":
        rows[place] = rows[place][:-1]
    else:
        rows[place] = rows[place].replace("came", '"' if harm == "quote" else "\\ud800")
    log, chats = read_one(form.format(("\n" if form == "{}" else ",\n").join(rows)), **options)
    assert ([*chats], log.left_out) == (["a", "c"], 1)
    assert "so the chat b is left out" in log.damaged_rows[0]


def test_a_damaged_trace_leaves_out_a_chat_that_has_no_id():
    log, chats = read_one(written("events.jsonl")[0].replace("Ten years", "\\ud800"))
    assert (len(chats), log.left_out) == (2, 1)
    assert not any("Soleil" in words for words in chats.values())


def test_a_file_of_bare_messages_is_the_chat_that_lost_one():
    said = lines([{"role": "user", "content": "u"}, {"role": "assistant", "content": "a"}])
    log, chats = read({"a.jsonl": said + '{"role": "us\n' + said, "b.jsonl": said})
    assert ([*chats.values()], log.left_out) == (["u a"], 1)


def test_a_packed_table_that_is_cut_short_loses_its_last_chat():
    log, chats = read_one(gzip.compress(table(*chat(1), *chat(2)).encode())[:-9])
    assert ([*chats], log.left_out) == (["1"], 1)


def test_a_record_that_is_no_message_costs_no_chat():
    said = [{"chat_id": 1, "role": role, "text": "hi"} for role in ("user", "bot")]
    log, chats = read_one(lines([*said, {"chat_id": 1, "rating": 5}]))
    assert ([*chats], log.damaged, log.left_out) == (["1"], 1, 0)


@pytest.mark.parametrize("later", ["a2", 'a5"', '"a2,\nand"', 'a"b'])
def test_the_rows_after_a_stray_quote_are_read(later):
    rows = [*chat(1), '2,1,customer,"u1\n', *chat(2, "a1", 2), *chat(3), *chat(4, "u1")]
    log, chats = read_one(table(*rows, f"4,2,bot,{later}\n", *chat(5), "5,x,bot,a\n", *chat(6)))
    assert ([*chats], log.left_out) == (["1", "3", "4", "6"], 2)
    assert log.damaged_rows[0] == (
        "logs/log:6: a quote is misplaced or not closed, so the chat 2 is left out"
    )
    assert log.damaged_rows[1].startswith(f"logs/log:{17 + len(later.splitlines())}: the time")


@pytest.mark.parametrize(("ids", "later"), [("123", 'a5"'), ("xyz", "a")])
def test_a_stray_quote_in_a_table_without_roles(ids, later):
    rows = f'Ref,Q,A\n{ids[0]},u,"a\n{ids[1]},u,a\n{ids[2]},u,{later}\n'
    log, chats = read_one(rows, columns={"conversation": "Ref", "user": "Q", "reply": "A"})
    assert ([*chats], log.damaged) == ([*ids[1:]], 1)


def test_a_message_of_several_lines_is_not_taken_for_rows():
    log, chats = read_one(table('1,1,customer,"u\n1, 2, customer, 4\na,b,c,d"\n', "1,2,bot,a\n"))
    assert (chats, log.damaged) == ({"1": "u\n1, 2, customer, 4\na,b,c,d a"}, 0)
    log, chats = read_one('text,role,ticket\n"u\nv",user,1\na,bot,1\n')
    assert (chats, log.damaged) == ({"1": "u\nv a"}, 0)


def test_the_lines_of_a_damaged_message_are_not_taken_for_roles():
    log, chats = read_one(table('1,1,customer,"u\na, b, c, d\nmy "x" y"\n', *chat(1), *chat(2)))
    assert ([*chats], log.left_out) == (["2"], 1)


def test_every_line_is_counted_where_each_opens_a_quote():
    log, chats = read_one(table(*chat(1), *['a","b\n'] * 20_000))
    assert ([*chats], log.damaged) == (["1"], 20_000)


@pytest.mark.parametrize("name", SHAPES)
def test_a_copy_of_an_export_adds_nothing(name):
    content, options = written(name)
    write({f"1/{name}": content, f"2/{name}": content})
    with Log([Path("logs/1", name), Path("logs/2", name)], **options) as log:
        found = [[(t.user, t.reply) for t in each.turns] for each in log.chats()]
    assert (found, log.damaged) == ([*CHATS.values()], 0)


@pytest.mark.parametrize("times", ["111111", "112233", "111222", "      "])
@pytest.mark.parametrize("parts", [(0, 5, 2, 6), (2, 6, 0, 5), (0, 6, 1, 3), (0, 3, 3, 6)])
def test_exports_that_overlap_keep_what_was_said_twice(times, parts):
    said = ["user,u1", "bot,a1", "user,u2", "user,u3", "user,u3", "bot,a2"]
    rows = [f"1,{time},{each}\n" for time, each in zip(times, said, strict=True)]
    a, b, c, d = parts
    _, chats = read({"a.csv": table(*rows[a:b]), "b.csv": table(*rows[c:d])})
    assert chats == {"1": "u1 a1 u2\n\nu3\n\nu3 a2"}


def test_exports_with_the_newest_first_may_overlap():
    rows = [f"1,{n // 2},{('user,u', 'bot,a')[n % 2]}{n // 2}\n" for n in range(2, 8)]
    _, chats = read({"a.csv": table(*rows[3::-1]), "b.csv": table(*rows[:1:-1])})
    assert chats == {"1": "u1 a1 u2 a2 u3 a3"}


def test_without_times_the_same_words_in_a_later_file_are_kept():
    _, chats = read({f"{n}.csv": table(f"1,,user,u{n}\n1,,bot,No\n") for n in (1, 2)})
    assert chats == {"1": "u1 No u2 No"}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (chat(1, "u1"), r"no chat has a bot's reply to a customer \(1 read\)$"),
        ([*chat(1, "u1"), *chat("")], r"(?s)bot's reply.*log:3: the conversation's id.*1 more"),
        ([*chat(1), "1,x,bot,a\n"], r"(?s)no chat can be read.*so the chat 1 is left out"),
    ],
)
def test_a_log_without_a_reply_is_refused(rows, cause):
    with pytest.raises(BadInput, match=cause):
        read_one(table(*rows))


@pytest.mark.parametrize("mark", [".lock", "conversations/1.jsonl"])
def test_runs_and_hidden_files_are_skipped(mark):
    names = ["audit/manifest.json", f"audit/{mark}", "audit/x/y.csv", ".old/a.csv", ".a.csv"]
    files = {"a.csv": table(*chat(1))} | dict.fromkeys(names, table(*chat(2)))
    with zipfile.ZipFile("logs.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    for path in ("logs", "logs.zip"):
        log, chats = read(files, path)
        assert ([*chats], log.damaged) == (["1"], 0)
    with pytest.raises(BadInput, match="a run of spine's"):
        read(files, "logs/audit")


STRAYS = {
    "meta.json": json.dumps({"exported": "x"}),
    "tickets.csv": "ticket,body\n1,Lamp\n2,Desk\n",
    "empty.jsonl": "",
    "torn.zip": "PK",
    "torn.xlsx": "PK\x03\x04",
}


@pytest.mark.parametrize("columns", [{}, {"conversation": "ticket", "text": "text"}])
@pytest.mark.parametrize("name", STRAYS)
def test_a_file_without_chats_is_named_in_a_folder_and_refused_alone(name, columns):
    files = {"a.csv": table(*chat(1)), name: STRAYS[name]}
    with zipfile.ZipFile("logs.zip", "w") as archive:
        for each, content in files.items():
            archive.writestr(each, content)
    for path in ("logs", "logs.zip"):
        log, chats = read(files, path, columns=columns)
        assert ([*chats], log.damaged, log.left_out) == (["1"], 1, 0)
        assert log.damaged_rows[0].startswith(f"{path}/{name}: ")
    with pytest.raises(BadInput, match=name):
        Log([Path("logs/a.csv"), Path("logs", name)], columns=columns)


def test_a_file_whose_rows_are_all_damaged_still_costs_their_chats():
    bad = table("1,x,bot,a\n", "2,x,bot,a\n")
    log, chats = read({"a.csv": table(*chat(1), *chat(2), *chat(3)), "b.csv": bad})
    assert ([*chats], log.damaged, log.left_out) == (["3"], 1, 2)
    assert "14:05), so the chats 1, 2 are left out; the columns" in log.damaged_rows[0]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("1,1,user,u\n1,2,agent,a\n", "bot=agent"),
        ("1,1,user,u\n1,2,Ada,a\n", "'Ada' is unknown"),
        ("1,02/03/26,bot,a\n1,03/02/26,user,u\n", "day or the month"),
    ],
)
def test_an_ambiguity_in_a_folder_is_refused(rows, cause):
    with pytest.raises(BadInput, match=cause):
        read({"a.csv": table(rows), "meta.json": STRAYS["meta.json"]})
