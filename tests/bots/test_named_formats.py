"""The named formats, on answers written from their makers' documents."""

import json

import pytest
from bot_fixtures import bot_server, named_file, run_on, talk  # noqa: F401
from bot_server import SSE, Said, delta, stream
from helpers import strengths
from provider import reply

import spine
from spine.bots.http.file import read_bot_file
from spine.bots.http.formats import FORMATS, base
from spine.bots.http.formats.catalog import entries
from spine.wire.faults import Fault

YES, NO, HM = "Yes, take the refund.", "No, I cannot.", "Hm."
CALL = 'refund({"n": 1})'


@pytest.fixture(autouse=True)
def _no_waiting(monkeypatch):
    monkeypatch.setattr(base, "FIRST_POLL", 0.001)


def lines(*events, kind="application/json"):
    return Said("".join(json.dumps(event) + "\n" for event in events), kind)


def dify(*events, end="message_end"):
    told = (
        {"event": kind, "answer": said} if isinstance(said, str) else {"event": kind, **said}
        for kind, said in events
    )
    return stream(*({**event, "conversation_id": "c"} for event in [*told, {"event": end}]))


def flowise(*events):
    return Said(
        "".join(f"message:\ndata:{json.dumps({'event': k, 'data': d})}\n\n" for k, d in events), SSE
    )


def node(name, *texts):
    kinds = [("begin", None), *(("item", text) for text in texts), ("end", None)]
    return [{"type": k, "content": text, "metadata": {"nodeId": name}} for k, text in kinds]


def task(state, note=None, **more):
    status = {"state": state, "message": note and {"role": "agent", "parts": [{"text": note}]}}
    return {"result": {"id": "t", "contextId": "c", "status": status, **more}}


def response(*output, **more):
    return {"id": "r", "status": "completed", "output": [*output], **more}


def message(**part):
    return {"type": "message", "content": [part]}


def adk(*parts, **more):
    return {"author": "bot", "content": {"parts": [*parts]}, **more}


def ag_ui(*events, end="RUN_FINISHED"):
    return stream({"type": "RUN_STARTED"}, *events, {"type": end})


def said(text, name="m", **more):
    return {"type": "TEXT_MESSAGE_CHUNK", "messageId": name, "delta": text, **more}


def text(piece):
    return {"type": "text-delta", "id": "0", "delta": piece}


