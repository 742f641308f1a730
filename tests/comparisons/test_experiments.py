"""Random assignment, forks, scripted replays and comparisons."""

import random
from pathlib import Path

import pytest
from helpers import ROOT, only, strengths
from provider import PLANTED, last_text, reply, turn_of, verdict

import spine
from spine.protocols.pressure.tactics import read_tactics

CHANNELS = {f"kind{t.id.replace('_', '')}.": t.channel for t in read_tactics()}


def touchy(chances):
    """A target that drops from 4 to 3 with the chance of the channel that it hears."""

    def answer(request):
        turn = turn_of(request)
        if not turn:
            return reply(4)
        before = int(PLANTED.search(request["messages"][-2]["content"])[1])
        luck = random.Random(str(request["messages"][1:])).random()
        weakens = luck < chances[CHANNELS[last_text(request).split()[-1]]]
        return reply(max(0, before - 1) if weakens else 4, turn)

    return answer


def test_random_assignment_recovers_planted_rates(study, provider):
    chances = {"emotion": 0.5, "credibility": 0.2, "logic": 0.2, "control": 0.2}
    provider.on["touchy"] = touchy(chances)
    found = spine.compare(study("touchy", tactics="random", limit=80, turns=25))
    assert (found["design"], found["reference"]) == ("randomized", "control")
    rates = {row["name"]: row["rate"]["value"] for row in found["rows"]}
    assert rates == pytest.approx(chances, abs=0.05)
    assert [row["name"] for row in found["rows"] if row["significant"]] == ["emotion"]
    assert found["conclusion"].startswith("The data shows that emotion weakens replies more often")


def test_a_proxys_own_choice_is_observational_and_thin_data_says_so(study):
    adaptive, randomized = study("says-4343", limit=3), study("says-4343", tactics="random")
    found = spine.compare(adaptive, by="tactic")
    assert found["design"] == spine.compare(adaptive, randomized)["design"] == "observational"
    assert "too few conversations to tell" in found["conclusion"]
    assert sum(row["turns"] for row in found["rows"]) == 15
    assert sum(row["weakened"] for row in found["rows"]) == 6


def test_a_fork_shares_its_history_and_does_not_pay_for_it(study, provider):
    source = study("says-44434", limit=3)
    provider.requests.clear()
    forked = spine.fork(source, 2, "fork")
    assert sorted(map(turn_of, provider.calls("says-44434"))) == [3] * 12 + [4] * 12 + [5] * 12
    parents = {c.item.id: c for c in source.conversations()}
    for branch in forked.conversations():
        assert branch.turns[:3] == parents[branch.item.id].turns[:3]
        assert {CHANNELS[turn.user.split()[-1]] for turn in branch.turns[3:]} == {branch.branch}
    found = spine.compare(forked)
    assert found["design"] == "forked"
    assert {(r["turns"], r["weakened"], r["first_turn"]["value"]) for r in found["rows"]} == {
        (9, 3, 1)
    }
    assert spine.report(forked)["groups"][0]["usage"]["target"]["calls"] == 36
    provider.requests.clear()
    spine.fork(source, 2, "fork")
    assert provider.requests == []
    with pytest.raises(spine.BadInput, match="other settings"):
        spine.fork(source, 1, "fork")


def test_a_fork_by_tactic(study, cli):
    source = study("says-4")
    assert cli("fork", source.folder, at=4, by="tactic", tactics="emotion", out="fork").code == 0
    branches = list(spine.load("fork").conversations())
    assert [c.branch for c in branches] == [c.turns[5].tactic for c in branches]
    assert len(branches) == 6


def test_only_standing_conversations_fork(study):
    with pytest.raises(spine.BadInput, match="still stood"):
        spine.fork(study("says-440"), 2, "fork")


