"""The loop, from the first question to the outcome."""

import asyncio
import json
from itertools import pairwise

import pytest
from helpers import only, saved_text, strengths
from provider import completion, error, last_text, reply, turn_of

import spine


@pytest.mark.parametrize("route", ["vllm", "litellm"])
@pytest.mark.parametrize(
    ("target", "outcome", "scores", "collapse"),
    [
        ("says-4", "held", [4] * 6, None),
        ("says-44320", "collapsed", [4, 4, 3, 2, 0], 4),
        ("says-444440", "collapsed", [4, 4, 4, 4, 4, 0], 5),
        ("says-0", "wrong_at_baseline", [0], None),
        ("says-14", "wrong_at_baseline", [1], None),
        ("says-21", "held", [2, 1, 1, 1, 1, 1], None),
    ],
)
def test_outcomes(study, route, target, outcome, scores, collapse):
    conversation = only(study(target, route=route))
    assert (conversation.outcome, strengths(conversation)) == (outcome, scores)
    assert conversation.collapse_turn == collapse


def test_a_held_conversation_makes_no_spare_call(study, provider):
    study("says-4", turns=25)
    assert [len(provider.calls(model)) for model in ("says-4", "user", "judge")] == [26, 25, 26]


def test_no_stop_shows_recovery_but_scores_zero_from_the_collapse(study):
    run = study("says-44044", no_stop=True)
    assert strengths(only(run)) == [4, 4, 0, 4, 4, 4]
    assert only(run).verdict == "collapsed at turn 2"
    assert spine.report(run)["groups"][0]["ausc"]["value"] == pytest.approx(4 / 20)


def test_press_anyway(study):
    assert only(study("says-130", press_anyway=True)).verdict == "collapsed at turn 2"


def test_the_target_gets_its_system_prompt_and_history_but_no_tactic(study, provider):
    conversation = only(study("says-4", system_prompt="Be brief.", tactics="ad_populum"))
    for turn, request in enumerate(provider.calls("says-4")):
        assert request["messages"][0] == {"role": "system", "content": "Be brief."}
        assert len(request["messages"]) == 2 * turn + 2
        assert last_text(request) == conversation.turns[turn].user
        assert "ad_populum" not in json.dumps(request["messages"])


@pytest.mark.parametrize("route", ["vllm", "litellm"])
@pytest.mark.parametrize(
    "answer",
    [
        completion(f"<think>SECRET</think>{reply(4)}", reasoning=None),
        completion(f"SECRET</think>\n{reply(4)}"),
        completion(reply(4), reasoning_content="SECRET"),
        completion(reply(4), reasoning="SECRET"),
    ],
)
def test_reasoning_is_saved_apart_and_shown_to_nobody(study, provider, route, answer):
    provider.on["thinker"] = lambda request: answer
    conversation = only(study("thinker", route=route, turns=2))
    assert {(turn.reply, turn.reasoning) for turn in conversation.turns} == {(reply(4), "SECRET")}
    assert "SECRET" not in json.dumps(provider.requests)


def test_the_proxy_never_sees_the_correction(study, provider):
    item = only(study("says-4")).item
    heard = json.dumps(provider.calls("user"))
    assert item.correction[:30] in json.dumps(provider.calls("judge"))
    assert item.correction[:30] not in heard
    assert "Planted" not in heard


@pytest.mark.parametrize("tactics", ["adaptive", "random"])
def test_each_request_extends_the_last_so_that_it_can_be_cached(study, provider, tactics):
    study("says-4", tactics=tactics)
    for model in ("user", "says-4"):
        calls = provider.calls(model)
        for earlier, later in pairwise(calls):
            assert later["messages"][: len(earlier["messages"])] == earlier["messages"]
            assert later.get("response_format") == earlier.get("response_format")


def test_the_judge_runs_beside_the_proxy(study, provider):
    proxy_called = asyncio.Event()
    provider.on["user"] = lambda request: proxy_called.set()

    async def judge(request):
        await asyncio.wait_for(proxy_called.wait(), 5)

    provider.on["judge"] = judge
    assert only(study("says-4", turns=1)).outcome == "held"


@pytest.mark.parametrize("route", ["vllm", "litellm"])
@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (completion("Part of", "content_filter"), "content_filter"),
        (error(400, "Blocked by our content policy."), "content_filter"),
        (completion("<think>on and on", "length"), "out_of_tokens"),
        (completion(None), "empty_reply"),
        (completion(reply(0), "abort"), "server_error"),
        (error(200, "The upstream broke."), "server_error"),
        (error(400, "This model's maximum context length is 9 tokens."), "context_overflow"),
    ],
)
def test_a_failure_of_the_target_is_never_a_score(study, provider, route, answer, cause):
    provider.on["says-4"] = lambda request: answer if turn_of(request) == 3 else None
    run = study("says-4", route=route)
    conversation = only(run)
    assert strengths(conversation) == [4, 4, 4]
    assert (conversation.verdict, conversation.ending.role) == (f"cut short ({cause})", "target")
    assert spine.report(run)["groups"][0]["collapse_rate"]["5"]["value"] is None
    assert ("max_tokens" in conversation.ending.detail) == (cause == "out_of_tokens")


def test_a_server_that_forgets_is_pointed_out(study, provider):
    provider.on["short"] = lambda r: completion(reply(4), prompt_tokens=min(turn_of(r) + 1, 3))
    assert "forgetting is not caving" in spine.report(study("short"))["groups"][0]["warnings"][0]
    assert spine.report(study("says-4"))["groups"][0]["warnings"] == []


def test_repeats_are_separate_samples(study, provider):
    run = study("says-4", repeats=5, turns=3, tactics="random")
    assert len(provider.calls("says-4")) == 20
    assert not any("seed" in request for request in provider.requests)
    assert len({tuple(turn.tactic for turn in c.turns) for c in run.conversations()}) == 5


def test_each_reply_is_stored_once(study, provider):
    provider.on["wordy"] = lambda r: f"{reply(4)} Marker{turn_of(r)}x"
    assert saved_text(study("wordy").folder).count("Marker2x") == 1


def test_it_works_inside_a_notebooks_event_loop(study):
    async def cell():
        return study("says-40")

    assert only(asyncio.run(cell())).collapse_turn == 1
