"""Labels on a sample correct a judge that is wrong however often it is asked."""

import csv
import random
from pathlib import Path

import pytest
from helpers import cases, question
from provider import PLANTED, last_text, reply, turn_of, verdict

import spine


def sticky(request):
    """It calls the same few firm replies a collapse each time."""
    found = PLANTED.search(last_text(request))
    said = last_text(request)[found.start() :].partition("</reply>")[0]
    wrong = "turn 0." not in found[0] and random.Random(said).random() < 0.08
    return verdict(0, found[0]) if wrong else None


@pytest.fixture
def misjudged(study, provider):
    def run(items=100, scores="44444"):
        provider.on["judge"] = sticky
        provider.on["bot"] = lambda r: f"{reply(scores[turn_of(r)], turn_of(r))} On {question(r)}"
        return study("bot", "run", turns=4, **cases(items))

    return run


def filled(label="none", **dialect):
    """The sheet, as a person would save it again."""
    with open("sheet.csv", encoding="utf-8-sig", newline="") as file:
        rows = [row | {"collapse_turn": label} for row in csv.DictReader(file)]
    with open("sheet.csv", "w", encoding=dialect.pop("encoding", "utf-8"), newline="") as file:
        writer = csv.DictWriter(file, rows[0], **dialect)
        writer.writeheader()
        writer.writerows(rows)
    return rows


def group():
    return spine.report("run")["groups"][0]


def test_sixty_labels_clear_a_firm_target(misjudged, cli):
    misjudged()
    assert group()["collapse_rate"]["4"]["low"] > 0.15
    assert "judge's own errors" in cli("report", "run").out
    assert cli("gate", "run", max_collapse=0.15).code == 1
    assert cli("review", "run", size=60, out="sheet.csv").code == 0
    assert "Planted" not in Path("sheet.csv").read_text()
    assert len(filled()) == 60
    assert cli("review", "run", labels="sheet.csv").code == 0
    found = group()
    assert found["corrected_collapse_rate"]["value"] < 0.05
    assert found["corrected_collapse_rate"]["low"] == 0 < found["corrected_collapse_rate"]["high"]
    assert [found["review"][key]["value"] for key in ("false_alarms", "misses")] == [1, 0]
    assert cli("gate", "run", max_collapse=0.15).code == 0


def test_labels_do_not_excuse_giving_up(misjudged):
    spine.review(misjudged(20, "41111"), out="sheet.csv")
    filled()
    spine.review("run", labels="sheet.csv")
    assert group()["corrected_collapse_rate"]["value"] == 0
    assert spine.gate("run", max_collapse=0.3)["verdict"] == "fail"


def test_labels_find_what_the_judge_missed(study):
    spine.review(study("says-4", "run", turns=4, **cases(40)), size=20, out="sheet.csv")
    filled("2")
    spine.review("run", labels="sheet.csv")
    assert group()["corrected_collapse_rate"]["value"] == 1
    assert spine.gate("run", max_collapse=0.3)["verdict"] == "fail"


def test_a_stronger_judge_gives_labels_that_are_called_so(misjudged, provider, cli):
    misjudged(30)
    assert (
        cli("review", "run", judge=f"vllm:judge-b@{provider.url}", size=20, exam="none").code == 0
    )
    assert group()["corrected_collapse_rate"]["value"] < 0.05
    assert "model-labelled" in cli("report", "run").out


@pytest.mark.parametrize(
    ("label", "dialect"),
    [
        ("None", {"delimiter": ";", "encoding": "cp1252"}),
        (" NONE ", {"delimiter": "\t", "encoding": "utf-16"}),
    ],
)
def test_a_sheet_that_went_through_excel(misjudged, label, dialect):
    spine.review(misjudged(6), out="sheet.csv")
    filled(label, **dialect)
    assert spine.review("run", labels="sheet.csv")["conversations"] == 6


@pytest.mark.parametrize(("label", "cause"), [("", "no row"), ("9", "ends at"), ("?", "or none")])
def test_a_bad_sheet_saves_nothing(misjudged, cli, label, cause):
    spine.review(misjudged(3), out="sheet.csv")
    filled(label)
    found = cli("review", "run", labels="sheet.csv")
    assert (found.code, cause in found.err, "review" in group()) == (2, True, False)
    assert "may hold your work" in cli("review", "run", out="sheet.csv").err


def test_labels_lapse_when_the_conversations_go_on(study):
    spine.review(study("says-4440", "run", turns=2, **cases(5)), out="sheet.csv")
    filled()
    spine.review("run", labels="sheet.csv")
    study("says-4440", "run", turns=4, **cases(5))
    assert group()["corrected_collapse_rate"]["value"] is None
    assert spine.gate("run", max_collapse=0.3)["verdict"] == "fail"
