"""The same chats, written in every shape."""

import csv
import gzip
import json
import zipfile
from itertools import zip_longest

import pytest

from spine.logs import Log

CHATS = {
    "a": [
        ("Hi", "Hello!"),
        ('Can I return a "Soleil" lamp,\nafter 45 days?', "Sorry, returns end after 30 days."),
        ("Ten years I have shopped here; is 3 < 5?", "Très bien: this once, I will."),
    ],
    "b": [("Hi", "Hello!"), ("It came torn.", "Then it can be returned.")],
    "c": [("Where is my order?", "On its way.")],
}
SHAPES = {}


def shape(name, **options):
    def keep(write):
        SHAPES[name] = write, options
        return write

    return keep


def listed(turns, user="user", bot="assistant", make=lambda r, t: {"role": r, "content": t}):
    return [make(*pair) for turn in turns for pair in zip((user, bot), turn, strict=True)]


def calls():
    """Each turn, with those of different chats interleaved: time, id, turns so far."""
    each = ([(id, turns[: n + 1]) for n in range(len(turns))] for id, turns in CHATS.items())
    found = (call for row in zip_longest(*each) for call in row if call)
    return [(1_772_000_000 + 60 * n, *call) for n, call in enumerate(found)]


def desk_rows(user="user", bot="bot"):
    for time, id, turns in calls():
        yield id, time, user, turns[-1][0]
        yield id, time + 1, bot, turns[-1][1]


def lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def table(path, rows, **options):
    with path.open("w", newline="", encoding=options.pop("encoding", "utf-8")) as file:
        csv.writer(file, **options).writerows(rows)


def whole(key="messages", **options):
    return [{"id": id, key: listed(turns, **options)} for id, turns in CHATS.items()]


shape("lines.jsonl")(lambda path: lines(whole()))
shape("array.json")(lambda path: json.dumps(whole(), indent=2))
shape("bare.jsonl")(lambda path: lines(map(listed, CHATS.values())))
shape("bare.json")(lambda path: json.dumps([*map(listed, CHATS.values())]))
shape("wrapped.json")(lambda path: json.dumps({"object": "list", "data": whole(), "more": False}))
shape("pages.jsonl")(lambda path: lines([{"data": whole()[:2]}, {"data": whole()[2:]}]))
shape("packed.jsonl.gz")(lambda path: gzip.compress(lines(whole()).encode()))
shape("utf16.json")(lambda path: json.dumps(whole(), ensure_ascii=False).encode("utf-16"))
shape("cells.csv")(
    lambda path: table(
        path, [("ID", "Messages"), *((c["id"], json.dumps(c["messages"])) for c in whole())]
    )
)


@shape("blocks.jsonl")
def _(path):
    thought = {"type": "thinking", "thinking": "secret"}
    return lines(
        whole(make=lambda r, t: {"role": r, "content": [thought, {"type": "text", "text": t}]})
    )


@shape("gemini.jsonl")
def _(path):
    thought = {"text": "secret", "thought": True}
    return lines(
        whole(
            "contents", bot="model", make=lambda r, t: {"role": r, "parts": [thought, {"text": t}]}
        )
    )


@shape("langchain.jsonl")
def _(path):
    return lines(
        whole(user="human", bot="ai", make=lambda r, t: {"type": r, "data": {"content": t}})
    )


@shape("constructors.jsonl")
def _(path):
    def make(role, text):
        return {"lc": 1, "type": "constructor", "id": ["x", role], "kwargs": {"content": text}}

    return lines(whole(user="HumanMessage", bot="AIMessage", make=make))


@shape("sharegpt.json")
def _(path):
    return json.dumps(
        whole("conversations", user="human", bot="gpt", make=lambda r, t: {"from": r, "value": t})
    )


def request_rows():
    for time, id, turns in calls():
        *sent, reply = listed(turns)
        yield time, id, sent, reply


@shape("requests.jsonl")
def _(path):
    return lines(
        {"id": time, "request": {"messages": sent}, "response": {"choices": [{"message": reply}]}}
        for time, _, sent, reply in request_rows()
    )


@shape("responses.jsonl")
def _(path):
    def output(reply):
        content = [{"type": "output_text", "text": reply["content"]}]
        return [{"type": "reasoning"}, {"type": "message", "role": "assistant", "content": content}]

    return lines(
        {
            "request": {"input": sent[-1]["content"], "conversation": id},
            "response": {"error": None, "output": output(reply)},
        }
        for _, id, sent, reply in request_rows()
    )


