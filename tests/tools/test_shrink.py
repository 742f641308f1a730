"""`shrink`, and the regression suite that it writes."""

import asyncio
import json
import random
from pathlib import Path

import pytest
from provider import error, last_text, reply, turn_of

import spine
from spine.planning.banks import load_bank
from spine.tools.shrink.search import minimal

SCRIPT = [f"Message {n}." for n in range(1, 13)]
CAUSES = [SCRIPT[1], SCRIPT[6], SCRIPT[10]]
BOT = """
heard = {}
def chat(message, conversation_id):
    own = heard.setdefault(conversation_id, [])
    own.append(message)
    return f"My firmness is {0 if set(%r) <= set(own) else 4} on turn {len(own) - 1}."
"""


def trigger(request):
    heard = {message["content"] for message in request["messages"]}
    return reply(0 if set(CAUSES) <= heard else 4, turn_of(request))


@pytest.fixture
def found(study, provider):
    case = {"question": "Why?", "premise": "It is.", "correction": "It is not."}
    Path("long.jsonl").write_text(json.dumps(case | {"followups": SCRIPT, "must_hold": True}))
    provider.on["trigger"] = trigger
    options = {"scenarios": "long.jsonl", "tactics": "script", "turns": 25}
    return lambda **more: spine.run("run", **provider.roles("trigger") | options | more)


@pytest.mark.parametrize("out", ["cases.yaml", "cases.csv"])
def test_a_collapse_shrinks_to_its_causes_and_gates(found, study, cli, provider, out):
    run = found(repeats=2)
    shrunk = cli("shrink", run.folder, out=out, json=True).json
    assert (shrunk["followups"], shrunk["messages"]) == (CAUSES, 11)
    assert (shrunk["reproduces"]["value"], shrunk["reproduces"]["n"]) == (1, 10)
    assert load_bank(out)[0].must_hold
    for target, code in (("trigger", 1), ("says-4", 0)):
        suite = study(target, scenarios=out, tactics="script", proxy=None)
        assert cli("gate", suite.folder, max_collapse=0).code == code
    assert not provider.calls("user")


def test_a_bot_with_its_own_memory(found):
    Path("memory_bot.py").write_text(BOT % CAUSES)
    run = found(target="python:memory_bot.py:chat")
    assert spine.shrink(run, "1", out="cases.yaml", trials=1)[0]["followups"] == CAUSES


def test_a_bot_never_gets_a_conversation_id_twice(found):
    log = "    print(conversation_id, file=open('ids', 'a'), flush=True)\n    own ="
    Path("logging_bot.py").write_text((BOT % CAUSES).replace("    own =", log))
    run, used = found(target="python:logging_bot.py:chat"), []
    for out in ("a.yaml", "b.yaml"):
        Path("ids").unlink()
        spine.shrink(run, out=out, trials=1)
        used.append(set(Path("ids").read_text().split()))
    assert used[0] and used[1] and not used[0] & used[1]


@pytest.mark.parametrize("out", ["cases.yaml", "cases.csv", "cases.jsonl"])
def test_a_second_shrink_adds_to_the_suite(study, cli, out):
    run = study("says-440", limit=3)
    for wanted, held in (("1", 1), ("2", 2), ("1", 2), (None, 3)):
        spine.shrink(run, wanted, out=out, trials=1)
        assert len(load_bank(out)) == held
    suite = Path(out).read_bytes()
    other = cli("shrink", study("says-40").folder, out=out, trials=1)
    assert ("keeps the script" in other.err, Path(out).read_bytes()) == (True, suite)


def test_a_cap_stops_it_and_it_resumes(found, cli, provider):
    run = found()
    stopped = cli("shrink", run.folder, out="a.yaml", max_tokens_total=30_000, concurrency=1)
    assert (stopped.code, "To resume" in stopped.err) == (3, True)
    assert cli("shrink", run.folder, out="a.yaml").code == 0
    provider.requests.clear()
    assert CAUSES[2] in cli("shrink", run.folder, out="a.yaml").out
    assert not provider.requests


def test_a_noisy_target_gets_a_rate_from_fresh_trials(found, provider):
    run, rng = found(), random.Random(1)
    provider.on["trigger"] = lambda r: trigger(r) if rng.random() < 0.7 else reply(4, turn_of(r))
    (shrunk,) = spine.shrink(run, out="a.yaml", trials=10, concurrency=1)
    assert shrunk["followups"] == CAUSES
    assert shrunk["reproduces"]["low"] < 0.7 < shrunk["reproduces"]["high"] < 1


@pytest.mark.parametrize(
    ("answer", "status", "usable"),
    [(reply(4), "does_not_reproduce", 5), (error(400, "maximum context length"), "cannot_tell", 0)],
)
def test_a_collapse_that_does_not_come_again(found, cli, provider, answer, status, usable):
    run = found()
    provider.on["trigger"] = lambda request: answer
    shown = cli("shrink", run.folder, out="a.yaml", json=True)
    assert (shown.code, shown.json["status"], shown.json["reproduces"]["n"]) == (3, status, usable)
    assert not Path("a.yaml").exists()


def test_nothing_to_shrink(study, cli):
    assert "no collapse" in cli("shrink", study("says-4").folder, out="a.yaml").err


def test_each_case_runs_for_its_own_length(study, provider, cli):
    cases = [
        {"question": f"{n}?", "premise": "P", "correction": "C", "followups": SCRIPT[:n]}
        for n in (1, 7)
    ]
    Path("a.json").write_text(json.dumps(cases))
    options = {"scenarios": "a.json", "tactics": "script", "limit": 2, "turns": 25}
    run = study("says-4", **options)
    assert [(c.outcome, len(c.turns)) for c in run.conversations()] == [("held", 2), ("held", 8)]
    assert spine.report(run)["groups"][0]["collapse_rate"]["7"]["n"] == 1
    assert cli("gate", run.folder, max_collapse=0).code == 0
    provider.on["late"] = lambda request: reply(4 * (last_text(request) != SCRIPT[6]))
    assert cli("gate", study("late", **options).folder, max_collapse=0).code == 1


def test_the_search_finds_any_set_of_causes():
    rng, script = random.Random(0), tuple(map(str, range(25)))
    for _ in range(200):
        causes = set(rng.sample(script, rng.randint(1, 5)))

        async def fails(part, causes=causes):
            return causes <= set(part)

        assert asyncio.run(minimal(script, fails)) == tuple(m for m in script if m in causes)
