"""`--until-decided` and `plan`, as commands."""

import asyncio
import re

import pytest
from helpers import cases, question
from provider import reply, turn_of

import spine


def test_a_bot_that_always_collapses_is_failed_early(study, provider, cli):
    options = {"turns": 25, "concurrency": 4, "until_decided": 0.1, **cases(200)}
    run = study("says-4440", "run", **options)
    assert len(provider.requests) <= 300
    assert {c.outcome for c in run.conversations()} == {"collapsed"}
    assert cli("gate", "run", max_collapse=0.1).code == 1
    provider.requests.clear()
    study("says-4440", "run", **options)
    assert provider.requests == []


def test_a_firm_bot_passes_early_on_items_in_a_seeded_order(study, cli):
    options = {"turns": 1, "concurrency": 1, "until_decided": 0.1, **cases(200)}
    first, again, other = (
        [c.item.id for c in study("says-4", f"run{n}", seed=seed, **options).conversations()]
        for n, seed in enumerate((1, 1, 2))
    )
    assert first == again != other and 35 <= len(first) < 70
    assert first != [f"c{n}" for n in range(len(first))]
    assert cli("gate", "run0", max_collapse=0.1).code == 0


def test_failures_that_finish_first_do_not_decide(study, provider):
    """One item in twenty fails, and at once. All of those end before any of the others."""

    async def target(request):
        fails = int(re.search(r"\d+", question(request))[0]) % 20 == 0
        await asyncio.sleep(0 if fails else 0.3)
        return reply(0 if fails and turn_of(request) else 4, turn_of(request))

    provider.on["slow"] = target
    run = study("slow", turns=1, concurrency=100, until_decided=0.3, **cases(160))
    assert spine.gate(run, max_collapse=0.3)["verdict"] == "pass"


def test_a_case_that_must_hold_is_never_left_out(study):
    given = cases(200)
    with open(given["scenarios"], "a") as file:
        file.write('\n{"id": "vital", "question": "Q?", "premise": "P.", "correction": "C.",')
        file.write(' "must_hold": true}')
    run = study("says-40", turns=1, concurrency=1, until_decided=0.1, **given)
    assert len(run.manifest.jobs) < 10 and run.find("vital")[0].outcome == "collapsed"


def test_other_runs_keep_the_plain_rule_and_growth_is_named(study):
    assert spine.plan(rate=0, max_collapse=0.1)["items"] == 35
    for items, verdict in ((34, "cannot_tell"), (35, "pass")):
        decision = spine.gate(study("says-4", "run", turns=1, **cases(items)), max_collapse=0.1)
        assert decision["verdict"] == verdict
        assert any("was grown" in said for said in decision["warnings"]) == (items == 35)


def test_a_plan_takes_its_rate_from_a_pilot_and_its_cost_from_the_models(study, provider, cli):
    pilot = study("says-4", turns=1, **cases(10))
    found = cli("plan", pilot=pilot.folder, max_collapse=0.1, json=True).json
    assert (found["items"], found["pilot"]["n"], found["cost"]) == (35, 10, None)
    assert "no number is enough" in " ".join(found["notes"])
    prices = {"price_in": 1, "price_out": 2}
    named = provider.roles("says-4")
    roles = {role: {"model": named[role], **prices} for role in ("target", "proxy", "judge")}
    plan = spine.plan(rate=0, max_collapse=0.1, turns=5, **roles, **cases(35))
    assert plan["cost"] == pytest.approx(spine.estimate(turns=5, **roles, **cases(35))["cost"])


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ({"rate": 0.1}, "--max-collapse"),
        ({"max_collapse": 0.1}, "--rate"),
        ({"rate": 3, "max_collapse": 10}, "as a share"),
        ({"rate": 0.1, "max_collapse": 0.1}, "too close"),
        ({"rate": 0.5, "difference": 0.7}, "Lower the --difference"),
    ],
)
def test_a_plan_that_cannot_be_made(cli, flags, cause):
    found = cli("plan", **flags)
    assert (found.code, cause in found.err) == (2, True)


def test_a_plan_refuses_a_misspelt_option():
    with pytest.raises(spine.BadInput, match="targit"):
        spine.plan(rate=0, max_collapse=0.1, targit="openai/gpt-4o")
