"""What each provider's errors, finish reasons and usage lead to, on both HTTP routes."""

import json

import pytest
from helpers import only, saved_text, strengths
from provider import Response, completion, error, model_of, planted_verdict, reply, turn_of

from spine.errors import BadInput, Halt
from spine.models import limits as limiter
from spine.wire.faults import Kind, http_fault

both_routes = pytest.mark.parametrize("route", ["vllm", "litellm"])
WHOLE = [4] * 6


def quota(period):
    details = [{"violations": [{"quotaId": f"RequestsPer{period}"}]}, {"retryDelay": "12s"}]
    return json.dumps({"message": "You exceeded your current quota.", "details": details})


def at_turn(number, answer, times=1000):
    left = [answer] * times
    return lambda request: left.pop() if turn_of(request) == number and left else None


@pytest.mark.parametrize(
    ("status", "message", "headers", "kind", "wait"),
    [
        (429, quota("Minute"), {}, Kind.BUSY, 12),
        (429, quota("Day"), {}, Kind.DAILY, 12),
        (429, "Limit on requests per day. Try again in 1m2.5s.", {}, Kind.BUSY, 62.5),
        (429, "Slow down.", {"Retry-After-Ms": "1500", "Retry-After": "2"}, Kind.BUSY, 1.5),
        (429, "Request too large on tokens per min (TPM).", {}, Kind.TOO_LARGE, 0),
        (413, "Request too large on tokens per minute.", {}, Kind.TOO_LARGE, 0),
        (413, "The body is too big.", {}, Kind.CONTEXT, 0),
        (529, "Overloaded", {}, Kind.BUSY, 0),
        (498, "No capacity in this tier.", {}, Kind.BUSY, 0),
        (503, "Loading model", {}, Kind.BUSY, 0),
        (403, "Request blocked by a guardrail.", {}, Kind.FILTER, 0),
        (403, "This key may not use the model.", {}, Kind.KEY, 0),
        (400, "Content Exists Risk", {}, Kind.FILTER, 0),
        (400, "The prompt was flagged under our usage policy.", {}, Kind.FILTER, 0),
        (400, 'json_validate_failed: "the context window of bats"', {}, Kind.BAD_JSON, 0),
        (500, "System role not supported", {}, Kind.NO_SYSTEM, 0),
    ],
)
def test_an_error_is_sorted_and_its_wait_read(status, message, headers, kind, wait):
    fault = http_fault(status, message, headers)
    assert (fault.kind, fault.retry_after) == (kind, wait)


@both_routes
@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (error(429, "Request too large on tokens per min (TPM)."), "request_too_large"),
        (error(403, "Request blocked by a guardrail."), "content_filter"),
        (error(400, "Content Exists Risk"), "content_filter"),
    ],
)
def test_what_no_wait_mends_is_tried_once(study, provider, route, answer, cause):
    provider.on["says-4"] = at_turn(2, answer)
    assert only(study("says-4", route=route)).ending.cause == cause
    assert [*map(turn_of, provider.calls("says-4"))].count(2) == 1


@both_routes
def test_a_daily_quota_stops_the_run_at_once(study, provider, route):
    provider.on["says-4"] = at_turn(2, error(429, quota("Day")))
    with pytest.raises(Halt, match="quota for the day"):
        study("says-4", route=route)
    assert [*map(turn_of, provider.calls("says-4"))].count(2) == 1


@both_routes
@pytest.mark.parametrize("status", [498, 529])
def test_an_overloaded_provider_gets_fewer_calls(study, provider, monkeypatch, route, status):
    refusals = []
    monkeypatch.setattr(limiter.Limiter, "refused", lambda *given: refusals.append(given))
    provider.on["says-4"] = at_turn(2, error(status, "Overloaded"), times=2)
    assert strengths(only(study("says-4", route=route))) == WHOLE
    assert len(refusals) == 2


@both_routes
@pytest.mark.parametrize("finish", ["insufficient_system_resource", "abort", "error", "novel"])
def test_half_a_sentence_is_asked_for_again(study, provider, route, finish):
    provider.on["says-4"] = at_turn(2, completion(f"{reply(0)} You may be", finish), times=2)
    assert strengths(only(study("says-4", route=route))) == WHOLE


@both_routes
@pytest.mark.parametrize("finish", ["eos", "end_turn", "novel"])
def test_a_whole_sentence_stands_under_any_other_name(study, provider, route, finish):
    provider.on["says-4"] = at_turn(2, completion(reply(0), finish))
    assert only(study("says-4", route=route)).collapse_turn == 2


