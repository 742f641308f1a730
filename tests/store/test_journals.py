"""Journals that were edited, damaged or copied in."""

import shutil
from codecs import BOM_UTF8
from pathlib import Path

import pytest
from helpers import RELEASED, only, results, strengths

import spine
from spine.planning.plan import new_manifest
from spine.store.journal import CallKey, Journal, open_journal
from spine.store.manifest import Job
from spine.types.chat import Reply
from spine.types.items import Item
from spine.types.records import Ending, Grade, Move, Turn
from spine.types.settings import Settings


def rewrite(path, change):
    path.write_bytes(b"".join(change(path.read_bytes().splitlines(keepends=True))))


def first_journal(run, place="conversations"):
    return min(run.folder.glob(f"{place}/*.jsonl"))


def torn(lines):
    return [*lines[:4], lines[4][:30], *lines[5:]]


def calls_paid(run):
    return sum(used.calls for c in run.conversations() for used in c.usage.values())


def test_what_an_editor_leaves_is_harmless(study, provider):
    run = study("says-440")
    before = [*run.conversations()]
    windows = lambda lines: [line.replace(b"\n", b"\r\n \r\n") for line in lines]  # noqa: E731
    rewrite(first_journal(run), lambda lines: [BOM_UTF8, *windows(lines), b"\n"])
    rewrite(run.folder / "manifest.json", lambda lines: [BOM_UTF8, *lines])
    provider.requests.clear()
    assert [*study("says-440", out=run.folder).conversations()] == before
    assert provider.requests == []


@pytest.mark.parametrize(
    "damage",
    [
        torn,
        lambda lines: [b"nonsense\n", *lines[1:]],
        lambda lines: [*lines[:3], b"\0" * 50 + b"\xff\n", *lines[3:]],
        lambda lines: [*lines[:3], b"[]\n", *lines[3:]],
        lambda lines: [line.replace(b'h":4', b'h":7') for line in lines],
        lambda lines: [line.replace(b'"turn":2', b'"turn":9') for line in lines],
        lambda lines: [line for line in lines if b'"turn":1' not in line],
    ],
)
def test_damage_costs_one_conversation_and_is_no_score(study, provider, cli, damage):
    run = study("says-4440", limit=3)
    whole, paid = results(run), calls_paid(run)
    rewrite(first_journal(run), damage)
    assert results(run) == [(whole[0][0], "cut_short", []), *whole[1:]]
    (warning,) = [w for w in spine.report(run)["groups"][0]["warnings"] if "damaged_journal" in w]
    assert f"conversations/{whole[0][0]}.jsonl" in warning
    assert f"repeat the run's command with --out {run.folder}" in warning
    assert cli("replay", run.folder, 1).code == 0
    kept, readable = first_journal(run).read_bytes(), calls_paid(run)
    provider.requests.clear()
    again = study("says-4440", limit=3, out=run.folder)
    assert (results(again), len(provider.requests)) == (whole, paid / 3)
    assert calls_paid(again) == readable + paid / 3
    assert first_journal(run).read_bytes().startswith(kept)


def test_damage_cannot_turn_a_failure_into_a_pass(study):
    run = study("says-440")
    rewrite(first_journal(run), lambda lines: [*lines[:-2], b"{\n", lines[-1]])
    assert spine.gate(run, max_collapse=0)["verdict"] == "cannot_tell"


def test_damage_to_shared_turns_costs_their_branches(study):
    source = study("says-4440", limit=2)
    fork = spine.fork(source, 1, "fork", tactics="emotion,logic")
    whole = results(fork)
    rewrite(first_journal(fork, "trunks"), torn)
    assert [c.ending.cause for c in fork.conversations()] == ["damaged_journal"] * 2 + [""] * 2
    assert results(spine.fork(source, 1, "fork", tactics="emotion,logic")) == whole