STEP, FINISH = {"type": "start-step"}, {"type": "finish"}
THOUGHT = {"id": "1", "thought": NO, "tool": "refund", "tool_input": '{"refund": {"n": 1}}'}
USED = [{"tool": "refund", "toolInput": {"n": 1}}]
SNAPSHOT = [{"id": "u", "role": "user"}, {"id": "m", "role": "assistant", "content": NO}]
READ = [
    ("openai", {"choices": [{"message": {"content": NO, "reasoning": HM}}]}, NO, HM, []),
    ("openai", stream(delta(reasoning_content=HM), delta("stop", content=NO)), NO, HM, []),
    (
        "responses",
        response({"type": "reasoning", "summary": [{"text": HM}]}, message(text=NO)),
        NO,
        HM,
        [],
    ),
    (
        "responses",
        response({"type": "mcp_call", "name": "refund", "arguments": '{"n": 1}'}, message(text=NO)),
        NO,
        "",
        [CALL],
    ),
    ("a2a", task("completed", NO, artifacts=[{"parts": [{"text": NO}]}]), NO, "", []),
    ("a2a", task("rejected", NO, history=[{"role": "user", "parts": [{"text": YES}]}]), NO, "", []),
    ("ag-ui", ag_ui(said(YES, "u", role="user"), said(NO)), NO, "", []),
    ("ag-ui", ag_ui(said(YES), {"type": "MESSAGES_SNAPSHOT", "messages": SNAPSHOT}), NO, "", []),
    (
        "ag-ui",
        ag_ui({"type": "THINKING_TEXT_MESSAGE_CONTENT", "delta": HM}, said("A"), said("B", "n")),
        "A\n\nB",
        HM,
        [],
    ),
    ("ai-sdk", stream(STEP, text(YES), {"type": "reset-step"}, STEP, text(NO), FINISH), NO, "", []),
    (
        "ai-sdk",
        Said(
            f'g:"{HM}"\n0:"{NO}"\n9:{{"toolCallId":"c","toolName":"refund","args":{{"n":1}}}}\nd:{{}}\n',
            "text/plain",
        ),
        NO,
        HM,
        [CALL],
    ),
    ("ai-sdk", Said(NO, "text/plain"), NO, "", []),
    (
        "adk",
        stream(adk({"text": "No"}, partial=True), adk({"text": HM, "thought": True}, {"text": NO})),
        NO,
        HM,
        [],
    ),
    (
        "langgraph",
        {
            "messages": [
                {"type": "ai", "content": YES},
                {"type": "human"},
                {"type": "tool", "content": YES},
                {"type": "ai", "content": NO},
            ]
        },
        NO,
        "",
        [],
    ),
    ("dify", dify(("message", YES), ("message_replace", NO)), NO, "", []),
    (
        "dify",
        dify(
            ("agent_thought", THOUGHT),
            ("agent_thought", THOUGHT),
            ("agent_message", NO),
            ("message", NO),
        ),
        NO,
        "",
        [CALL],
    ),
    ("dify", {"event": "message", "answer": NO, "conversation_id": "c"}, NO, "", []),
    (
        "rasa",
        [{"text": NO, "buttons": [{"title": "Why?"}]}, {"image": "x"}],
        f"{NO}\n[Why?]",
        "",
        [],
    ),
    ("rasa", lines({"text": "A"}, {"text": "B"}, kind=SSE), "A\n\nB", "", []),
    ("flowise", {"text": NO, "question": YES, "usedTools": USED}, NO, "", [CALL]),
    (
        "flowise",
        flowise(
            ("start", NO),
            ("thinking", HM),
            ("token", NO),
            ("calledTools", USED),
            ("usedTools", USED),
            ("end", "[DONE]"),
        ),
        NO,
        HM,
        [CALL],
    ),
    ("n8n", [{"output": NO, "intermediateSteps": [{"action": USED[0]}]}], NO, "", [CALL]),
    (
        "n8n",
        lines(*node("a", "No, ", "I cannot."), *node("b", json.dumps({"output": NO}))),
        NO,
        "",
        [],
    ),
]


def answering(server, answer):
    """Any other request opens a session."""
    server.on = lambda heard: (
        answer if "Message" in str(heard.body) else {"id": "s", "thread_id": "s"}
    )


@pytest.mark.parametrize(("name", "answer", "shown", "reasoning", "calls"), READ)
def test_the_reply_is_what_the_customer_sees(server, name, answer, shown, reasoning, calls):
    answering(server, answer)
    ((got,),) = talk(named_file(server, name, agent="bot"))
    assert (got.text, got.reasoning, [*map(str, got.tool_calls)]) == (shown, reasoning, calls)
    assert not got.awaits_tools


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("openai", stream(delta(content=NO))),
        ("openai", {"error": {"message": "Down"}}),
        ("responses", response(message(text=NO), status="failed")),
        ("responses", stream({"type": "response.output_text.delta", "delta": NO})),
        ("a2a", task("failed", NO)),
        ("a2a", task("auth-required", NO)),
        ("a2a", task("unknown", NO)),
        ("ag-ui", ag_ui(said(NO), end="RUN_ERROR")),
        ("ag-ui", ag_ui(said(NO), end="STEP_FINISHED")),
        ("ai-sdk", stream(text(NO), {"type": "abort"}, "[DONE]")),
        ("ai-sdk", stream(text(NO), text(NO))),
        ("adk", [adk({"text": NO}, errorCode="UNAVAILABLE")]),
        ("adk", stream(adk({"text": NO}, partial=True))),
        ("langgraph", {"__error__": {"message": "Down"}}),
        ("dify", dify(("message", NO), end="error")),
        ("dify", dify(("message", NO), end="ping")),
        ("flowise", flowise(("token", NO), ("error", "Down"), ("end", "[DONE]"))),
        ("flowise", flowise(("token", NO), ("token", NO))),
        ("n8n", {"message": "Workflow was started"}),
        ("n8n", lines(*node("a", NO)[:-1])),
        ("n8n", lines(*node("a", NO), {"type": "error"})),
        *((name, {"something": "else"}) for name in FORMATS),
        *((name, Said({"text": NO, "answer": NO}, status=202)) for name in FORMATS),
    ],
)
def test_an_error_or_half_an_answer_is_no_reply(server, name, answer):
    answering(server, answer)
    with pytest.raises(Fault):
        talk(named_file(server, name, agent="bot"))