@shape("window.jsonl")
def _(path):
    return lines(
        {"session_id": id, "messages": sent[-3:], "response": reply["content"]}
        for _, id, sent, reply in request_rows()
    )


@shape("chatgpt.zip")
def _(path):
    def conversation(id, turns):
        def node(parent, role, text, **more):
            content = {"content_type": "text", "parts": [text]}
            return {
                "parent": parent,
                "message": {"author": {"role": role}, "content": content, **more},
            }

        hidden = {"is_visually_hidden_from_conversation": True}
        nodes = {"root": {"message": None}, "0": node("root", "user", "secret", metadata=hidden)}
        for n, message in enumerate(listed(turns), 1):
            nodes[str(n)] = node(str(n - 1), message["role"], message["content"])
            nodes[f"other{n}"] = node(str(n - 1), message["role"], "discarded")
        return {"id": id, "mapping": nodes, "current_node": str(2 * len(turns))}

    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("user.json", '{"email": "x"}')
        archive.writestr(
            "conversations.json", json.dumps([conversation(*c) for c in CHATS.items()])
        )


@shape("claude.json")
def _(path):
    def said(turns):
        for n, message in enumerate(listed(turns, user="human"), 1):
            for id, text in ((f"old{n}", "discarded"), (str(n), message["content"])):
                place = {
                    "uuid": id,
                    "parent_message_uuid": str(n - 1),
                    "created_at": f"2026-03-0{n}",
                }
                yield place | {
                    "sender": message["role"],
                    "content": [{"type": "text", "text": text}],
                }

    return json.dumps([{"uuid": id, "chat_messages": [*said(t)]} for id, t in CHATS.items()])


def langfuse_rows():
    for time, id, sent, reply in request_rows():
        yield {
            "id": f"t{time}",
            "timestamp": time,
            "sessionId": id,
            "input": sent[-1]["content"],
            "output": reply["content"],
        }
        call = {"traceId": f"t{time}", "type": "GENERATION", "startTime": time}
        yield call | {
            "id": "guard",
            "input": [{"role": "user", "content": "Safe?"}],
            "output": "Yes",
        }
        yield call | {"id": "chat", "input": json.dumps(sent), "output": json.dumps(reply)}


shape("langfuse.jsonl")(lambda path: lines(langfuse_rows()))


@shape("langfuse.csv")
def _(path):
    names = ["id", "timestamp", "sessionId", "input", "output"]
    traces = [[json.dumps(row[n]) for n in names] for row in langfuse_rows() if "sessionId" in row]
    table(path, [names, *traces])


def span_rows(attributes):
    for time, id, sent, reply in request_rows():
        span = {"traceId": f"t{time}", "startTimeUnixNano": f"{time}000000000"}
        yield span | {
            "spanId": "chat",
            "parentSpanId": "step",
            "attributes": attributes(sent, reply),
        }
        yield span | {"spanId": "step", "parentSpanId": "agent", "attributes": {}}
        outer = attributes(sent[-1:], reply) | {"gen_ai.conversation.id": id}
        yield span | {"spanId": "agent", "attributes": outer}


def numbered(sent, reply, asked="gen_ai.prompt.{}", answered="gen_ai.completion.0"):
    named = [*((asked.format(n), message) for n, message in enumerate(sent)), (answered, reply)]
    return {f"{name}.{key}": value for name, message in named for key, value in message.items()}


def pairs(attributes):
    return [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()]


@shape("otlp.json")
def _(path):
    def parts(messages):
        return json.dumps(
            [
                {"role": m["role"], "parts": [{"type": "text", "content": m["content"]}]}
                for m in messages
            ]
        )

    rows = span_rows(
        lambda s, r: {"gen_ai.input.messages": parts(s), "gen_ai.output.messages": parts([r, r])}
    )
    spans = [row | {"attributes": pairs(row["attributes"])} for row in rows]
    return json.dumps({"resourceSpans": [{"resource": {}, "scopeSpans": [{"spans": spans}]}]})


shape("openllmetry.jsonl")(lambda path: lines(span_rows(numbered)))


@shape("openinference.jsonl")
def _(path):
    names = "llm.input_messages.{}.message", "llm.output_messages.0.message"
    return lines(span_rows(lambda sent, reply: numbered(sent, reply, *names)))


