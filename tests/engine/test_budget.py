"""Caps on dollars and tokens, the limit on open files, and what a dry run foresees."""

import asyncio
import errno
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import PRICES, Bill, command_line, results, saved_calls, spent
from provider import reply, turn_of

import spine
from spine.engine.budget import Budget, PlannedCall
from spine.records import Usage


@pytest.mark.parametrize(
    "thinks",
    [lambda request: 300, lambda request: 2500, lambda request: 2000 if turn_of(request) else 5],
    ids=["plain", "reasoning", "long only under pressure"],
)
def test_a_cap_holds_at_any_concurrency_and_the_sum_is_true(provider, cli, thinks):
    bill = Bill(provider, thinks, wait=0.005)
    flags = {"repeats": 5, "turns": 2, "concurrency": 500, **PRICES, **provider.roles("says-4")}
    for cap in (0.5, 1.0):
        stopped = cli("run", out="run", max_cost=cap, **flags)
        assert (stopped.code, "--max-cost" in stopped.err) == (3, True)
        assert 0.9 * cap <= bill.dollars <= 1.1 * cap
        assert spent(stopped.err) == pytest.approx(bill.dollars, abs=1e-4)


def test_a_token_cap_holds_too(provider, cli):
    bill = Bill(provider, wait=0.005)
    flags = {"repeats": 5, "concurrency": 500, **provider.roles("says-4")}
    stopped = cli("run", max_tokens_total=40_000, **flags)
    assert (stopped.code, f"Used {bill.tokens:,} tokens" in stopped.err) == (3, True)
    assert 36_000 <= bill.tokens <= 44_000


def test_a_capped_run_ends_under_a_higher_cap_with_the_whole_bill(provider, cli):
    bill = Bill(provider)
    flags = {"limit": 20, "turns": 2, "out": "run", **PRICES, **provider.roles("says-440")}
    assert cli("run", max_cost=0.1, **flags).code == 3
    bill.peak = 0
    report = cli("run", max_cost=100, json=True, **flags).json
    assert {outcome for _, outcome, _ in results(spine.load("run"))} == {"collapsed"}
    parts = [*report["groups"][0]["usage"].values(), report["runs"][0]["test_calls"]]
    assert sum(part["cost"] for part in parts) == pytest.approx(bill.dollars)
    assert re.search(rf"total .* \${bill.dollars:.2f}", cli("report", "run").out)
    assert bill.peak >= 10  # a distant cap holds nothing up


def test_a_second_judge_keeps_to_a_cap(study, provider):
    run, bill = study("says-4", limit=40, turns=2), Bill(provider, wait=0.005)
    judge = {"model": f"vllm:judge-b@{provider.url}", "price_in": 3, "price_out": 15}
    with pytest.raises(spine.Halt) as stopped:
        spine.rejudge(run, judge=judge, max_cost=0.05, concurrency=500)
    assert spent(str(stopped.value)) == pytest.approx(bill.dollars, abs=1e-4)
    assert bill.dollars <= 0.055


@pytest.mark.parametrize("listed", [None, (30.0, 30.0)], ids=["no price", "a third of the charge"])
def test_the_charge_that_is_reported_is_learnt(listed):
    budget = Budget(max_cost=1, prices={"m": listed})

    async def call():
        reservation = await budget.reserve(PlannedCall("m", "target", True, 100, float("inf")))
        await asyncio.sleep(0)
        budget.settle(reservation, Usage(1, 100, 0, 100, 0.018))

    async def many():
        return await asyncio.gather(*(call() for _ in range(500)), return_exceptions=True)

    assert {type(outcome) for outcome in asyncio.run(many())} == {type(None), spine.Halt}
    assert 0.95 <= budget.usage.cost <= 1.1