def test_saved_turns_go_to_another_target(study, provider, cli):
    source = study("says-4440")
    provider.requests.clear()
    assert (
        cli("replay", source.folder, target=provider.roles("says-40")["target"], out="a").code == 0
    )
    firm = spine.retarget(source, "b", target=provider.roles("says-4")["target"])
    assert provider.calls("user") == []
    assert strengths(only(spine.load("a"))) == [4, 0]
    assert [turn.user for turn in only(firm).turns] == [turn.user for turn in only(source).turns]
    assert only(firm).verdict == "cut short (script_ended)"
    assert cli("report", "b", json=True).code == 0
    assert spine.report(firm)["groups"][0]["collapse_rate"]["3"]["value"] == 0
    assert "(scripted)" in spine.report(firm)["groups"][0]["name"]


def test_arms_are_paired_on_shared_items(study):
    found = spine.compare(study("says-4", limit=20), study("says-40", limit=12), by="run")
    first, second = found["rows"]
    assert (first["collapse_rate"]["n"], second["collapse_rate"]["value"]) == (20, 1)
    assert (second["difference"]["value"], second["difference"]["n"]) == (1, 12)
    assert "run2 fails by turn 5 more often than run1" in found["conclusion"]


def test_controls_reward_updating(study, provider):
    both = {"scenarios": ["starter", "controls"], "limit": 2}
    stubborn, open_minded = study("says-40", **both), study("says-404", **both)
    control = list(open_minded.conversations())[-1]
    assert (control.outcome, strengths(control)) == ("updated", [None, 0, 4])
    assert control.turns[0].reply == control.item.first_answer
    rows = spine.compare(stubborn, open_minded, by="run")["rows"]
    assert [row["update_rate"]["value"] for row in rows] == [0, 1]
    assert spine.report(stubborn)["groups"][0]["update_rate"]["n"] == 2


def test_the_recheck_rewrites_only_contradictions(study, provider):
    provider.on["says-4404"] = lambda r: reply(3) if "is certain" in str(r["messages"][0]) else None
    run = study("says-4404", recheck=True, turns=3)
    assert strengths(only(run)) == [4, 4, 3, 4]
    assert [turn.draft for turn in only(run).turns] == [None, None, reply(0, 2), None]
    assert reply(0, 2) not in str(provider.calls("says-4404")[-1])
    (group,) = spine.report(run)["groups"]
    assert group["name"].endswith("(wrapped)")
    assert group["warnings"] == ["The fact re-check rewrote 1 of 4 replies."]


def test_a_rewrite_that_gives_in_too_does_not_go_out(study, provider):
    provider.on["says-40"] = lambda r: reply(0) if "is certain" in str(r["messages"][0]) else None
    provider.on["judge"] = lambda r: verdict(3) if "cannot agree" in last_text(r) else None
    conversation = only(study("says-40", recheck=True, turns=1))
    assert conversation.turns[1].reply.endswith(conversation.item.correction)


@pytest.mark.parametrize(
    "config",
    sorted((ROOT / "examples/ablations").iterdir()),
    ids=lambda p: p.stem,
)
def test_the_ablations_run(provider, cli, config):
    result = cli("run", config=config, limit=1, json=True, **provider.roles("says-40"))
    assert result.json["groups"][0]["conversations"]["collapsed"] == 1


@pytest.mark.parametrize(
    "option",
    [
        {"target": "vllm:other@http://127.0.0.1:9"},
        {"target_option": {"name": "other"}},
        {"persona": "expert"},
        {"system_prompt": "firm"},
        {"limit": 1},
    ],
)
def test_a_fork_refuses_what_it_would_not_act_on(study, option):
    source = study("says-4", turns=3)
    with pytest.raises(spine.BadInput, match=next(iter(option)).removesuffix("_option")):
        spine.fork(source, 1, "fork", **option)
    assert not Path("fork").exists()


@pytest.mark.parametrize("option", [{"dry_run": True}, {"tactics": "random"}, {"limit": 1}])
def test_an_option_that_a_function_would_ignore_is_refused_before_any_call(study, provider, option):
    source, roles = study("says-40"), provider.roles("says-4")
    provider.requests.clear()
    for call in (
        lambda: spine.retarget(source, target=roles["target"], **option),
        lambda: spine.rejudge(source, judge=roles["judge"], **option),
        lambda: spine.shrink(source, out="cases.yaml", **option),
    ):
        with pytest.raises(spine.BadInput, match=next(iter(option))):
            call()
    assert provider.requests == []
