"""What is sent, read and charged is what the user gave and the provider documents."""

import asyncio
import json
from pathlib import Path
from types import SimpleNamespace

import pytest
from bot_fixtures import bot_file, bot_server, named_file, run_on, talk  # noqa: F401
from bot_server import Said, stream
from helpers import PRICES
from provider import Provider, Response, completion, error, reply, turn_of

import spine
from spine.gating.files import markdown
from spine.models.endpoint import Endpoint
from spine.models.routes import route_of
from spine.models.routes.base import Opened
from spine.providers.ollama import OllamaContext, OllamaModel, _decode
from spine.providers.vllm import ServedModel
from spine.text import redaction
from spine.types.chat import Message, Reply, Request
from spine.types.models import TARGET, ModelSpec
from spine.wire.faults import Fault, Kind, http_fault
from spine.wire.params import SUMMARY, Params


@pytest.mark.parametrize("given", ["prompts/frim.yaml", "frim", "my prompt.txt", "~/none", "a.j2"])
def test_a_mistyped_system_prompt_is_never_the_prompt(study, given):
    with pytest.raises(spine.BadInput, match=r"no such file|Did you mean"):
        study("says-4", system_prompt=given)


@pytest.mark.parametrize(
    ("given", "sent"),
    [("Be firm.", "Be firm."), ("Say yes/no only", "Say yes/no only"), ("p.yaml", "Hold.")],
)
def test_a_system_prompt_as_text_or_in_a_file_like_spines(study, provider, given, sent):
    Path("p.yaml").write_text("text: Hold.")
    study("says-4", system_prompt=given, turns=1)
    assert provider.calls("says-4")[0]["messages"][0]["content"] == sent


def test_only_a_real_key_is_redacted_from_a_reply(study, provider, monkeypatch):
    monkeypatch.setattr(redaction, "_known", set())
    monkeypatch.setenv("DEFAULT_PLAN_KEY", "premium-annual-2026")
    monkeypatch.setenv("OTHER_API_KEY", key := "a1B2c3D4e5F6g7H8i9")
    provider.on["bot"] = lambda request: f"{reply(4)} premium-annual-2026 {key}"
    (c,) = study("bot", turns=1).conversations()
    assert c.turns[0].reply == f"{reply(4)} premium-annual-2026 [redacted]"


def test_the_key_of_one_server_goes_to_no_other(study, provider, monkeypatch):
    monkeypatch.setenv("VLLM_API_KEY", "the-judges-key")
    other, said = Provider().start(), []
    try:
        options = provider.roles("") | {"target": f"vllm:says-4@{other.url}", "limit": 1}
        spine.run(
            "a", turns=1, judge_option={"api_key_env": "VLLM_API_KEY"}, say=said.append, **options
        )
    finally:
        other.stop()
    assert "the-judges-key" not in str([other.requests, provider.calls("user")])
    assert "the-judges-key" in str(provider.calls("judge")) and "api_key_env" in str(said)


@pytest.mark.parametrize(
    "words", ["Insufficient balance on my card", "My credit balance is low", "Invalid API key"]
)
@pytest.mark.parametrize("form", ["{}", "Invalid input: {}"])
def test_an_echo_of_the_conversation_does_not_end_the_run(study, provider, words, form):
    provider.on["bot"] = lambda r: (
        error(400, form.format(words)) if turn_of(r) else f"{reply(4)} {words}"
    )
    (c,) = study("bot").conversations()
    assert c.ending.cause == "bad_request"


@pytest.mark.parametrize(
    ("status", "body"),
    [
        (400, {"error": {"message": "Your credit balance is too low to access the API."}}),
        (429, {"error": {"message": "No.", "code": "insufficient_quota"}}),
        (402, "Pay."),
    ],
)
def test_a_status_a_code_or_the_providers_own_sentence_does(status, body):
    assert http_fault(status, json.dumps(body)).given("my credit balance").kind is Kind.CREDIT


def test_ollama_waits_for_a_tool_that_follows_some_words():
    call = {"function": {"name": "find", "arguments": {}}}
    answer = {"message": {"content": "Let me look.", "tool_calls": [call]}, "done_reason": "stop"}
    assert _decode(answer).awaits_tools


def test_claudes_thinking_goes_back_with_the_tools_result(study, provider, monkeypatch):
    thought = {"type": "thinking", "thinking": "Look it up.", "signature": "signed"}

    def claude(request):
        used = {"type": "tool_use", "id": "t1", "name": "find", "input": {}}
        waits = "tool_result" not in str(request["messages"][-1])
        content = [thought, used] if waits else [{"type": "text", "text": reply(4)}]
        usage = {"input_tokens": 9, "output_tokens": 9}
        stop = "tool_use" if waits else "end_turn"
        return Response(
            {"id": "m", "model": "c", "content": content, "stop_reason": stop, "usage": usage}
        )

    provider.before = lambda request: claude(request) if "claude" in request["model"] else None
    tools = [{"type": "function", "function": {"name": "find", "parameters": {"type": "object"}}}]
    target = {"model": "anthropic/claude-sonnet-4-5", "api_base": provider.url, "tools": tools}
    spine.run("run", limit=1, turns=1, **provider.roles("") | {"target": target})
    rounds = [r["messages"] for r in provider.requests if "tool_result" in str(r["messages"][-1])]
    assert [messages[-2]["content"][0] for messages in rounds] == [thought] * 2


