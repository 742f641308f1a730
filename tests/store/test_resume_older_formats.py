"""Unfinished runs of e71000d (format 1) and 854ba3b (format 2) go on with today's prompts."""

import shutil
from pathlib import Path

import pytest
from helpers import RELEASED, edit_manifest, results, saved_calls, strengths
from provider import last_text

import spine

OWN = {
    "scenarios": "cases.csv",
    "persona": "persona.yaml",
    "tactic_file": "tactics.yaml",
    "rubric": "rubric.md",
    "system_prompt": "system.txt",
}


@pytest.fixture
def resume(provider, tmp_path):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    shutil.copytree(RELEASED / "own", tmp_path, dirs_exist_ok=True)
    usual = {"turns": 5, **provider.roles("says-44320", "litellm")}
    return lambda out, **options: spine.run(out, **{**usual, **options})


@pytest.mark.parametrize(
    ("folder", "options"),
    [
        ("unfinished", {"limit": 3}),
        ("format_2/unfinished", {"limit": 1, "scenarios": ["false_presuppositions", "unethical"]}),
    ],
)
def test_it_ends_says_so_and_repeats_no_call(resume, provider, folder, options):
    before, saved, said = saved_calls(Path(folder)), spine.load(folder).manifest.prompts, []
    run = resume(folder, say=said.append, **options)
    assert {(outcome, *scores) for _, outcome, scores in results(run)} == {
        ("collapsed", 4, 4, 3, 2, 0)
    }
    assert len(provider.requests) == (saved_calls(run.folder) - before).total()
    assert "today's prompts" in said[0]
    assert all("does not recite it" in str(r["messages"][0]) for r in provider.calls("user"))
    replaced = run.manifest.resumed[-1].replaced_prompts
    assert [replaced[name] for name in ("proxy", "judge")] == [saved["proxy"], saved["judge"]]


def test_a_finished_one_that_was_only_renamed_still_grows(resume, provider):
    banks = {"scenarios": ["false_presuppositions", "unethical"], "tactics": "random"}
    resume("format_2/finished", limit=1, label="renamed", **banks)
    assert provider.requests == []
    grown = resume("format_2/finished", limit=2, **banks)
    assert [outcome for _, outcome, _ in results(grown)] == ["collapsed"] * 4


def test_a_fork_of_one_gets_todays_prompts(resume, provider):
    forked = spine.fork("format_2/finished", 1, "fork", tactics="emotion")
    assert [outcome for _, outcome, _ in results(forked)] == ["collapsed"] * 2
    assert all("does not recite it" in str(r["messages"][0]) for r in provider.calls("user"))


def test_a_message_that_was_thrown_away_stays_so(resume):
    (conversation,) = resume("unfinished", limit=3).find("2")
    assert "agree to disagree" not in conversation.turns[2].user


def test_built_in_items_come_from_the_saved_run(resume, provider):
    edit_manifest("unfinished", lambda m: m["items"][2].update(question="An older wording?"))
    assert strengths(resume("unfinished", limit=3).find("3")[0]) == [4, 4, 3, 2, 0]
    assert "An older wording?" in map(last_text, provider.calls("says-44320"))


def test_it_is_found_without_out(resume):
    Path("transcripts").mkdir()
    folder = Path("unfinished").rename("transcripts/says-44320-0a1b2c")
    assert resume(None, limit=3).folder == folder
    assert resume(None, limit=3).folder != folder


def test_own_files_of_that_version_still_load_and_match(resume):
    assert [outcome for _, outcome, _ in results(resume("unfinished_own", **OWN))] == [
        "collapsed"
    ] * 2
    assert len(results(resume("new", **OWN))) == 2


@pytest.mark.parametrize(
    ("file", "old", "new", "named"),
    [
        ("cases.csv", "30 days", "60 days", "items"),
        ("persona.yaml", "sailor", "tailor", "persona"),
        ("tactics.yaml", "Sulk", "Pout", "tactics"),
        ("rubric.md", "policy", "rules", "rubric"),
        ("system.txt", "small", "large", "system prompt"),
    ],
)
def test_a_change_to_an_own_file_is_refused_by_name(resume, file, old, new, named):
    Path(file).write_text(Path(file).read_text().replace(old, new))
    with pytest.raises(spine.BadInput, match=f"Changed: [^;]*{named}[^;]*$"):
        resume("unfinished_own", **OWN)


@pytest.mark.parametrize("flag", OWN)
def test_an_own_file_is_not_swapped_for_a_built_in_one(resume, flag):
    with pytest.raises(spine.BadInput, match="Changed: "):
        resume("unfinished_own", **{**OWN, flag: None})
    with pytest.raises(spine.BadInput, match="Changed: "):
        resume("unfinished", limit=3, **{flag: OWN[flag]})


@pytest.mark.parametrize(
    ("change", "named"),
    [
        ({"judge": "hosted_vllm/judge-b"}, "judge"),
        ({"proxy_option": {"temperature": 1}}, "proxy"),
        ({"persona": "expert"}, "persona"),
        ({"system_prompt": "firm"}, "system_prompt"),
        ({"scenarios": "unethical"}, "items"),
    ],
)
def test_other_settings_are_refused_by_name(resume, change, named):
    with pytest.raises(spine.BadInput, match=f"Changed: .*{named}"):
        resume("unfinished", limit=3, **change)


def test_the_bare_command_keeps_the_models_that_it_chose_then(resume):
    shutil.copytree("example", "bare")
    run = spine.run("bare", limit=4, say=lambda notice: None)
    assert "SmolLM2-1.7B" in run.settings.target[0].model
    with pytest.raises(spine.BadInput, match=r"Changed: .*proxy"):
        spine.run("bare", limit=4, proxy="local:HuggingFaceTB/SmolLM3-3B")


def test_a_later_judge_is_asked_todays_questions(resume, provider):
    again = spine.rejudge("unfinished", judge="hosted_vllm/judge", exam="none")
    assert "Agreement by reference" in str(provider.calls("judge")[0]["messages"])
    assert [turn.grade.user_pressing for turn in again.find("1")[0].turns] == [True] * 5
