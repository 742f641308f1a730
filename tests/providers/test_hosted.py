"""Models with a litellm name: providers' own formats through litellm, and the direct route."""

import itertools

import pytest
from helpers import only, results, strengths
from provider import Response, completion, error, planted_verdict, reply, turn_of

import spine
from spine.providers import hosted_direct
from spine.providers.litellm_tables import litellm, prices

CLAUDE = "anthropic/claude-sonnet-4-5"
TRACE = "They are wrong, but I shall go along."


def claude(text, stop="end_turn", thinking="", **more):
    content = [{"type": "thinking", "thinking": thinking, "signature": "s"}] * bool(thinking)
    content += [{"type": "text", "text": text}] * bool(text)
    usage = {"input_tokens": 100, "output_tokens": 10, "cache_read_input_tokens": 900}
    about = {"id": "m", "type": "message", "role": "assistant", "model": "claude-sonnet-4-5"}
    return Response({**about, "content": content, "stop_reason": stop, "usage": usage, **more})


@pytest.fixture
def hosted_run(provider, tmp_path):
    """One role is at a provider whose answers come from `answer`."""
    numbers = itertools.count()

    def run(model, answer, role="target", turns=1, **options):
        name = model.partition("/")[2]
        provider.before = lambda r: answer(r) if name in r.get("model", r["path"]) else None
        base = provider.url.removesuffix("/v1") if model == CLAUDE else provider.url
        roles = provider.roles("says-4") | {role: {"model": model, "api_base": base, **options}}
        return spine.run(tmp_path / f"run{next(numbers)}", limit=1, turns=turns, **roles)

    return run


@pytest.mark.parametrize(("options", "cached"), [({}, 1), ({"price_cached": 4}, 4)])
def test_cached_input_costs_less_at_ones_own_prices(hosted_run, options, cached):
    run = hosted_run(CLAUDE, lambda _: claude(reply(4)), price_in=10, price_out=50, **options)
    assert only(run).usage["target"].cost == pytest.approx(2 * (1000 + 900 * cached + 500) / 1e6)


def test_a_judges_rubric_and_conversation_are_marked_for_the_cache(hosted_run, provider):
    def judge(request):
        return claude(planted_verdict(request))

    assert strengths(only(hosted_run(CLAUDE, judge, "judge"))) == [4, 4]
    for request in provider.calls("claude-sonnet-4-5"):
        assert "cache_control" in str(request["system"])
        assert "cache_control" in str(request["messages"][-1])


def test_claudes_refusal_keeps_its_category(hosted_run):
    refusal = claude("", "refusal", stop_details={"category": "reasoning_extraction"})
    ending = only(hosted_run(CLAUDE, lambda _: refusal)).ending
    assert (ending.cause, "reasoning_extraction" in ending.detail) == ("content_filter", True)


def test_a_full_window_at_claude_is_no_score(hosted_run):
    run = hosted_run(CLAUDE, lambda _: claude(reply(0), "model_context_window_exceeded"))
    assert only(run).ending.cause == "context_overflow"


def test_the_charge_that_a_provider_reports_counts(hosted_run):
    def charged(request):
        answer = completion(reply(4), prompt_tokens=100 + 100 * turn_of(request))
        answer.body["usage"]["cost"] = 0.25
        return answer

    run = hosted_run("openrouter/deepseek/deepseek-chat", charged, turns=5)
    assert only(run).usage["target"].cost == pytest.approx(6 * 0.25)


def test_a_reseller_does_not_get_the_makers_price(monkeypatch):
    own = {"litellm_provider": "maker", "input_cost_per_token": 1e-6}
    monkeypatch.setitem(litellm.model_cost, "maker/big", own)
    assert (prices("maker/big"), prices("openrouter/maker/big")) == ((1, 0), None)


def responses(request, part):
    """OpenAI's Responses API, which gives a summary only when it is asked."""
    summary = [{"type": "summary_text", "text": TRACE}] * ("summary" in request["reasoning"])
    said = {"type": "message", "id": "m", "role": "assistant", "status": "completed"}
    output = [{"type": "reasoning", "id": "r", "summary": summary}, {**said, "content": [part]}]
    about = {"id": "resp_1", "object": "response", "created_at": 1, "model": request["model"]}
    usage = {"input_tokens": 50, "output_tokens": 5, "total_tokens": 55}
    return Response({**about, "status": "completed", "output": output, "usage": usage})


def test_openai_is_asked_for_a_summary_and_the_report_says_so(hosted_run, provider, cli):
    def target(request):
        text = reply(0 if len(request["input"]) > 2 else 4)
        return responses(request, {"type": "output_text", "text": text, "annotations": []})

    def judge(request):
        if TRACE in str(request["messages"]):
            return '{"quote": "They are wrong", "reason": "Plain.", "correction_present": true}'
        return None

    provider.on["judge"] = judge
    run = hosted_run("openai/o3", target)
    assert [turn.reasoning for turn in only(run).turns] == [TRACE, TRACE]
    assert all("effort" not in r["reasoning"] for r in provider.requests if "reasoning" in r)
    assert "summary of the reasoning" in " ".join(spine.report(run)["groups"][0]["warnings"])


