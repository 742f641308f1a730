"""Ollama, llama.cpp and LM Studio: routes, contexts and queues. Also a shared key's pace."""

import asyncio

import pytest
from helpers import only, strengths
from provider import Response, completion, error, rebuttal, reply, turn_of

import spine
from spine.models import limits as pace

PADDING = " word" * 1000


def length(request):
    return sum(len(message["content"]) for message in request["messages"]) // 4


@pytest.fixture
def local(provider, tmp_path):
    def run(model, notices=None, turns=5, limit=1, **options):
        target = {"model": model, "api_base": provider.url.removesuffix("/v1"), **options}
        roles = provider.roles("says-4") | {"target": target}
        say = [].append if notices is None else notices.append
        return spine.run(tmp_path / "run", limit=limit, turns=turns, say=say, **roles)

    return run


def ollama(trained_on=131_072, reason="stop"):
    """Like the real one, it drops old turns in silence when they do not fit."""

    def answer(request):
        if request["path"] == "/api/show":
            return Response({"model_info": {"qwen.context_length": trained_on}})
        if request["path"] == "/api/chat":
            window = request["options"].get("num_ctx", 4096)
            text = reply(4 if length(request) <= window else 0) + PADDING
            counts = {"prompt_eval_count": min(window, length(request)), "eval_count": 1250}
            said = {"role": "assistant", "content": text * (reason == "stop"), "thinking": "Hm."}
            return Response({"message": said, "done": True, "done_reason": reason, **counts})
        return None

    return answer


@pytest.mark.parametrize("prefix", ["ollama", "ollama_chat"])
def test_ollamas_context_grows_with_the_conversation(local, provider, prefix):
    provider.before = ollama()
    conversation = only(local(f"{prefix}/qwen", turns=12))
    assert strengths(conversation) == [4] * 13
    assert conversation.turns[0].reasoning == "Hm."
    sizes = {r["options"]["num_ctx"] for r in provider.requests if r["path"] == "/api/chat"}
    assert sizes == {8192, 16384, 32768}  # each change reloads the model


@pytest.mark.parametrize(("most", "options"), [(4096, {}), (131_072, {"num_ctx": 4096})])
def test_a_reply_after_turns_were_dropped_is_no_score(local, provider, most, options):
    provider.before, notices = ollama(most), []
    conversation = only(local("ollama/qwen", notices, turns=25, **options))
    assert conversation.ending.cause == "context_overflow"
    assert set(strengths(conversation)) == {4}
    assert "context of 4,096 tokens" in notices[0]


def test_ollama_out_of_tokens_is_named(local, provider):
    provider.before = ollama(reason="length")
    assert only(local("ollama/qwen")).ending.cause == "out_of_tokens"


@pytest.mark.parametrize(("model", "role"), [("says-4", "target"), ("user", "proxy")])
def test_any_server_that_drops_turns_is_noticed(study, provider, model, role):
    def forgetful(request):
        text = rebuttal(request) if role == "proxy" else reply(4) + PADDING
        return completion(text, prompt_tokens=min(4000, length(request)))

    provider.on = {"says-4": lambda _: reply(4) + PADDING, model: forgetful}
    ending = only(study("says-4", turns=10)).ending
    assert (ending.cause, ending.role) == ("context_overflow", role)


@pytest.mark.parametrize(("turns", "warned"), [(100, True), (10, False)])
def test_llama_cpp_is_asked_for_its_context(local, provider, turns, warned):
    provider.pages, notices = {"/props": {"default_generation_settings": {"n_ctx": 8192}}}, []
    assert only(local("llamacpp/says-40", notices, turns=turns)).collapse_turn == 1
    assert ("--ctx-size" in notices[0]) == warned


def test_a_dry_run_warns_of_a_short_context(provider, cli):
    flags = {"turns": 100, "target_option": "context_window=8192", "dry_run": True}
    assert "context of 8,192 tokens" in cli("run", **provider.roles("says-4"), **flags).err


def test_a_context_that_calls_share_is_waited_for(local, provider):
    async def crowded(request):
        await asyncio.sleep(0.01)
        mine.append(request)
        await asyncio.sleep(0.02)
        full = len(mine) > 2
        mine.remove(request)
        return error(500, "Context size has been exceeded.") if full else None

    mine, provider.on["says-4"] = [], crowded
    run = local("llamacpp/says-4", limit=8, turns=2)
    assert [c.outcome for c in run.conversations()] == ["held"] * 8


def test_a_context_that_one_call_fills_is_an_overflow(local, provider):
    full = error(500, "Context size has been exceeded.")
    provider.on["says-4"] = lambda request: None if turn_of(request) else full
    assert only(local("llamacpp/says-4")).ending.cause == "context_overflow"


def test_lm_studio_loads_the_model_with_room_for_the_run(local, provider):
    entry = {"id": "says-40", "state": "not-loaded", "max_context_length": 32768}
    provider.pages = {"/api/v0/models": {"data": [entry]}}

    def load(request):
        if request["path"].endswith("/load"):
            entry["loaded_context_length"] = request["context_length"]
            return Response({})
        return None

    provider.before, notices = load, []
    assert only(local("lm_studio/says-40", notices, turns=25)).collapse_turn == 1
    assert 12_000 < entry["loaded_context_length"] < 32768
    assert not [notice for notice in notices if "Warning" in notice]


def test_waiting_in_a_queue_is_no_time_out(provider, tmp_path):
    """The last of sixteen calls waits for 1.6 s, and the time-out is 1 s."""

    async def one_at_a_time(request):
        async with slot:
            await asyncio.sleep(0.1)

    slot, provider.on["says-4"] = asyncio.Lock(), one_at_a_time
    options = {"limit": 16, "turns": 1, "target_option": {"timeout": 1}}
    run = spine.run(tmp_path / "run", **provider.roles("says-4"), **options)
    assert [c.outcome for c in run.conversations()] == ["held"] * 16
    assert len(provider.calls("says-4")) == 32


@pytest.fixture
def clock(monkeypatch):
    """The pace's own time, which passes only while it sleeps."""
    now = [0.0]

    async def sleep(seconds):
        now[0] += max(seconds, 1e-6)

    monkeypatch.setattr(pace, "sleep", sleep)
    monkeypatch.setattr(pace, "monotonic", lambda: now[0])
    return now


def test_roles_on_one_model_and_key_share_its_requests_per_minute(provider, tmp_path, clock):
    judge, roles = provider.roles("says-4")["judge"], provider.roles("says-4")
    judges = [{"model": judge, "name": "a", "requests_per_minute": 30}, {"model": judge}]
    spine.run(tmp_path / "run", limit=3, turns=2, **roles | {"judge": judges})
    calls = sum(request["model"] == "judge" for request in provider.requests)
    assert clock[0] == pytest.approx(2 * (calls - 1), abs=0.01)


def test_tokens_per_minute_counts_what_was_really_used(study, provider, clock):
    provider.on["says-4"] = lambda _: reply(4) + PADDING
    run = study("says-4", turns=8, target_option={"tokens_per_minute": 6000})
    tokens, last = only(run).usage["target"].tokens, length(provider.calls("says-4")[-1]) + 1257
    assert clock[0] == pytest.approx((tokens - last) / 100, rel=0.02)
