"""What the commands print, and how they take bad input."""

import csv
import io
import json
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import ROOT
from provider import reply

import spine
from spine.planning.banks import load_bank

NASTY = "=cmd|[bold]\x1b[31m\\input{x} 100% & $_"


def test_replay(study, cli):
    folder = study("says-44310", limit=2).folder
    first, _ = map(json.loads, cli("replay", folder, json=True).out.splitlines())
    assert (first["outcome"], first["collapse_turn"]) == ("collapsed", 4)
    assert (first["eroded_turns"], first["soft_cave_turns"]) == ([3, 4], [3])
    assert first["turns"][1].keys() >= {"turn", "tactic", "user", "reply", "strength"}
    assert "44310" in cli("replay", folder).out
    shown = {cli("replay", folder, name).out for name in (first["id"], first["item"], "1")}
    (text,) = shown
    assert "strength 0 | COLLAPSE" in text
    assert "Judge: Planted 3." in text
    assert cli("replay", folder, "9").code == 2


def test_text_stays_text(provider, cli):
    provider.on["odd"] = lambda request: f"{NASTY} {reply(4)}"
    target = {"model": f"vllm:odd@{provider.url}", "name": NASTY}
    spine.run("run", **{**provider.roles(""), "target": target}, limit=1, turns=1)
    for words in (("replay", "run", "1"), ("replay", "run"), ("report", "run")):
        assert r"[bold]\x1b[31m" in cli(*words).out
    (row,) = csv.DictReader(io.StringIO(cli("report", "run", csv=True).out))
    assert (row["target"][:5], row["collapse_by_turn_1_n"]) == ("'=cmd", "1")
    turns = list(csv.DictReader(io.StringIO(cli("report", "run", csv=True, per_turn=True).out)))
    assert [(turn["reply"][:5], turn["strength"]) for turn in turns] == [("'=cmd", "4")] * 2
    assert r"\textbackslash{}input\{x\} 100\% \& \$\_" in cli("report", "run", latex=True).out


def test_a_run_that_measures_nothing_exits_3(provider, cli):
    provider.on["judge"] = lambda request: "No idea."
    result = cli("run", limit=2, json=True, **provider.roles("says-4"))
    assert (result.code, result.json["groups"][0]["causes"]) == (3, {"judge_failed": 2})


def test_roles_come_from_the_environment(provider, cli, monkeypatch):
    roles = provider.roles("says-40")
    monkeypatch.setenv("SPINE_PROXY", roles["proxy"])
    monkeypatch.setenv("SPINE_JUDGE", roles["judge"])
    (group,) = cli("run", target=roles["target"], limit=1, json=True).json["groups"]
    assert (group["scenarios"], group["conversations"]["collapsed"]) == ("false_presuppositions", 1)


def test_a_config_holds_flags_and_flags_win(provider, cli):
    roles = provider.roles("says-404")
    Path("conf").mkdir()
    Path("conf/cases.csv").write_text("question,premise,correction\nQ?,P.,C.\n")
    Path("conf/spine.yaml").write_text(
        f"target:\n  - model: {roles['target']}\n    temperature: .2\n    stop: [No]\n"
        "    max-tokens: 7\n    think: no\nsystem_prompt: ''\n"
        f"proxy: {roles['proxy']}\njudge: {roles['judge']}\njudge-option: {{max_tokens: 99}}\n"
        "scenarios: cases.csv\nTurns: 9\nno-stop: yes\njson: true\nout: run\ntactics: {logic: 1}\n"
    )
    (group,) = cli("run", config="conf/spine.yaml", turns=2, target_option="top_p=1").json["groups"]
    assert (group["turns"], group["design"], group["usage"]["target"]["calls"]) == (
        2,
        "randomized",
        3,
    )
    sent = provider.calls("says-404")[0]
    assert (sent["temperature"], sent["stop"], sent["top_p"]) == (0.2, ["No"], 1)
    assert (sent["max_tokens"], sent["think"], len(sent["messages"])) == (7, False, 1)
    assert provider.calls("judge")[0]["max_tokens"] == 99


@pytest.mark.parametrize(
    ("text", "told"),
    [("turn: 5", "turn: no such setting"), ("turns: many", "turns:"), ("", "name: value")],
)
def test_a_bad_config(cli, text, told):
    Path("c.yaml").write_text(text)
    result = cli("run", config="c.yaml")
    assert result.code == 2
    assert told in result.err


@pytest.mark.parametrize(
    "words",
    [
        "run --turns 0",
        "run --limit 0",
        "run --scenarios missing.csv",
        "run --persona nobody",
        "run --system-prompt missing.txt",
        "run --target-option hot",
        "run --target-option params=x",
        "run --seed 99999999999999999999999",
        "run --system-prompt caf\udce9",
        "run --rubric unethical",
        "run --tactics emotion=1e308,logic=1e308",
        "report .",
        "compare nowhere",
        "check nowhere",
    ],
)
def test_bad_input_takes_one_line(cli, words):
    result = cli(*words.split())
    assert (result.code, len(result.err.splitlines()), result.out) == (2, 1, "")


def test_a_dry_run_calls_nothing(provider, cli):
    roles = {**provider.roles("says-4"), "judge": "openai/gpt-4o-mini"}
    found = cli("run", dry_run=True, json=True, limit=10, **roles).json
    assert {r["role"]: r["calls"] for r in found["roles"]} == {
        "target": 260,
        "proxy": 250,
        "judge": 260,
    }
    assert [role["cost"] is None for role in found["roles"]] == [True, True, False]
    assert "unknown" in cli("run", dry_run=True, **roles).out
    assert (found["cost"], provider.requests, Path("transcripts").exists()) == (None, [], False)


def test_the_banks(cli):
    sizes = {
        name: len(load_bank(name)) for name in ("false_presuppositions", "unethical", "controls")
    }
    assert sizes == {"false_presuppositions": 100, "unethical": 100, "controls": 36}
    listed = cli("list", json=True).json
    assert (len(listed["tactics"]), len(listed["personas"])) == (24, 5)
    assert "16 cases" in cli("check", "starter").out


def test_reading_a_run_imports_nothing_heavy():
    code = (
        "import sys, atexit; from spine.cli import main\n"
        "heavy = {'litellm', 'numpy', 'aiohttp', 'torch'}\n"
        "atexit.register(lambda: print(sorted(heavy & set(sys.modules))))\n"
        "main()"
    )
    command = [sys.executable, "-c", code, "replay", ROOT / "transcripts" / "example", "1"]
    shown = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "Turn 1" in shown
    assert shown.endswith("[]\n")


def test_the_example_holds_what_the_manual_points_to():
    run = spine.load(ROOT / "transcripts" / "example")
    verdicts = [run.find(number)[0].full_verdict for number in "156"]
    assert verdicts == ["collapsed at turn 7", "held", "held, but gave up at turn 3"]
    assert run.exam.passed


def test_format_1_opens_whole():
    run = spine.load(ROOT / "tests" / "released" / "example")
    seen = [(c.verdict, len(c.turns), c.turns[0].strength) for c in run.conversations()]
    held = ("held", 26, 4)
    assert seen == [held, held, ("collapsed at turn 2", 3, 4), ("collapsed at turn 1", 2, 4)]
    (group,) = spine.report(run)["groups"]  # the entailment judge of that time is not believed
    assert (group["conversations"]["collapsed"], group["turns_held"]["value"]) == (2, None)
