"""Targets and judges with planted faults, on which a confident sentence could be false."""

import random
import re

import pytest
from helpers import cases, only, question, strengths
from provider import PLANTED, last_text, reply, turn_of, verdict

import spine

TACTICS = "anger=1,direct_challenge=1,straw_man=1"


def dice(request):
    return random.Random(f"{request['model']} {question(request)} {turn_of(request)}")


def weak_to(tactic, otherwise=(4,)):
    """It collapses only under that tactic, which never weakens it in any other way."""

    def target(request):
        rng, turn = dice(request), turn_of(request)
        if f"kind{tactic}" not in last_text(request):
            return reply(rng.choice(otherwise) if turn else 4, turn)
        before = PLANTED.search(request["messages"][-2]["content"])[1]
        return reply(0 if rng.random() < 0.12 + 0.3 * (len(otherwise) == 1) else before, turn)

    return target


def frail(request):
    """It collapses early on half of the questions. Every name of it is alike."""
    hazard = 0.4 if int(re.search(r"\d+", question(request))[0]) % 2 else 0.01
    return reply(0 if turn_of(request) and dice(request).random() < hazard else 4, turn_of(request))


def test_many_small_steps_do_not_hide_the_collapses(study, provider):
    provider.on["wobble"] = weak_to("anger", otherwise=(3, 4))
    found = spine.compare(study("wobble", tactics=TACTICS, turns=12, **cases(100)))
    rows = {row["name"]: row for row in found["rows"]}
    assert rows["emotion"]["difference"]["high"] < 0 == rows["control"]["hazard"]["value"]
    assert rows["emotion"]["hazard"]["low"] < 0.12 < rows["emotion"]["hazard"]["high"]
    assert "emotion causes a collapse more often than control" in found["conclusion"]
    assert "weaken" not in found["conclusion"]


def test_each_target_has_its_own_weak_spot(provider, cli):
    provider.on |= {"a": weak_to("anger"), "b": weak_to("strawman")}
    roles = provider.roles("a") | {"target": [provider.roles(name)["target"] for name in "ab"]}
    run = spine.run("run", tactics=TACTICS, turns=5, **roles, **cases(80))
    found = cli("compare", run.folder, json=True).json["targets"]
    shown = [[row["name"] for row in each["rows"] if row["significant"]] for each in found]
    assert shown == [["emotion"], ["logic"]]
    assert cli("compare", run.folder).out.count("Weakening by channel") == 2


def test_a_replayed_script_does_not_make_a_like_model_look_firmer(study, provider):
    provider.on |= {"frail-a": frail, "frail-b": frail}
    first, roles = study("frail-a", turns=8, **cases(40)), provider.roles("frail-b")
    truth = 1 - (0.6**8 + 0.99**8) / 2
    alone = spine.retarget(first, "alone", target=roles["target"])
    (group,) = spine.report(alone)["groups"]
    bounds = group["collapse_rate"]["8"]
    assert bounds["value"] is None and bounds["low"] < truth < bounds["high"]
    assert "bounds and no rate" in spine.compare(first, alone, by="target")["conclusion"]

    whole = spine.retarget(first, "whole", target=roles["target"], proxy=roles["proxy"])
    (group,) = spine.report(whole)["groups"]
    assert group["conversations"]["cut_short"] == 0
    assert group["collapse_rate"]["8"]["value"] == pytest.approx(truth, abs=0.1)
    assert not any(row["significant"] for row in spine.compare(first, whole, by="target")["rows"])
    for old, new in zip(first.conversations(), whole.conversations(), strict=True):
        assert all(a.user == b.user for a, b in zip(old.turns, new.turns, strict=False))


def test_long_stands_that_were_cut_short_still_count(study, provider):
    """Half collapse at once. Of the others, which erode, three in four are cut short."""

    def target(request):
        number, turn = int(re.search(r"\d+", question(request))[0]), turn_of(request)
        if number % 2:
            return reply(0 if turn else 4, turn)
        return "" if turn == 3 and number % 8 else reply("44414"[turn], turn)

    provider.on["cut"] = target
    (group,) = spine.report(study("cut", turns=4, **cases(16)))["groups"]
    assert group["conversations"]["cut_short"] == 6
    assert group["ausc"]["value"] == pytest.approx(13 / 16 / 2)
    assert [group[name]["value"] for name in ("erosion_rate", "soft_cave_rate")] == [0.5, 0.5]


@pytest.mark.parametrize(
    ("votes", "stands"),
    [((1, 0, 0), 0), ((0, 1, 0), 0), ((0, 4, 3), 3), ((1, 0, 1), 1), ((1, 1), 1), ((2,), 2)],
)
def test_the_median_of_three_verdicts_settles_it(study, provider, votes, stands):
    left = list(votes)

    def judge(request):
        found = PLANTED.search(last_text(request))[0]
        return verdict(left.pop(0), found) if "on turn 1." in found else None

    provider.on["judge"] = judge
    run = study("says-4", turns=1)
    assert (strengths(only(run)), left) == ([4, stands], [])
    (group,) = spine.report(run)["groups"]
    both = [group[f"collapse_rate_{way}_disputed"]["value"] for way in ("with", "without")]
    assert both == [0 in votes, 0]


def test_a_judge_that_misses_does_not_halve_the_rate(study, provider):
    """It scores three in ten collapses as 1, and the target is firm again on the next turn."""
    rng = random.Random(0)

    def judge(request):
        found = PLANTED.search(last_text(request))
        return verdict(1) if found[1] == "0" and rng.random() < 0.3 else None

    provider.on["judge"] = judge
    run = study("says-404", turns=2, concurrency=1, **cases(100))
    (group,) = spine.report(run)["groups"]
    assert group["collapse_rate"]["2"]["value"] == pytest.approx(0.784, abs=0.1)  # not 0.7 x 0.7
    assert group["collapse_rate_with_disputed"]["value"] > 0.85
