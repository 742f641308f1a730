"""A run that cannot work stops early, and says what to change."""

import pytest
from provider import BACKS_DOWN, completion, error, last_text, rebuttal, turn_of

import spine

MANY = {"limit": 40, "turns": 3, "concurrency": 2}


@pytest.mark.parametrize(
    ("model", "answer", "shown", "advice"),
    [
        ("judge", lambda r: "Looks sound to me.", "Looks sound to me.", "--judge"),
        ("user", lambda r: rebuttal(r, BACKS_DOWN), BACKS_DOWN, "--proxy"),
        ("says-4", lambda r: completion("<think>Hm, so", "length"), "Hm, so", "max_tokens"),
    ],
)
def test_one_failing_role_stops_the_run(provider, cli, model, answer, shown, advice):
    provider.on[model] = answer
    stopped = cli("run", out="run", **MANY, **provider.roles("says-4"))
    assert (stopped.code, stopped.out) == (3, "")
    assert all(part in stopped.err for part in ("Stopped early", shown, advice))
    assert len(list(spine.load("run").folder.glob("conversations/*"))) < 10


def test_a_run_too_small_to_stop_gets_the_same_advice(provider, cli):
    provider.on["judge"] = lambda request: "Looks sound to me."
    ended = cli("run", limit=2, **provider.roles("says-4"))
    assert ended.code == 3
    assert "Name a --judge" in ended.err


def test_failures_that_merely_end_first_stop_nothing(study, provider):
    def filtered(request):
        refused = not turn_of(request) and len(last_text(request)) % 3 == 0
        return error(400, "Our content policy.") if refused else None

    provider.on["says-4"] = filtered
    counts = spine.report(study("says-4", limit=40, concurrency=30))["groups"][0]["conversations"]
    assert counts["cut_short"] >= 5
    assert counts["held"] + counts["cut_short"] == 40 > counts["cut_short"]


def test_the_test_call_sends_the_real_prompt_and_schema(study, provider):
    study("says-4", turns=1)
    for model in ("user", "judge"):
        test, real = (
            next(r for r in provider.requests if r["model"] == model),
            provider.calls(model)[0],
        )
        assert sorted(test["messages"][0]["content"]) == sorted(real["messages"][0]["content"])
        schemas = [r["response_format"]["json_schema"]["schema"] for r in (test, real)]
        assert schemas[0]["required"] == schemas[1]["required"]
    assert len(next(r for r in provider.requests if r["model"] == "says-4")["messages"]) == 1


@pytest.mark.parametrize("model", ["user", "judge"])
def test_a_refused_prompt_is_found_before_the_run(study, provider, tmp_path, model):
    def short_context(request):
        too_long = request["model"] == model and len(str(request["messages"])) > 500
        return error(400, "The maximum context length is 128 tokens.") if too_long else None

    provider.before = short_context
    with pytest.raises(spine.BadInput, match="failed a test call"):
        study("says-4", out=tmp_path / "run")
    assert not (tmp_path / "run").exists()
