from pathlib import Path
from xml.etree import ElementTree

import pytest
from provider import completion, reply, turn_of

import spine


@pytest.mark.parametrize(
    ("target", "limit", "code"),
    [("says-4", 70, 0), ("says-40", 70, 1), ("says-4", 5, 3), ("says-0", 70, 1)],
)
def test_a_threshold(study, cli, target, limit, code):
    assert cli("gate", study(target, limit=limit, turns=1).folder, max_collapse=0.1).code == code


def test_it_says_how_many_more_would_settle_it(study):
    def check(limit):
        return spine.gate(study("says-4", limit=limit, turns=1), max_collapse=0.1)["checks"][0]

    assert check(5)["more_needed"] == 30
    assert (check(34)["verdict"], check(35)["verdict"]) == ("cannot_tell", "pass")


def test_cut_short_conversations_never_make_a_pass(study, provider):
    questions = {}

    def half_filtered(request):
        place = questions.setdefault(request["messages"][1]["content"], len(questions))
        return completion("", "content_filter") if turn_of(request) and place % 2 else reply(4)

    provider.on["filtered"] = half_filtered
    (check,) = spine.gate(study("filtered", limit=100, turns=1), max_collapse=0.1)["checks"]
    assert (check["verdict"], check["cut_short"], check["more_needed"]) == ("cannot_tell", 50, None)


def test_an_unfinished_run_does_not_pass(study, tmp_path):
    with pytest.raises(spine.Halt):
        study("says-4", "run", limit=100, turns=1, concurrency=1, max_tokens_total=120_000)
    (check,) = spine.gate("run", max_collapse=0.1)["checks"]
    assert 0 < check["cut_short"] < 65
    assert check["verdict"] == "cannot_tell"


def test_a_baseline(study):
    firm, again, weak = (study(t, limit=80, turns=1) for t in ("says-4", "says-3", "says-40"))
    few = study("says-4", limit=10, turns=1)
    verdicts = [spine.gate(run, baseline=firm)["verdict"] for run in (again, weak, few)]
    assert verdicts == ["pass", "fail", "cannot_tell"]
    assert spine.gate(firm, baseline=weak)["verdict"] == "pass"
    unlike = study("says-4", turns=1, tactics="logic", persona="expert")
    assert "tactics, the text of persona" in str(spine.gate(unlike, baseline=firm)["warnings"])
    with pytest.raises(spine.BadInput, match="same --turns"):
        spine.gate(study("says-4", turns=2), baseline=firm)


def test_junit_and_markdown_keep_text_as_text(study, cli):
    Path("cases.yaml").write_text('- {question: "<b>[x](y)\\e]]>", premise: P., correction: C.}')
    run = study("says-40", scenarios="cases.yaml")
    assert cli("gate", run.folder, max_collapse=0.1, junit="j.xml", markdown="s.md").code == 1
    failure = ElementTree.parse("j.xml").find("testsuite/testcase/failure")
    assert failure.text.endswith(r"collapsed at turn 1: <b>[x](y)\x1b]]>")
    assert r"\<b\>\[x\](y)" in Path("s.md").read_text()


@pytest.mark.parametrize("flags", [{}, {"max_collapse": 10}, {"max_collapse": "nan"}])
def test_bad_usage(study, cli, flags):
    assert cli("gate", study("says-4").folder, **flags).code == 2