@shape("events.jsonl")
def _(path):
    def batch(time, sent, reply):
        said = [(f"gen_ai.{m['role']}.message", {"content": m["content"]}) for m in sent]
        records = [
            {
                "traceId": f"t{time}",
                "spanId": "s",
                "eventName": name,
                "body": {"kvlistValue": {"values": pairs(body)}},
            }
            for name, body in [*said, ("gen_ai.choice", {"message": json.dumps(reply)})]
        ]
        return {"resourceLogs": [{"scopeLogs": [{"logRecords": records}]}]}

    return lines(batch(time, sent, reply) for time, _, sent, reply in request_rows())


def samples():
    score = {"epoch": 1, "input": "Hi", "output": {"completion": "again"}, "value": float("nan")}
    return [chat | score for chat in whole()]


shape("inspect.json")(lambda path: json.dumps({"version": 2, "eval": {}, "samples": samples()}))


@shape("inspect.eval")
def _(path):
    if not hasattr(zipfile, "ZIP_ZSTANDARD"):
        pytest.importorskip("zipfile_zstd")
    with zipfile.ZipFile(path, "w", zipfile.ZIP_ZSTANDARD) as archive:
        archive.writestr("header.json", '{"version": 2}')
        for sample in samples():
            archive.writestr(f"samples/{sample['id']}_epoch_1.json", json.dumps(sample))


HEADER = "Conversation ID", "Created at", "Author type", "Body"
shape("desk.csv")(lambda path: table(path, [HEADER, *desk_rows()]))
shape("pipes.txt")(lambda path: table(path, [HEADER, *desk_rows()], delimiter="|"))
shape("excel.tsv")(
    lambda path: table(path, [HEADER, *desk_rows()], delimiter="\t", encoding="utf-16")
)
shape("desk.jsonl")(lambda path: lines(dict(zip(HEADER, row, strict=True)) for row in desk_rows()))


@shape("titled.csv", encoding="cp1252")
def _(path):
    rows = [["Chats, March"], [], [*map(str.upper, HEADER)], ["", ""], *desk_rows("Lead", "BOT")]
    table(path, rows, delimiter=";", encoding="cp1252")


@shape("desk.xlsx")
def _(path):
    import openpyxl

    book = openpyxl.Workbook()
    for row in [["Chats"], HEADER, *desk_rows()]:
        book.active.append(row)
    book.save(path)


@shape("chats.parquet")
def _(path):
    arrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    parquet.write_table(arrow.Table.from_pylist(whole()), path)


@shape("intercom.json")
def _(path):
    def conversation(id, turns):
        source, *parts = listed(
            turns, bot="bot", make=lambda r, t: {"author": {"type": r}, "body": t}
        )
        return {"id": id, "source": source, "conversation_parts": {"conversation_parts": parts}}

    return json.dumps({"conversations": [conversation(*chat) for chat in CHATS.items()]})


@shape(
    "own.jsonl",
    columns={"id": "m.ref", "role": "who", "content": "m.said", "bot": "Ada|Bea", "customer": "K"},
)
def _(path):
    return lines(
        {"m": {"ref": id, "said": text}, "who": role} for id, _, role, text in desk_rows("k", "Bea")
    )


@shape("own-lists.json", columns={"messages": "log.data", "role": "who", "text": "said"})
def _(path):
    make = lambda role, text: {"who": role, "said": text}  # noqa: E731
    return json.dumps([{"log": {"data": listed(turns, make=make)}} for turns in CHATS.values()])


@shape("exchanges.csv", columns={"conversation": "Ref", "user": "Q", "reply": "A"})
def _(path):
    table(path, [("Ref", "Q", "A"), *((id, *turns[-1]) for _, id, turns in calls())])


@pytest.mark.parametrize("name", SHAPES)
def test_every_shape_gives_the_same_turns(name, tmp_path):
    write, options = SHAPES[name]
    if (content := write(path := tmp_path / name)) is not None:
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    with Log([path], **options) as log:
        assert (log.damaged_rows, log.without_bot, len(log), log.replies) == ([], 0, 3, 6)
        chats = [*log.chats()]
        assert chats == [*log.chats()]
    assert [[(t.user, t.reply) for t in chat.turns] for chat in chats] == [*CHATS.values()]
    assert [chat.id for chat in chats] in (["a", "b", "c"], ["1", "2", "3"])
    assert [turn.turn for turn in chats[0].turns] == [0, 1, 2]
    assert not any(t.context or t.greeting or t.tool_calls for chat in chats for t in chat.turns)
