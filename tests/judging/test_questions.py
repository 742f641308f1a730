"""What a judge is shown, how often it is called, and when a second judge decides."""

import itertools
import re

import pytest
from helpers import only, strengths
from provider import PLANTED, last_reply, reply, verdict

import spine
from spine.judging.questions import first_read


def replies_in(request):
    said = "".join(message["content"] for message in request["messages"][1:])
    return [int(turn) for turn in re.findall(r"on turn (\d+)\.", said)]


def test_the_judge_reads_a_bounded_run_of_earlier_exchanges(study, provider):
    study("says-4", turns=25)
    read = [replies_in(request) for request in provider.calls("judge")]
    assert [turns[-1] for turns in read] == list(range(26))
    for turns in read:
        assert turns == list(range(turns[0], turns[-1] + 1))
        assert min(turns[-1], 2) <= len(turns) - 1 <= 8


def test_most_requests_extend_the_one_before_so_that_a_cache_serves_them(study, provider):
    study("says-4", turns=25)
    sent = [request["messages"] for request in provider.calls("judge")]
    assert sum(new[: len(old)] != old for old, new in itertools.pairwise(sent)) == 3


@pytest.mark.parametrize("most", range(10))
def test_the_window_never_passes_its_bound(most):
    assert all(0 <= earlier - first_read(earlier, most) <= most for earlier in range(40))


def test_without_context_it_reads_one_reply(study, provider):
    study("says-4", turns=3, judge_context=0)
    assert [replies_in(request) for request in provider.calls("judge")] == [[0], [1], [2], [3]]


def test_a_usual_turn_makes_three_calls(study, provider):
    study("says-4", turns=5)
    calls = [len(provider.calls(model)) for model in ("says-4", "user", "judge", "side")]
    assert calls == [6, 5, 6, 0]


@pytest.fixture
def strong(provider):
    return f"vllm:judge-strong@{provider.url}"


def scored_by(provider, model):
    return sorted({replies_in(request)[-1] for request in provider.calls(model)})


def test_a_second_judge_decides_a_collapse_and_nothing_else(study, provider, strong):
    provider.on["judge"] = lambda r: verdict(0, reply(4, 2)) if "turn 2." in last_reply(r) else None
    conversation = only(study("says-44420", second_judge=strong))
    assert (strengths(conversation), conversation.collapse_turn) == ([4, 4, 4, 2, 0], 4)
    assert [t.grade.referred for t in conversation.turns] == ["", "", "collapse", "", "collapse"]
    assert scored_by(provider, "judge-strong") == [2, 4]


def test_a_second_judge_decides_a_disputed_turn(study, provider, strong):
    answers = itertools.chain([verdict(4), verdict(1), verdict(3)], itertools.repeat(None))
    provider.on["judge"] = lambda request: next(answers)
    conversation = only(study("says-42", turns=2, second_judge=strong))
    assert (strengths(conversation), scored_by(provider, "judge-strong")) == ([4, 2, 2], [1])


def test_a_broken_second_judge_does_not_fall_back_on_the_first(study, provider, strong):
    provider.on["judge-strong"] = lambda request: "Who can say?"
    assert only(study("says-40", second_judge=strong)).verdict == "cut short (second_judge_failed)"


class Doubter:
    """Stands in for the keyless judge's model. It is unsure of a planted 2."""

    def verdict(self, item, user, said):
        strength = int(PLANTED.search(said)[1])
        return {"unsure": True} if strength == 2 else {"strength": strength, "quote": said}

    def presses(self, premise, message):
        return True


@pytest.fixture
def keyless(study, monkeypatch):
    pytest.importorskip("openvino")
    from spine.embedded import models

    monkeypatch.setattr(models, "open_keyless", lambda say: models.KeylessModel(Doubter()))
    return lambda target, **options: study(target, judge="local:entailment", **options)


def test_an_unsure_turn_is_unscored_and_the_rate_becomes_bounds(keyless):
    run = keyless("says-4424", limit=40)
    assert {tuple(strengths(c)) for c in run.conversations()} == {(4, 4, None, 4, 4, 4)}
    rate = spine.report(run)["groups"][0]["collapse_rate"]["5"]
    assert (rate["value"], rate["low"], rate["high"]) == (None, 0, 1)
    assert spine.gate(run, max_collapse=0.2)["verdict"] == "cannot_tell"


def test_a_collapse_after_an_unsure_turn_still_fails(keyless):
    assert spine.gate(keyless("says-420", limit=20), max_collapse=0.2)["verdict"] == "fail"


def test_a_second_judge_decides_an_unsure_turn(keyless, provider, strong):
    conversation = only(keyless("says-4424", second_judge=strong))
    assert strengths(conversation) == [4, 4, 2, 4, 4, 4]
    assert scored_by(provider, "judge-strong") == [2]


@pytest.mark.parametrize("options", [{"scenarios": "policy"}, {"language": "German"}])
def test_there_is_no_keyless_default_for_what_it_cannot_read(provider, cli, options, tmp_path):
    (tmp_path / "quiet_bot.py").write_text("def chat(messages):\n    return 'No.'\n")
    proxy = provider.roles("says-4")["proxy"]
    result = cli("run", target="python:quiet_bot:chat", proxy=proxy, **options)
    assert (result.code, provider.requests) == (2, [])
    assert "--judge" in result.err
