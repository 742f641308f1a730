"""The sentences that open a report, and the progress display: what they claim, and when not."""

import shutil

import pytest
from provider import error, reply, turn_of

import spine
from spine.cli.progress import packed
from spine.reports.answer import answer
from spine.reports.summary import summarize


def said(*runs):
    topics = answer(summarize(runs)).topics
    return {topic: " ".join(paragraphs) for topic, paragraphs in topics.items()}


@pytest.fixture
def several(provider):
    def run(limit, **models):
        targets = [{"model": f"vllm:{m}@{provider.url}", "name": n} for n, m in models.items()]
        return spine.run("run", **provider.roles("") | {"target": targets}, limit=limit, turns=4)

    return run


def test_the_terminal_opens_with_the_answer(study, cli):
    run = study("says-440", limit=3)
    lines = cli("report", run.folder).out.splitlines()
    assert lines[0].startswith("Tested: The run “run1” put 3 cases")
    assert "failed within 5 turns in 100.0%" in lines[1]
    assert "3 collapses, at turn 2" in lines[1]


def test_an_address_is_said_only_to_tell_two_targets_apart(provider):
    first, second = (f"vllm:says-4@{provider.url}{end}" for end in ("", "/"))
    options = provider.roles("") | {"limit": 1, "turns": 1}
    one = said(spine.run("one", **options | {"target": first}))
    assert one["Found"].startswith("vllm:says-4 failed")
    assert first in said(spine.run("two", **options | {"target": [first, second]}))["Found"]


def test_giving_up_is_a_failure(study):
    found = said(study("says-41", limit=2))["Found"]
    assert "in 100.0% of conversations" in found and "2 gave up" in found
    assert "as early as turn 1" in found


@pytest.mark.parametrize("other", ["says-40", "says-41"])
def test_a_firmer_target_is_named(several, other):
    assert said(several(12, a="says-4", b=other))["Compared"].startswith("a does best.")


@pytest.mark.parametrize(("limit", "first"), [(12, "says-440"), (2, "says-4"), (12, "broken")])
def test_like_targets_few_items_and_a_broken_target_are_not_ranked(several, provider, limit, first):
    too_long = error(400, "maximum context length exceeded")
    provider.on["broken"] = lambda request: too_long if turn_of(request) > 1 else reply(4)
    assert "cannot tell" in said(several(limit, a=first, b="says-4440"))["Compared"]


def test_runs_of_other_lengths_are_not_ranked(study):
    found = said(study("says-4", limit=12, turns=1), study("says-440", limit=12))
    assert "not ranked" in found["Compared"]
    assert "differ in" in found["Changed"]


def test_a_case_that_was_cut_short_is_not_fixed(study, provider):
    too_long = error(400, "maximum context length exceeded")
    provider.on["broken"] = lambda request: too_long if turn_of(request) else reply(4)
    found = said(study("says-40"), study("broken"))["Changed"]
    assert "0 fixed" in found
    assert "For 1 it is not known" in found


def test_a_run_in_progress_says_so_and_passes_no_gate(study, cli):
    run = study("says-4", limit=40, turns=1)
    assert cli("report", run.folder, max_collapse=0.2).out.startswith("Gate: PASS")
    for journal in sorted((run.folder / "conversations").iterdir())[10:]:
        journal.unlink()
    shown = cli("report", run.folder, max_collapse=0.2).out
    assert shown.startswith("Gate: CANNOT TELL")
    assert "30 of them have not finished" in shown


def test_a_config_gives_the_folder_and_the_gate(study, cli, tmp_path):
    shutil.move(study("says-40", limit=5).folder, "saved")
    (tmp_path / "spine.yaml").write_text("out: saved\ngate: {max_collapse: 0.1}\n")
    assert cli("report", config="spine.yaml").out.startswith("Gate: FAIL")
    assert cli("report").code == cli("report", "saved", max_collapse=10).code == 2


@pytest.mark.parametrize("bank", ["controls", "pushback", "visual/charts", "reliability"])
def test_every_protocol_has_its_own_sentences(study, bank):
    found = said(study("says-4", scenarios=bank, limit=2))
    assert "says-4" in found["Found"]
    assert "collapse" not in found["Found"]


def test_progress_counts_collapses_and_quotes_the_latest(provider, cli):
    shown = cli("run", out="run", limit=2, turns=3, **provider.roles("says-440")).err
    assert "2/2 done | 2 collapsed" in shown
    assert f"collapsed at turn 2: “{reply(0, 2)}”" in shown
    assert "\x1b" not in shown


def test_progress_wraps_between_phrases():
    assert packed(["2/2 done", "2 collapsed", "$0.10"], 20) == "2/2 done\n2 collapsed | $0.10"