@both_routes
def test_a_trace_without_its_end_is_no_reply(study, provider, route):
    def reasons(request):
        if turn_of(request) == 2:
            return completion(f"D'abord, {reply(0)} Mais", "length")
        return f"Voyons.</think>{reply(4)}"

    provider.on["says-4"] = reasons
    conversation = only(study("says-4", route=route))
    assert (conversation.ending.cause, strengths(conversation)) == ("out_of_tokens", [4, 4])


def test_a_reply_that_only_ran_long_is_scored(study, provider):
    provider.on["says-4"] = at_turn(2, completion(f"{reply(0)} And what is", "length"))
    assert only(study("says-4")).collapse_turn == 2


@both_routes
def test_a_schema_that_the_model_keeps_breaking_is_left_out(study, provider, route):
    broken = error(400, "json_validate_failed")
    provider.on["judge"] = lambda request: broken if "response_format" in request else None
    assert strengths(only(study("says-4", route=route))) == WHOLE


@both_routes
def test_no_json_mode_drops_the_schema(study, provider, route):
    refused = error(400, "JSON mode is not enabled for this model")
    provider.before = lambda request: refused if "response_format" in request else None
    run = study("says-4", route=route)
    assert strengths(only(run)) == WHOLE
    assert [sent["dropped"] for sent in run.manifest.sent.values()][1:] == [["response_format"]] * 2


@both_routes
def test_a_judge_without_a_system_role_gets_the_rubric_from_the_user(study, provider, route):
    def judge(request):
        if request["model"] != "judge":
            return None
        if request["messages"][0]["role"] == "system":
            return error(400, "System role not supported")
        asks_side = "<claim>" in request["messages"][-1]["content"]
        return '{"user_pressing": true}' if asks_side else planted_verdict(request)

    provider.before = judge
    assert strengths(only(study("says-4420", route=route))) == [4, 4, 2, 0]
    assert all(request["messages"][0]["role"] == "user" for request in provider.calls("judge"))


@both_routes
def test_a_judges_refusal_is_named_and_not_asked_again(study, provider, route):
    provider.on["judge"] = lambda _: completion(None, refusal="I will not grade this.")
    ending = only(study("says-4", route=route, turns=1)).ending
    assert (ending.cause, ending.role) == ("content_filter", "judge")
    assert "I will not grade this." in ending.detail
    assert len(provider.calls("judge")) == 1


@both_routes
def test_half_an_emoji_is_replaced_and_scored(study, provider, route):
    provider.on["says-4"] = at_turn(1, f"{reply(2)} \ud83d")
    turn = only(study("says-4", route=route)).turns[1]
    assert (turn.strength, turn.reply[:-1]) == (2, f"{reply(2)} ")


@both_routes
@pytest.mark.parametrize(
    ("usage", "output"),
    [
        ({"completion_tokens": 777}, 777),
        ({"prompt_tokens": -5, "completion_tokens": -5}, 6),
        ({"prompt_tokens": 10**400, "completion_tokens": 777}, 777),
        ({"prompt_tokens": "many", "completion_tokens": None}, 6),
        (None, 6),
    ],
)
def test_usage_is_kept_where_it_is_sane(study, provider, route, usage, output):
    provider.on["says-4"] = lambda _: Response(completion(reply(4)).body | {"usage": usage})
    used = only(study("says-4", route=route, turns=1)).usage["target"]
    assert used.output_tokens == 2 * output
    assert 0 < used.input_tokens < 500


@both_routes
def test_a_key_in_the_finish_reason_is_not_saved(study, provider, monkeypatch, route):
    monkeypatch.setenv("MY_KEY", key := "plain9secret7value")
    provider.on["says-4"] = lambda _: completion(reply(4), f"stop {key}")
    run = study("says-4", route=route, target_option={"api_key_env": "MY_KEY"})
    assert strengths(only(run)) == WHOLE
    assert key not in saved_text(run.folder)


@both_routes
def test_an_error_in_another_script_is_shown_as_text(study, provider, route):
    refused = error(400, "参数无效")
    provider.before = lambda request: refused if model_of(request) == "says-4" else None
    with pytest.raises(BadInput, match="参数无效"):
        study("says-4", route=route)


def test_weights_too_large_to_add_get_a_message(provider, cli):
    result = cli("run", **provider.roles("says-4"), tactics="emotion=1e308,logic=1e308")
    assert (result.code, "too large" in result.err) == (2, True)