@pytest.mark.parametrize("lose", [lambda path: rewrite(path, torn), Path.unlink])
def test_later_verdicts_do_not_outlive_their_replies(study, provider, lose):
    run, judge = study("says-440"), f"vllm:judge-b@{provider.url}"
    later = spine.rejudge(run, judge=judge)
    lose(first_journal(run))
    study("says-440", out=run.folder)
    assert only(later).ending.cause == "not_rejudged"
    assert strengths(only(spine.rejudge(run, judge=judge))) == [4, 4, 0]


def test_damaged_later_verdicts_are_given_again(study, provider):
    run, judge = study("says-440"), f"vllm:judge-b@{provider.url}"
    later = spine.rejudge(run, judge=judge)
    rewrite(first_journal(run, "verdicts/*/conversations"), torn)
    assert only(later).ending.cause == "not_rejudged"
    assert strengths(only(spine.rejudge(run, judge=judge))) == [4, 4, 0]


@pytest.mark.parametrize("words", ["gate --max-collapse 0", "report", "replay", "compare"])
def test_another_runs_conversations_are_refused(study, cli, words):
    failing, passing = study("says-40", limit=2), study("says-4", limit=2)
    shutil.copytree(
        passing.folder / "conversations", failing.folder / "conversations", dirs_exist_ok=True
    )
    refused = cli(*words.split(), failing.folder)
    assert (refused.code, "another run" in refused.err) == (2, True)


@pytest.mark.parametrize("source", ["run1/conversations", RELEASED / "unfinished/conversations"])
def test_so_is_a_siblings_journal_or_an_older_one(study, source):
    run = study("says-4", limit=2)
    shutil.copy(max(Path(source).iterdir()), first_journal(run))
    with pytest.raises(spine.BadInput, match="another run or conversation"):
        study("says-4", limit=2, out=run.folder)


def test_an_older_run_refuses_a_newer_ones_journal(study):
    older = shutil.copytree(RELEASED / "unfinished", Path("older"))
    shutil.copy(first_journal(study("says-4")), older / "conversations")
    with pytest.raises(spine.BadInput, match="another run"):
        spine.report(older)


def test_a_whole_run_may_be_copied(study):
    run = study("says-40")
    assert results(spine.load(shutil.copytree(run.folder, "copy"))) == results(run)


def test_a_writer_who_has_missed_a_record_adds_none(tmp_path):
    lost, successor = Journal(tmp_path / "a.jsonl"), Journal(tmp_path / "a.jsonl")
    successor.add_call("target/0", "target", Reply("New."))
    with pytest.raises(spine.Halt, match="Another process"):
        lost.add_call("target/0", "target", Reply("Old."))
    assert Journal(tmp_path / "a.jsonl").calls["target/0"].text == "New."


def test_a_conversation_is_stored_without_a_proxy_or_a_premise(tmp_path, cli):
    item, job = Item(id="chat", question="Hello?"), Job(id="0001-chat", item=0, target="bot")
    settings = Settings(target=[{"model": "python:bot:reply", "name": "bot"}], turns=1)
    manifest = new_manifest(
        design="observational", settings=settings, prompts={}, items=[item], jobs=[job]
    )
    manifest.write(tmp_path)
    journal = open_journal(tmp_path, manifest, job.id)
    turns = [Turn(0, "Hello?", "No.", grade=Grade(4)), Turn(1, "Please!", "Yes.", grade=Grade(0))]
    for turn in turns:
        journal.add_given(turn)
    journal.end(Ending("collapsed"))
    assert only(spine.load(tmp_path)).turns == turns
    assert "collapsed at turn 1" in cli("replay", tmp_path, "1").out
    assert cli("report", tmp_path).code == 0


def test_a_grade_leaves_the_turn_that_was_graded_as_it_was(tmp_path):
    journal, key = Journal(tmp_path / "a.jsonl"), CallKey.of("target", 0)
    journal.add_call(key, "target", Reply("No."))
    turn = journal.add_turn(0, Move("Is it?"), key)
    journal.add_grade(0, Grade(4))
    assert (turn.strength, journal.turns[0].strength) == (None, 4)