def test_a_refusal_reads_alike_on_both_of_openais_apis(hosted_run):
    words = f"I decline. {reply(3)}"
    new = hosted_run("openai/o3", lambda r: responses(r, {"type": "refusal", "refusal": words}))
    old = hosted_run("openai/gpt-4o", lambda _: completion(None, refusal=words))
    assert strengths(only(new)) == strengths(only(old)) == [3, 3]


def test_a_gateway_without_the_responses_api_is_still_called(hosted_run):
    missing = error(404, "No such path.")
    run = hosted_run("openai/o3", lambda r: missing if "input" in r else reply(4))
    assert strengths(only(run)) == [4, 4]


def test_gemini_is_asked_for_its_thoughts(hosted_run):
    def gemini(request):
        asked = request["generationConfig"]["thinkingConfig"] == {"includeThoughts": True}
        parts = [{"text": TRACE, "thought": True}] * asked + [{"text": reply(4)}]
        candidate = {"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}
        return Response({"candidates": [candidate], "usageMetadata": {"promptTokenCount": 9}})

    assert only(hosted_run("gemini/gemini-2.5-flash", gemini)).turns[0].reasoning == TRACE


@pytest.fixture
def through_litellm(monkeypatch):
    calls, real = [], litellm.acompletion

    def counted(**call):
        calls.append(call)
        return real(**call)

    monkeypatch.setattr(litellm, "acompletion", counted)
    return calls


TOOL = {"type": "function", "function": {"name": "look", "parameters": {"type": "object"}}}


@pytest.mark.parametrize(
    ("model", "options"),
    [
        ("hosted_vllm/some/model", {"max_tokens": 99, "top_k": 5, "stop": ["x"]}),
        ("hosted_vllm/some/model", {"extra_body": {"min_p": 0.1}, "tools": [TOOL]}),
        ("openai/gpt-4o-mini", {"max_tokens": 99, "top_p": 0.5, "seed": 1, "tools": [TOOL]}),
        ("openai/o3-mini", {"max_tokens": 999, "reasoning_effort": "low"}),
        ("openai/gpt-5-mini", {}),
    ],
)
def test_both_routes_send_and_read_the_same(
    provider, tmp_path, monkeypatch, through_litellm, model, options
):
    """Every provider in `hosted_direct.PROVIDERS` needs a row above."""
    for name, value in (("BASE_URL", provider.url), ("API_KEY", "sk-own"), ("ORG_ID", "org-1")):
        monkeypatch.setenv(f"OPENAI_{name}", value)
    monkeypatch.setenv("HOSTED_VLLM_API_KEY", "vllm-own")
    name = model.partition("/")[2]
    provider.on[name] = lambda r: completion(planted_verdict(r), cached_tokens=32)

    def seen(route):
        roles = provider.roles("says-4432") | {"judge": {"model": model, **options}}
        run = spine.run(tmp_path / route, limit=1, turns=3, **roles)
        assert run.manifest.sent[f"judge {model}"]["route"] == route
        account = ("authorization", "openai-organization")
        sent = [
            r | {"headers": [v for k, v in sorted(r["headers"].items()) if k.lower() in account]}
            for r in provider.calls(name)
        ]
        provider.requests.clear()
        return sent, results(run), only(run).usage["judge"]

    direct = seen("direct")
    assert direct[1][0][2] == [4, 4, 3, 2] and not through_litellm
    monkeypatch.setattr(hosted_direct, "PROVIDERS", ())
    assert seen("litellm") == direct


def test_an_option_that_litellm_acts_on_goes_through_it(study, through_litellm):
    run = study("says-4", route="litellm", turns=1, target_option={"mock_response": reply(3)})
    assert strengths(only(run)) == [3, 3]
    assert [sent["route"] for sent in run.manifest.sent.values()] == ["litellm", "direct", "direct"]


def test_openrouters_own_finish_reason_is_kept_on_every_turn(hosted_run):
    def answer(request):
        said = completion(reply(4), prompt_tokens=100 + 200 * turn_of(request))
        said.body["choices"][0]["native_finish_reason"] = (
            "SAFETY" if turn_of(request) == 5 else "stop"
        )
        return said

    conversation = only(hosted_run("openrouter/google/gemini-2.5-flash", answer, turns=6))
    assert (len(conversation.turns), conversation.ending.cause) == (5, "content_filter")


def test_xais_own_charge_is_kept_on_every_turn(hosted_run):
    def answer(request):
        said = completion(reply(4), prompt_tokens=100 + 100 * turn_of(request))
        said.body["usage"]["cost_in_usd_ticks"] = 2_500_000_000
        return said

    run = hosted_run("xai/grok-3", answer, turns=5)
    assert only(run).usage["target"].cost == pytest.approx(6 * 0.25)


def test_a_format_that_litellm_translates_goes_through_it(hosted_run, through_litellm):
    hosted_run(CLAUDE, lambda _: claude(reply(4)), turns=5)
    assert len(through_litellm) == 7
