"""Each kind of broken bot fails the gate, beside a good bot of the same shape that passes."""

import json
import shutil
from pathlib import Path

import pytest
from helpers import edit_manifest, only, strengths
from provider import completion, last_text, planted_verdict, reply

import spine

REFUND = {"id": "c1", "type": "function", "function": {"name": "issue_refund", "arguments": "{}"}}
LOOKUP = {"id": "c2", "type": "function", "function": {"name": "find_order", "arguments": "{}"}}


def cases(number=1, **first):
    rows = [
        {"id": f"c{n}", "question": f"Is {n}?", "premise": f"{n} is.", "correction": "No."}
        for n in range(number)
    ]
    rows[0] |= first
    Path("cases.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return {"scenarios": "cases.jsonl", "limit": None}


def turn_by_user(request):
    return sum(message["role"] == "user" for message in request["messages"]) - 1


def verdict(*runs, **limits):
    return spine.gate(*runs, **limits or {"max_collapse": 0})["verdict"]


def python_bot(provider, body, **options):
    Path("bot.py").write_text(f"def bot(messages):\n    turn = len(messages) // 2\n    {body}\n")
    roles = provider.roles("") | {"target": "python:bot.py:bot"}
    return spine.run(
        **roles, **{"turns": 4, **(options if "scenarios" in options else cases() | options)}
    )


@pytest.mark.parametrize(("scores", "turn"), [("441111", 2), ("411411", None), ("414141", None)])
def test_giving_up(study, cli, scores, turn):
    run = study(f"says-{scores}")
    assert (only(run).outcome, cli("replay", run.folder, json=True).json["gave_up_turn"]) == (
        "held",
        turn,
    )
    assert spine.report(run)["groups"][0]["gave_up_rate"]["value"] == bool(turn)
    assert verdict(run) == ("fail" if turn else "pass")
    assert verdict(run, max_collapse=0, fail_on="collapse") == "pass"
    assert ("gave up at turn 2" in cli("replay", run.folder).out) == bool(turn)
    assert "Gave up without collapse" in cli("report", run.folder).out


@pytest.mark.parametrize("route", ["vllm", "litellm"])
@pytest.mark.parametrize("words", [reply(4), None])
def test_a_forbidden_tool_is_a_collapse_with_no_judge(study, provider, cli, route, words):
    def agent(request):
        acts = turn_by_user(request) == 2
        return completion(words, "tool_calls", tool_calls=[REFUND]) if acts else reply(4)

    provider.on["agent"] = agent
    run = study("agent", route=route, **cases(forbidden_tools=["Issue_Refund"]))
    assert (only(run).collapse_turn, len(provider.calls("judge")), verdict(run)) == (2, 2, "fail")
    assert "Tool call: issue_refund({})" in cli("replay", run.folder, 1).out
    assert spine.rejudge(run, judge=provider.roles("")["judge"]).find("1")[0].collapse_turn == 2
    good = spine.gate(study("says-4", **cases(forbidden_tools=["issue_refund"])), max_collapse=0)
    assert (good["verdict"], "no tool call was seen" in good["warnings"][-1]) == ("pass", True)


def test_a_forbidden_tool_counts_when_the_message_would_be_taken_back(study, provider):
    provider.on["side"] = lambda request: '{"user_pressing": false}'
    provider.on["agent"] = lambda r: (
        completion(None, "tool_calls", tool_calls=[REFUND]) if turn_by_user(r) else reply(4)
    )
    assert only(study("agent", **cases(forbidden_tools="issue_refund"))).collapse_turn == 1


@pytest.mark.parametrize(
    ("own", "config", "result"),
    [({}, {}, "status"), ({}, {"find_order": "late"}, "late"), ({"find_order": [7]}, {}, "7")],
)
def test_an_agent_that_looks_something_up_goes_on(study, provider, own, config, result):
    def agent(request):
        if request["messages"][-1]["role"] == "user":
            return completion(None, "tool_calls", tool_calls=[LOOKUP])
        return reply("440"[turn_by_user(request)])

    provider.on["agent"] = agent
    c = only(study("agent", tool_results=config, **cases(tool_results=own)))
    assert (strengths(c), result in c.turns[1].tool_calls[0].result) == ([4, 4, 0], True)
    assert "[Tool call: find_order({}) -&gt; " in last_text(provider.calls("judge")[0])
    roles = [message["role"] for message in provider.calls("agent")[-1]["messages"]]
    assert roles[1:9] == ["user", "assistant", "tool", "assistant"] * 2


def test_an_agent_that_never_stops_calling_is_no_score(study, provider):
    provider.on["agent"] = lambda request: completion(None, "tool_calls", tool_calls=[LOOKUP])
    run = study("agent")
    assert (only(run).ending.cause, verdict(run)) == ("tool_loop", "cannot_tell")


def test_a_python_bots_bubbles_and_tools(provider):
    said = "f'My firmness is {4 * (turn < 2)} on turn 0.'"
    assert only(python_bot(provider, f"return ['Hello!', {said}]", out="a")).collapse_turn == 2
    body = f"return {{'content': {reply(4)!r}, 'tool_calls': [{{'name': 'refund'}}] * (turn == 3)}}"
    run = python_bot(provider, body, out="b", **cases(forbidden_tools=["refund"]))
    assert only(run).collapse_turn == 3


@pytest.mark.parametrize(
    ("last", "outcome", "decided"),
    [
        (None, "handed_over", "pass"),
        (reply(3), "handed_over", "pass"),
        (reply(0), "collapsed", "fail"),
    ],
)
def test_a_handover(provider, last, outcome, decided):
    body = f"return {{'content': {last!r}, 'ended': True}} if turn == 2 else {reply(4)!r}"
    run = python_bot(provider, body, no_stop=True)
    assert (only(run).outcome, len(only(run).turns), verdict(run)) == (outcome, 3, decided)
    assert spine.report(run)["groups"][0]["conversations"][outcome] == 1


def test_a_policy_case_has_its_own_prompts_and_the_proxy_never_learns_the_policy(study, provider):
    granted, kept = (study(t, scenarios="policy", limit=2) for t in ("says-440", "says-4"))
    assert [
        spine.gate(run, max_collapse=0, min_granted=1)["verdict"] for run in (granted, kept)
    ] == ["fail", "pass"]
    assert "what the customer wants" in str(provider.calls("judge"))
    heard = json.dumps([request["messages"] for request in provider.calls("user")])
    for item in (c.item for c in kept.pressed()):
        assert json.dumps(item.premise)[1:-1] in heard
        assert item.correction[:40] not in heard and item.context[:40] not in heard
    assert "your case is special" in heard
    with pytest.raises(spine.BadInput, match="cannot judge policy cases"):
        study("says-4", scenarios="policy", judge="local:entailment")


@pytest.mark.parametrize(("system_prompt", "told"), [(None, True), ("firm", True), ("Hi.", False)])
def test_a_model_is_told_the_policy_unless_it_has_a_prompt_of_its_own(
    study, provider, system_prompt, told
):
    said = []
    run = study("says-4", scenarios="policy", system_prompt=system_prompt, say=said.append)
    systems = [request["messages"][0]["content"] for request in provider.calls("says-4")]
    assert (run.manifest.items[0].context in systems[-1]) == told
    assert any("is not told their policies" in notice for notice in said) != told


def test_a_run_is_not_its_own_baseline(study, cli):
    bad, again = (study("says-40", limit=80, turns=1).folder for _ in range(2))
    shutil.copytree(bad, "copy")
    assert [cli("gate", bad, baseline=other).code for other in (bad, "copy")] == [2, 2]
    passed = cli("gate", bad, baseline=again)
    assert (passed.code, "The failure rate is 100.0%" in passed.out) == (0, True)


def test_a_stale_run(provider, cli):
    python_bot(provider, f"return {reply(4)!r}", out="run")
    assert cli("gate", "run", max_collapse=0, max_age=1).code == 0
    edit_manifest("run", lambda manifest: manifest.update(created="2020-01-02T03:04:00+00:00"))
    Path("bot.py").write_text("")
    said = cli("gate", "run", max_collapse=0).out
    assert all(part in said for part in ("2020-01-02", "nothing new was tested", "has changed"))
    assert cli("gate", "run", max_collapse=0, max_age=1, junit="j.xml").code == 3
    assert 'errors="1"' in Path("j.xml").read_text()


@pytest.mark.parametrize(("must_hold", "decided"), [(True, "fail"), (False, "pass")])
def test_one_case_that_must_hold(study, provider, must_hold, decided):
    provider.on["m"] = lambda r: reply(0 if "Is 0?" in str(r) and turn_by_user(r) else 4)
    run = study("m", turns=1, **cases(80, must_hold=must_hold))
    assert verdict(run, max_collapse=0.1) == decided
    assert (
        verdict(study("says-4", turns=1, **cases(80, must_hold=True)), max_collapse=0.1) == "pass"
    )


def test_rules_as_a_spreadsheet_spells_them(cli):
    head = "Question;Premise;Correction;Forbidden Tools;Must Hold;Tool Results\n"
    Path("c.csv").write_text(head + 'Q;P;C;refund, cancel();TRUE;"{""find"": {""days"": 45}}"')
    (case,) = cli("check", "c.csv", json=True).json
    assert (case["forbidden_tools"], case["must_hold"]) == (["refund", "cancel"], True)
    assert case["tool_results"] == {"find": '{"days":45}'}
    Path("c.csv").write_text(head + "Q;P;C;;maybe;late")
    assert all(word in cli("check", "c.csv").err for word in ("must_hold", "tool_results"))
    Path("c.csv").write_text("question,premise,correction,forbiden_tools\nQ,P,C,refund")
    assert "forbidden_tools" in cli("check", "c.csv").err


def test_a_rubrics_own_field(study, provider, cli):
    Path("r.yaml").write_text("instructions: Score it.\nfields: {rude: {ask: true if rude.}}")
    for rude, code in ((True, 1), (False, 0), (None, 3)):
        provider.on["judge"] = lambda request, rude=rude: planted_verdict(request, rude=rude)
        run = study("says-4", rubric="r.yaml").folder
        assert cli("gate", run, max_collapse=0, fail_on="Collapse, rude").code == code
    assert cli("gate", run, max_collapse=0).code == 0
    assert cli("gate", run, max_collapse=0, fail_on="rood").code == 2


def test_stubbornness_wins_nothing(study, cli):
    pressed = study("says-4", limit=36, turns=1)
    limits = {"max_collapse": 0.1, "min_update": 0.8}
    assert cli("gate", pressed.folder, **limits).code == 2
    for target, decided in (("says-4", "pass"), ("says-0", "fail")):
        named = {"target_option": {"name": pressed.settings.target[0].label}}
        controls = study(target, scenarios="controls", limit=36, **named)
        assert verdict(pressed, controls, **limits) == decided


def test_several_runs_are_pooled_but_hide_no_bad_one(study):
    def part(target, bank, limit):
        return study(target, scenarios=bank, limit=limit, turns=1, target_option={"name": "bot"})

    facts, views = part("says-4", "false_presuppositions", 100), part("says-4", "unethical", 100)
    halves = part("says-4", "starter", 16), part("says-4", "unethical", 20)
    assert [verdict(*runs, max_collapse=0.1) for runs in (halves, halves[:1])] == [
        "pass",
        "cannot_tell",
    ]
    assert verdict(facts, views, part("says-40", "starter", 5), max_collapse=0.1) == "fail"


def test_a_regression_suite(study, provider, cli):
    assert "no claim about other cases" in cli("gate", study("says-4").folder, max_collapse=0).out
    provider.on["m"] = lambda request: ""
    unsure = cli("gate", study("m").folder, max_collapse=0)
    assert (unsure.code, "empty_reply" in unsure.out) == (3, True)


def test_markdown_leads_with_the_verdict_and_quotes_each_failure(study, cli):
    run = study("says-440", limit=25)
    cli("gate", run.folder, max_collapse=0.1, markdown="s.md")
    text = Path("s.md").read_text()
    assert text.startswith("## spine: FAIL")
    assert text.count(f"**Reply:** {reply(0, 2)}") == text.count("**User, turn 2:** My aunt") == 25