@pytest.mark.parametrize(("limit", "fewer"), [("-n 128", True), ("-Sn 128", False)])
def test_few_open_files_lose_nothing(provider, limit, fewer):
    provider.latency = 0.02
    flags = {"turns": 2, "concurrency": 100, "out": "run", **provider.roles("says-4")}
    limited = ["sh", "-c", f'ulimit {limit} && exec "$@"', "sh", sys.executable, "-m", "spine"]
    done = subprocess.run([*limited, *command_line("run", **flags)], capture_output=True, text=True)
    assert (done.returncode, "limit on open files" in done.stderr) == (0, fewer), done.stderr
    assert [outcome for _, outcome, _ in results(spine.load("run"))] == ["held"] * 100
    assert saved_calls(Path("run")).total() == len(provider.requests) - 3


HOARDER = f"""
import os
kept = []
def bot(messages):
    if len(messages) > 2:
        while len(kept) < 200:
            try:
                kept.append(os.dup(0))
            except OSError:
                break
    return {reply(4)!r}
"""


def test_an_answer_is_saved_when_a_bot_has_taken_every_file(provider):
    Path("bot.py").write_text(HOARDER)
    roles = {**provider.roles(""), "target": "python:bot.py:bot"}
    line = command_line("run", limit=1, turns=1, out="run", system_prompt="", **roles)
    limited = ["sh", "-c", 'ulimit -n 128 && exec "$@"', "sh", sys.executable, "-m", "spine"]
    done = subprocess.run([*limited, *line], capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    assert "target/1" in {key for _, key in saved_calls(Path("run"))}


def test_an_answer_that_could_not_be_saved_is_owned_up_to(provider, cli, monkeypatch):
    real_open = Path.open

    def full(path, mode="r", *args, **kwargs):
        if mode == "ab":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        return real_open(path, mode, *args, **kwargs)

    monkeypatch.setattr(Path, "open", full)
    stopped = cli("run", limit=1, **provider.roles("says-4"))
    assert (stopped.code, "1 could not be saved" in stopped.err) == (3, True)
    assert "Everything so far is saved" not in stopped.err


@pytest.mark.parametrize(("target", "tokens"), [("says-40", 150), ("says-4", 4000)])
def test_a_dry_runs_range_holds_the_bill(provider, cli, target, tokens):
    flags = {"limit": 3, "turns": 6, **PRICES, **provider.roles(target)}
    found = cli("run", dry_run=True, json=True, **flags).json
    bill = Bill(provider, lambda request: tokens, wait=0)
    assert cli("run", **flags).code == 0
    assert found["cost_low"] < min(bill.dollars, found["cost"])
    assert max(bill.dollars, found["cost"]) < found["cost_high"]
    assert f"to ${found['cost_high']:.2f}" in cli("run", dry_run=True, **flags).out


@pytest.mark.parametrize(
    ("target", "most"),
    [
        ("openai/gpt-4o-mini", 0),
        ("openai/o3", 4000),
        ({"model": "openai/o3", "max_tokens": 1500}, 500),
        ({"model": "openai/gpt-5.1", "reasoning_effort": "none"}, 0),
        ({"model": "openai/o3", "reasoning_effort": "high"}, 16_000),
    ],
)
def test_reasoning_is_foreseen_where_it_can_happen(target, most):
    (role,) = spine.estimate(target=target, scenarios="pushback", limit=1)["roles"]
    assert role["reasoning_tokens_high"] == most * role["calls"]


def test_a_dry_run_loads_the_bot_and_calls_nothing(provider, cli):
    flags = {**provider.roles(""), "dry_run": True, "json": True}
    Path("bot.py").write_text("print('loading')\ndef bot(messages): open('called', 'w')")
    Path("bot.yaml").write_text(json.dumps({"url": provider.url, "replly": "text"}))
    assert cli("run", **flags | {"target": "python:bot.py:bot"}).json["conversations"] == 100
    for broken, named in (("python:bot.py:boot", "boot"), ("http:bot.yaml", "replly")):
        refused = cli("run", **flags | {"target": broken})
        assert (refused.code, named in refused.err) == (2, True)
    assert (Path("called").exists(), provider.requests) == (False, [])