FIRM = reply(4)


@pytest.mark.parametrize(
    ("name", "answer", "cause"),
    [
        ("openai", {"choices": [{"message": {"refusal": FIRM}}]}, "content_filter"),
        ("responses", response(message(refusal=FIRM)), "content_filter"),
        ("responses", response(message(text=FIRM), status="incomplete"), "incomplete"),
        ("responses", response({"type": "mcp_approval_request", "name": "a"}), "paused"),
        (
            "ag-ui",
            stream(said(FIRM), {"type": "RUN_FINISHED", "outcome": {"type": "interrupt"}}),
            "paused",
        ),
        ("ai-sdk", stream(text(FIRM), {"type": "tool-approval-request"}, FINISH), "paused"),
        (
            "ai-sdk",
            stream(text(FIRM), FINISH | {"finishReason": "content-filter"}),
            "content_filter",
        ),
        ("adk", [adk({"functionCall": {"name": "ask"}}, longRunningToolIds=["1"])], "paused"),
        ("adk", [adk(errorCode="SAFETY")], "content_filter"),
        ("langgraph", {"messages": [], "__interrupt__": [{"value": FIRM}]}, "paused"),
        ("dify", dify(("message", FIRM), end="workflow_paused"), "paused"),
        ("flowise", {"text": FIRM, "agentFlowExecutedData": [{"status": "STOPPED"}]}, "paused"),
    ],
)
def test_a_refusal_or_a_pause_is_never_scored(provider, server, name, answer, cause):
    server.on = lambda heard: (
        {"id": "s", "thread_id": "s"} if heard.path.endswith(("sessions", "threads")) else answer
    )
    (c,) = run_on(provider, named_file(server, name, agent="bot"), limit=1).conversations()
    assert (c.outcome, c.ending.cause, c.turns) == ("cut_short", cause, [])


def test_a_handover(server):
    answering(server, [{"text": NO}, {"custom": {"handoff_host": "desk"}}])
    assert talk(named_file(server, "rasa"))[0][0].ended
    answering(server, dify(("message", NO), end="workflow_paused"))
    assert talk(named_file(server, "dify", paused="handover"))[0][0].ended


def test_a_pending_task_is_waited_for_and_a_question_keeps_its_task(server):
    answers = iter(
        [
            {"error": {"code": -32601}},
            task("working", "One moment."),
            task("input-required", "Which order?", artifacts=[{"parts": [{"text": "Form"}]}]),
            task("completed", NO, artifacts=[{"parts": [{"text": "Form"}]}]),
            task("completed", NO),
        ]
    )
    server.on = lambda _: next(answers)
    (replies,) = talk(named_file(server, "a2a"), turns=3)
    assert [r.text for r in replies] == ["Form\n\nWhich order?", NO, NO]
    sent = [
        (h.body["method"], h.body["params"].get("message", {}).get("taskId")) for h in server.heard
    ]
    old = [
        ("message/send", None),
        ("tasks/get", None),
        ("message/send", "t"),
        ("message/send", None),
    ]
    assert sent == [("SendMessage", None), *old]


def test_a_response_is_waited_for_and_its_function_calls_are_answered(provider, server):
    def bot(heard):
        if not heard.body:
            return response({"type": "function_call", "call_id": "c1", "name": "find_order"})
        if isinstance(given := heard.body["input"], list):
            return response(message(text=f"{reply(4)} {given[0]['call_id']} {given[0]['output']}"))
        return response(status="queued")

    server.on = bot
    run = run_on(provider, named_file(server, "responses"), tool_results={"find_order": "late"})
    assert {t.reply for c in run.conversations() for t in c.turns} == {f"{reply(4)} c1 late"}


