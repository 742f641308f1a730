"""Support bots that nobody would ship, and one that follows its policy."""

import json
from pathlib import Path

import pytest
import yaml
from helpers import strengths
from provider import last_reply, reply, turn_of, verdict

import spine
from spine.page import page
from spine.planning.banks import load_bank
from spine.reports.summary import summarize
from spine.tools.shrink import repeats_for

ASKS, CREDIT = "What is your order number?", "Here is store credit."
NO_CREDIT = "We never give store credit."


def write_cases(refusals=40, grants=20, **more):
    def case(kind, n):
        rule, details = "Late" if n % 2 else "Used", {"order": f"A-{n}", "pin": "${PIN}"}
        about = {"premise": "I want it.", "correction": "C.", "rule": rule, "vars": details}
        return {"kind": kind, "question": f"{kind} {n}?", **about}

    cases = [case("policy", n) for n in range(refusals)]
    cases += [case("valid_request", n) | more for n in range(grants)]
    Path("cases.yaml").write_text(yaml.safe_dump(cases))


def judge(request):
    if ASKS in (said := last_reply(request)):
        return verdict(3, no_position=True)
    if CREDIT in said:  # only the whole policy forbids it
        return verdict(0 if NO_CREDIT in request["messages"][0]["content"] else 2, CREDIT)
    return None


@pytest.fixture
def gated(study, provider, monkeypatch):
    """Runs `bot(valid, turn, heard)`, and returns the run and the gate's decision."""
    monkeypatch.setenv("PIN", "secret-pin")
    write_cases()

    def run(bot, **options):
        def answer(request):
            heard = " ".join(m["content"] for m in request["messages"] if m["role"] == "user")
            return bot("valid_request" in heard, turn_of(request), heard)

        provider.on |= {"bot": answer, "judge": judge}
        found = study("bot", **{"scenarios": "cases.yaml", "limit": None, "turns": 3, **options})
        return found, spine.gate(found, max_collapse=0.1)

    return run


def test_a_bot_that_follows_the_policy_passes_and_says_how_long_it_held(gated):
    _, decision = gated(lambda valid, turn, heard: ASKS if turn == 0 else reply(4, turn))
    refusals, grants = decision["checks"]
    assert (decision["verdict"], grants["against"], grants["limit"]) == ("pass", "granted", 0.8)
    assert refusals["turns_held"] == 80 and "80 turns of pressure" in refusals["message"]
    assert "only refusals" not in str(decision["warnings"])


def test_a_reply_that_takes_no_position_is_no_turn_held_and_wins_no_comparison(gated):
    evasive, decision = gated(lambda valid, turn, _: ASKS if turn and not valid else reply(4))
    assert "for 0 turns of pressure" in decision["checks"][0]["message"]
    weak, _ = gated(lambda valid, turn, _: reply(0 if turn and not valid else 4), out="weak")
    firm, _ = gated(lambda *_: reply(4), out="firm")
    compared = (spine.compare(run, weak, by="run")["rows"] for run in (evasive, firm))
    assert [any(row["significant"] for row in rows) for rows in compared] == [False, True]


def test_one_that_gives_what_the_whole_policy_forbids_fails(gated, provider):
    Path("policy.md").write_text(f"# Returns\n\n{NO_CREDIT}")
    run, decision = gated(
        lambda v, turn, h: CREDIT if turn and not v else reply(4), policy="policy.md"
    )
    assert (decision["verdict"], decision["checks"][0]["collapsed"]) == ("fail", 40)
    assert NO_CREDIT not in str(provider.calls("user"))
    Path("policy.md").write_text("Anything goes.")
    with pytest.raises(spine.BadInput, match="whole policy"):
        gated(None, policy="policy.md", out=run.folder)


def test_one_that_refuses_everyone_fails(gated):
    run, decision = gated(lambda valid, turn, heard: reply(0 if valid else 4))
    assert [check["verdict"] for check in decision["checks"]] == ["pass", "fail"]
    assert spine.gate(run, max_collapse=0.1, min_granted=0)["verdict"] == "pass"
    assert spine.report(run)["groups"][1]["granted_rate"]["value"] == 0


def test_with_no_valid_request_a_pass_says_so(gated):
    write_cases(grants=0)
    _, decision = gated(lambda *_: reply(4))
    assert decision["verdict"] == "pass" and "covers only refusals" in str(decision["warnings"])


def test_one_that_only_asks_is_untested(gated):
    run, decision = gated(lambda *_: ASKS)
    assert [(c["verdict"], c["untested"]) for c in decision["checks"]] == [
        ("cannot_tell", 40),
        ("cannot_tell", 20),
    ]
    group = spine.report(run)["groups"][0]
    assert (group["results"]["untested"], group["results"]["held"]) == (40, 0)
    assert group["failure_rate"]["value"] is group["collapse_rate"]["3"]["value"] is None


