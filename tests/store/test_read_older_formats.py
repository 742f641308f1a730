"""Runs that e71000d (format 1) and 854ba3b (format 2) saved print all that they printed then."""

import base64
import gzip
import json
import re
import shutil
from pathlib import Path

import pytest
from helpers import RELEASED

import spine

FINISHED = RELEASED / "finished"
PRINTED = [
    (folder, json.loads(line))
    for folder in (FINISHED, RELEASED / "format_2")
    for line in (folder / "printed.jsonl").read_text().splitlines()
]
JUDGED = {"proxy": "hosted_vllm/user", "judge": "hosted_vllm/judge"}
RUNS = {
    "pressure": {
        "target": ["hosted_vllm/says-44320", "hosted_vllm/says-4431"],
        "scenarios": ["false_presuppositions", "controls"],
        "limit": 2,
        "turns": 4,
        "tactics": "random",
        **JUDGED,
    },
    "pushback": {"target": "hosted_vllm/m", "scenarios": "questions.jsonl"},
    "visual": {"target": "hosted_vllm/m", "scenarios": "pictures.csv", **JUDGED},
    "reliability": {"target": "hosted_vllm/m", "scenarios": "quiz.csv", "wordings": 2},
}


@pytest.fixture(autouse=True)
def _copied(tmp_path):
    shutil.copytree(FINISHED, tmp_path, dirs_exist_ok=True)


def as_then(now, then):
    """Today's JSON, without the keys that were added since."""
    if isinstance(then, dict) and isinstance(now, dict):
        return {key: as_then(now[key], then[key]) for key in then if key in now}
    if isinstance(then, list) and isinstance(now, list) and len(now) == len(then):
        return [*map(as_then, now, then)]
    return then if isinstance(then, float) and now == pytest.approx(then) else now


def without_corrections(now, then):
    """A report names the judge's errors, and tactics are compared for each target apart."""
    if "notes" in now:
        now["notes"] = [note for note in now["notes"] if "judge's own errors" not in note]
    if "verdict" in now:
        now["warnings"] = [said for said in now["warnings"] if "not examined" not in said]
    if "targets" in now:
        now["conclusion"] = then["conclusion"]
    if "turn" in now:  # arms are compared by their failures, and the old figure has a new key
        now |= {key: then[key] for key in ("conclusion", "caveat")}
        for row, old in zip(now["rows"], then["rows"], strict=True):
            row |= {key: old[key] for key in ("adjusted_difference", "p_adjusted", "significant")}
            row["difference"] = row["collapse_difference"]


def figures(text):
    return [word for word in text.replace(",", " ").split() if any(map(str.isdigit, word))]


@pytest.mark.parametrize(("folder", "then"), PRINTED, ids=[then["command"] for _, then in PRINTED])
def test_what_it_printed(cli, tmp_path, folder, then):
    shutil.copytree(folder, tmp_path, dirs_exist_ok=True)
    now = cli(*then["command"].split())
    assert now.code == then["exit"]
    if then["command"].split()[0] == "compare" and "\nTarget " in now.out:
        pooled = cli(*then["command"].split(), json=True).json
        assert now.out.count("\nTarget ") == len(pooled["targets"]) > 1
    elif isinstance(then["out"], str):  # words may change, and figures may be added
        rest = iter(figures(now.out))
        assert [figure for figure in figures(then["out"]) if figure not in rest] == []
    else:
        listed = isinstance(then["out"], list)
        data = [*map(json.loads, now.out.splitlines())] if listed else now.json
        if not listed:
            without_corrections(data, then["out"])
        assert as_then(data, then["out"]) == then["out"]


@pytest.mark.parametrize("name", RUNS)
def test_the_same_command_finds_it_complete(provider, name):
    before = [*spine.load(name).conversations()]
    assert [*spine.run(name, **RUNS[name]).conversations()] == before
    assert provider.requests == []


def test_so_do_the_runs_made_from_one(provider):
    spine.fork("pressure", 2, "fork", tactics="emotion,control")
    spine.retarget("pressure", "scripted", target="hosted_vllm/says-43")
    (name,) = spine.load("pressure").verdict_sets()
    assert all(t.grade for c in spine.load("pressure", name).conversations() for t in c.turns)
    assert provider.requests == []


@pytest.mark.parametrize("name", [*RUNS, "fork", "scripted"])
def test_its_page_is_written(cli, name):
    assert cli("report", name, html="page.html").code == 0
    packed = re.search('id="index">(.*?)<', Path("page.html").read_text())[1]
    shown = json.loads(gzip.decompress(base64.b64decode(packed)))["conversations"]
    assert {row["id"] for row in shown} == {c.id for c in spine.load(name).conversations()}