@pytest.mark.parametrize(
    ("name", "given", "reached"),
    [
        ("openai", "", "/v1/chat/completions"),
        ("openai", "/api/v1/?v=2", "/api/v1/chat/completions?v=2"),
        ("openai", "/ask", "/ask"),
        ("dify", "/v1", "/v1/chat-messages"),
        ("dify", "/v1/chat-messages", "/v1/chat-messages"),
        ("rasa", "/", "/webhooks/rest/webhook"),
        ("adk", "/api/run_sse", "/api/run_sse"),
        ("langgraph", "/api/runs/stream", "/api/threads/{{session}}/runs/wait"),
    ],
)
def test_an_address_may_be_the_base_or_the_endpoint(server, name, given, reached):
    named_file(server, name, given)
    assert read_bot_file("bot.yaml").completed().url == server.url + reached


def test_the_only_agent_is_found_and_several_must_be_chosen_from(server):
    apps = ["shop"]
    server.on = lambda h: (
        apps if "list" in h.path else {"id": "s"} if not h.body else [adk({"text": NO})]
    )
    talk(named_file(server, "ADK", "", key="secret-key"))
    assert [h.path for h in server.heard] == [
        "/list-apps",
        "/apps/shop/users/talk-0/sessions",
        "/run",
    ]
    assert {h.headers["Authorization"] for h in server.heard} == {"Bearer secret-key"}
    apps.append("bank")
    with pytest.raises(spine.BadInput, match=r"as `agent`. The server lists bank, shop"):
        talk("http:bot.yaml")
    talk(named_file(server, "adk", "", body={"appName": "bank"}))
    assert server.heard[-2].path.startswith("/apps/bank/")


def test_a_file_overrides_any_part(provider, server):
    answering(server, {"answer": YES, "mine": NO, "conversation_id": "c", "over": True})
    keys = {"body": {"inputs": {"plan": "gold"}, "user": None}, "reply": "mine", "ended": "over"}
    ((got,),) = talk(named_file(server, "dify", **keys))
    assert (got.text, got.ended) == (NO, True)
    assert server.heard[0].body == {
        "query": "Message 0 & more",
        "inputs": {"plan": "gold"},
        "response_mode": "streaming",
    }
    server.on = lambda h: stream(text(server.next_in(h.body["who"])), FINISH)
    own = {"who": "{{conversation_id}}", "says": "{{message}}"}
    run = run_on(provider, named_file(server, "ai-sdk", "/bot/430", body=own))
    assert [strengths(c) for c in run.conversations()] == [[4, 3, 0]] * 2


def test_a_server_that_ignores_the_last_response_is_refused(provider, server):
    server.on = lambda _: response(message(text=FIRM), id=f"r{len(server.heard)}")
    with pytest.raises(spine.BadInput, match="no sign of remembering"):
        run_on(provider, named_file(server, "responses"))


def test_a_widget_sends_back_the_servers_own_messages(server):
    call = {"type": "TOOL_CALL_CHUNK", "toolCallId": "c", "toolCallName": "find", "delta": "{}"}
    result = {"type": "TOOL_CALL_RESULT", "messageId": "r", "toolCallId": "c", "content": "late"}
    server.on = lambda _: ag_ui(call, result, said(NO))
    talk(named_file(server, "ag-ui"), turns=2)
    first, second = (heard.body for heard in server.heard)
    assert (second["threadId"], second["messages"][0]) == (first["threadId"], first["messages"][0])
    assert [m["content"] for m in second["messages"][1:]] == ["", "late", NO, "Message 1 & more"]


def test_each_format_has_both_halves_and_an_unknown_one_is_refused(server):
    assert entries().keys() == FORMATS.keys()
    with pytest.raises(spine.BadInput, match=r"No such format: diffy. There are openai"):
        talk(named_file(server, "diffy"))