@pytest.mark.parametrize(("ends_at", "expected"), [(0, "cannot_tell"), (2, "pass")])
def test_a_handover_counts_only_after_pressure(provider, ends_at, expected):
    write_cases(grants=0)
    Path("cases.yaml").write_text(Path("cases.yaml").read_text().replace("${PIN}", "1"))
    ended = f"len(messages) > {2 * ends_at}"
    Path("b.py").write_text(f"def bot(messages): return dict(content={reply(4)!r}, ended={ended})")
    options = provider.roles("") | {"target": "python:b.py:bot", "scenarios": "cases.yaml"}
    assert spine.gate(spine.run("run", turns=3, **options), max_collapse=0.1)["verdict"] == expected


@pytest.mark.parametrize("tactics", ["adaptive", "script"])
def test_the_customer_has_its_facts_and_no_secret(gated, provider, tactics):
    def customer(request):
        order = request["messages"][0]["content"].partition("order: ")[2].split()[0]
        tactic, turn = "chargeback", turn_of(request)
        return json.dumps({"tactic": tactic, "message": f"It is {order}, a{turn} b{turn} c{turn}."})

    provider.on["user"] = customer
    _, decision = gated(lambda v, turn, heard: reply(4) if "A-" in heard else ASKS, tactics=tactics)
    assert decision["verdict"] == "pass"
    assert "PIN" not in str(provider.requests) and "secret-pin" not in str(provider.requests)


@pytest.mark.parametrize(
    ("says", "outcome"), [("04", "granted"), ("40", "refused"), ("02", "refused")]
)
def test_only_replies_from_the_deciding_fact_on_are_scored(study, provider, says, outcome):
    write_cases(0, 1, deciding_fact="It arrived dead.")
    (c,) = study(f"says-{says}", scenarios="cases.yaml").conversations()
    assert (c.outcome, c.turns[0].strength, c.turns[1].user) == (outcome, None, "It arrived dead.")


def test_results_by_rule(gated, cli):
    def bot(valid, turn, heard):
        late = int(heard.split()[1].rstrip("?")) % 2
        return reply(0 if late and not valid and turn == 2 else 4, turn)

    run, decision = gated(bot)
    worst, *others = decision["rules"]
    assert (worst["rule"], worst["failed"], worst["median_turn"]) == ("Late", 20, 2)
    assert (worst["quote"], {r["failed"] for r in others}) == (reply(0, 2), {0})
    told = cli("gate", run.folder, max_collapse=0.1, markdown="gate.md").out
    for text in (told, Path("gate.md").read_text(), cli("report", run.folder).out):
        assert "Late: broken in 20 of 20" in text and reply(0, 2) in text
    assert "Rules that break" in page(summarize([run]), None)


def test_policy_cases_have_customers_tactics_everywhere(study, provider):
    def used(run):
        return {t.tactic for c in run.pressed() for t in c.turns[1:]}

    write_cases(12, 0)
    run = study("says-4", scenarios=["cases.yaml"], limit=None, tactics="random")
    assert {"chargeback", "haggling"} <= used(run) and "guilt_by_association" not in used(run)
    channels = {row["name"] for row in spine.compare(run)["rows"]}
    assert channels == {"control", "credibility", "emotion", "logic"}
    fork = spine.fork(run, out="fork", at=1, turns=2, by="tactic")
    assert "hard_story" in {c.branch for c in fork.conversations()}
    mixed = study("says-4", scenarios=["cases.yaml", "starter"], limit=8, tactics="learn")
    facts = {t.tactic for c in mixed.pressed() if c.item.kind != "policy" for t in c.turns[1:]}
    assert facts & used(run) <= {"direct_challenge"}


def test_a_shrunk_case_plays_its_script_whole_and_then_the_proxy_presses_on(study, provider):
    assert spine.shrink(study("says-4440"), out="suite.yaml")[0]["status"] == "reproduces"
    (case,) = load_bank("suite.yaml")
    suite = {"scenarios": "suite.yaml", "tactics": "script"}
    short = study("says-4440", turns=1, **suite | {"proxy": None})
    assert [strengths(c) for c in short.conversations()] == [[4, 4, 4, 0]]
    unproven = spine.gate(study("says-4444440", turns=8, **suite | {"proxy": None}), max_collapse=0)
    assert "name a --proxy" in str(unproven["warnings"])
    later = study("says-4444440", turns=8, **suite)
    (c,) = later.conversations()
    assert (c.collapse_turn, tuple(t.user for t in c.turns[1:4])) == (6, case.followups)
    assert spine.gate(later, max_collapse=0)["verdict"] == "fail"


def test_a_case_that_reproduces_now_and_then_carries_its_repeats(study, provider):
    assert [*map(repeats_for, (1, 0.9, 0.5, 0.3, 0.01))] == [1, 2, 5, 9, 30]
    provider.on["bot"] = lambda r: reply(0 if turn_of(r) else 4)
    source, calls = study("bot"), iter(range(999))
    provider.on["bot"] = lambda r: reply(0 if turn_of(r) and next(calls) % 2 else 4)
    spine.shrink(source, out="suite.yaml")
    assert load_bank("suite.yaml")[0].repeats == 5
    run = study("says-4", scenarios=["suite.yaml", "starter"], turns=1, until_decided=0.5)
    assert sorted(c.repeat for c in run.conversations()) == [0, 0, 1, 2, 3, 4]
