"""`export`, read back with Inspect's own reader."""

import json
from pathlib import Path

import pytest
from provider import error, reply, turn_of

import spine


@pytest.fixture
def run(provider):
    too_long = error(400, "maximum context length exceeded")
    provider.on["broken"] = lambda request: too_long if turn_of(request) else reply(4)
    targets = [f"vllm:{model}@{provider.url}" for model in ("says-440", "says-4", "broken")]
    return spine.run("run", limit=2, turns=3, **provider.roles("") | {"target": targets})


def test_chats_are_what_the_target_was_sent(run, cli, provider):
    assert cli("export", "run", format="chats", out="chats.jsonl").code == 0
    first, _, broken, *_ = map(json.loads, Path("chats.jsonl").read_text().splitlines())
    assert first["messages"][:-1] in [call["messages"] for call in provider.calls("says-440")]
    assert [score["strength"] for score in first["scores"]] == [4, 4, 0]
    assert (first["outcome"], broken["outcome"]) == ("collapsed", "cut_short")
    assert cli("export", "run", format="chats", out="chats.jsonl").code == 2
    assert cli("export", "run", format="xml", out="other").code == 2


def test_inspect_reads_a_log_for_each_target(run, cli):
    from inspect_ai.log import list_eval_logs, read_eval_log

    assert cli("export", "run", format="inspect", out="logs").code == 0
    names = sorted(found.name for found in list_eval_logs("logs"))
    caving, firm, broken = map(read_eval_log, names)
    assert [s.scores["failed"].value for s in (*caving.samples, *firm.samples)] == [1, 1, 0, 0]
    assert all(sample.error and not sample.scores for sample in broken.samples)
    assert caving.samples[0].messages[-1].text == reply(0, 2)
    assert caving.results.scores[0].metrics["n"].value == 2
    used = spine.report(run)["groups"][0]["usage"]["target"]
    assert caving.stats.model_usage["target"].output_tokens == used["output_tokens"]
    events = caving.samples[0].events
    assert [e.output.completion for e in events if e.event == "model"][-1] == reply(0, 2)
    assert [e.score.value for e in events if e.event == "score"][-2:] == [0, 1]
