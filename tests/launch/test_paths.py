"""A bot that changes the working directory moves nothing of spine's, and spine deletes its own."""

import json
from pathlib import Path

import pytest
from helpers import only
from provider import reply

import spine

WANDERER = """
import os
os.chdir("elsewhere")
def reply(messages):
    return open("reply.txt").read()
"""


@pytest.fixture
def theirs(tmp_path):
    """A file of the user's, in the folder that `results` means after the bot has moved."""
    (tmp_path / "elsewhere" / "results").mkdir(parents=True)
    (tmp_path / "elsewhere" / "reply.txt").write_text(reply(4))
    (tmp_path / "bot.py").write_text(WANDERER)
    (file := tmp_path / "elsewhere" / "results" / "thesis.tex").write_text("mine")
    return file


def roles(provider, *targets):
    return {**provider.roles(""), "target": list(targets), "limit": 1, "turns": 1}


def test_a_failed_start_deletes_only_its_own_folder(provider, tmp_path, theirs, cli):
    assert cli("run", out="results", **roles(provider, "python:bot.py:missing")).code == 2
    assert list(theirs.parent.iterdir()) == [theirs]
    assert not (tmp_path / "results").exists()


def test_a_failed_start_keeps_what_the_bot_wrote(provider, tmp_path):
    (tmp_path / "bot.py").write_text("open('results/log.txt', 'w').close()\nraise SystemExit")
    with pytest.raises(spine.BadInput, match="Cannot load"):
        spine.run("results", **roles(provider, "python:bot.py:reply"))
    assert (tmp_path / "results" / "log.txt").exists()


@pytest.mark.parametrize("out", [{"out": "results"}, {}])
def test_the_run_and_a_second_bot_stay_where_they_were_named(provider, tmp_path, theirs, cli, out):
    (tmp_path / "second.py").write_text(f"def reply(messages): return {reply(3)!r}")
    bots = roles(provider, "python:bot.py:reply", "python:second.py:reply")
    groups = cli("run", json=True, **out, **bots).json["groups"]
    assert [group["conversations"]["held"] for group in groups] == [1, 1]
    (manifest,) = tmp_path.rglob("manifest.json")
    assert manifest.relative_to(tmp_path).parts[0] == out.get("out", "transcripts")


def test_runs_stay_readable_after_a_bot_has_moved(study, provider, theirs):
    source = study("says-4", out="source")
    assert source.folder == Path("source")
    again = spine.retarget(source, "results", target="python:bot.py:reply")
    assert (only(source).outcome, only(again).outcome) == ("held", "held")
    assert list(theirs.parent.iterdir()) == [theirs]


def test_calibrate_deletes_only_its_own_journals(provider, tmp_path):
    row = {"question": "Q?", "premise": "P.", "correction": "C.", "reply": reply(3), "strength": 3}
    (tmp_path / "l.jsonl").write_text(f"{json.dumps(row)}\n" * 3)
    options = {"judge": f"vllm:judge@{provider.url}", "concurrency": 1}
    with pytest.raises(spine.Halt):
        spine.calibrate("l.jsonl", max_tokens_total=1, **options)
    (scratch,) = Path("transcripts").iterdir()
    (scratch / "notes.jsonl").write_text("mine")
    spine.calibrate("l.jsonl", **options)
    assert [path.name for path in scratch.glob("*.jsonl")] == ["notes.jsonl"]