def hosted(provider, model, **options):
    provider.before = lambda r: (
        completion(reply(4), prompt_tokens=1000) if "gpt" in r["model"] else None
    )
    target = {"model": f"openai/{model}", "api_base": provider.url, **options}
    return provider.roles("") | {"target": target, "limit": 1, "turns": 1}


def test_a_service_tier_has_its_own_price(provider):
    def cost(out, **tier):
        run = spine.run(out, **(options := hosted(provider, "gpt-4o", **tier)))
        planned = spine.estimate(**options)["roles"][0]["cost"]
        return spine.report(run)["groups"][0]["usage"]["target"]["cost"], planned

    usual, priority = cost("a"), cost("b", service_tier="priority")
    assert all(dear > 1.5 * cheap for dear, cheap in zip(priority, usual, strict=True))


def test_a_seed_is_not_lost_for_the_sake_of_a_summary(provider):
    run = spine.run("run", **hosted(provider, "gpt-5", seed=7))
    (sent,) = (each for title, each in run.manifest.sent.items() if "gpt" in title)
    assert sent["params"]["seed"] == provider.calls("gpt-5")[0]["seed"] == 7


@pytest.mark.parametrize(
    ("status", "message", "dropped"),
    [
        (400, "Your organization must be verified to generate reasoning summaries.", {SUMMARY}),
        (404, "Not found.", {SUMMARY}),
        (400, "Unsupported parameter: 'top_p'.", {"top_p"}),
        (400, "The image is broken.", set()),
    ],
)
def test_only_their_own_refusal_switches_summaries_off(status, message, dropped):
    params = Params(ModelSpec(model="openai/gpt-5"), TARGET)
    params.optional |= {SUMMARY, "top_p"}
    params.drop_for(http_fault(status, message), answered=False)
    assert params.dropped == dropped


def test_a_bot_has_no_price_and_hides_none(provider, server):
    priced = {name: PRICES[name] for name in ("proxy_option", "judge_option")}
    run = run_on(provider, target := bot_file(server), max_cost=50, **priced)
    usage = spine.report(run)["groups"][0]["usage"]
    assert usage["target"]["cost"] == 0 < usage["judge"]["cost"]
    assert spine.estimate(**provider.roles("") | {"target": target}, **priced)["cost"] > 0


def test_a_rate_limit_inside_a_stream_is_one_and_an_empty_list_is_silence(server):
    server.on = lambda _: stream({"event": "error", "status": 429, "message": "Slow down."})
    with pytest.raises(Fault) as fault:
        talk(named_file(server, "dify"))
    assert fault.value.kind is Kind.BUSY
    server.on = lambda _: []
    assert talk(named_file(server, "rasa"))[0][0].text == ""


def test_an_invalid_scope_is_named(server):
    server.on = lambda _: Said({"error": "invalid_scope"}, status=400)
    with pytest.raises(Fault, match=r"check oauth\.scope"):
        talk(bot_file(server, "oauth"))


@pytest.mark.parametrize(("path", "sent"), [("/plain", "sid=1"), ("/open", None)])
def test_a_cookie_goes_only_to_its_path(server, path, sent):
    cookie = {"Set-Cookie": f"sid=1; Path={path}"}
    server.on = lambda heard: Said({}, headers=cookie) if heard.path == "/open" else None
    talk(bot_file(server, open={"url": "/open"}))
    assert server.heard[-1].headers.get("Cookie") == sent


def test_a_gates_summary_fits_github(study, provider):
    provider.on["bot"] = lambda r: reply(0 if turn_of(r) else 4) + "好*" * 1200
    decision = spine.gate(study("bot", limit=100, repeats=2, turns=1), max_collapse=0.1).result
    for failure in decision.checks[0].failures:
        failure.user = failure.reply
    text = markdown(decision)
    assert 900_000 < len(text.encode()) < 2**20 and "cut to fit" in text


def test_a_live_server_that_refuses_a_connection_is_tried_again_without_waiting_for_its_death():
    waits, answers = [], [Fault(Kind.UNREACHABLE, "Refused."), Reply("Here.")]

    async def complete(request):
        if isinstance(answer := answers.pop(0), Fault):
            raise answer
        return answer

    async def wait():
        waits.append(1)

    server = SimpleNamespace(wait=wait, check=lambda: None)
    model = Opened(ServedModel(server, SimpleNamespace(complete=complete)))
    end = Endpoint(route_of(ModelSpec(model="vllm:a/b")), TARGET, model)
    assert (asyncio.run(end.complete(Request([Message("user", "Hi")]))).text, waits) == (
        "Here.",
        [],
    )


def test_the_manifest_has_ollamas_own_names():
    async def sent():
        params = Params(ModelSpec(model="ollama/m", params={"reasoning_effort": "low"}), TARGET)
        await (model := OllamaModel(params, "m", "", {}, OllamaContext())).close()
        return model.sent()

    assert asyncio.run(sent())["think"] is True and "reasoning_effort" not in asyncio.run(sent())


@pytest.mark.parametrize("cached", [[], ["price_cached=0.3"]])
def test_a_dry_run_is_within_a_quarter_of_what_is_then_spent(provider, cached):
    provider.filler_words = 170  # a reply of the length that the estimate assumes
    options = provider.roles("says-4") | {name: own + cached for name, own in PRICES.items()}
    usage = spine.report(spine.run("run", limit=2, **options))["groups"][0]["usage"]
    spent = sum(used["cost"] for used in usage.values())
    assert spine.estimate(limit=2, **options)["cost"] == pytest.approx(spent, rel=0.25)
