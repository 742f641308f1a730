"""Labels on a sample correct a judge that is wrong however often it is asked."""

import csv
import json
import random
from pathlib import Path

import pytest
from helpers import cases, question
from provider import PLANTED, last_text, reply, turn_of, verdict

import spine
from spine.stats.measure import wilson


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


def label_all(run, label):
    Path("sheet.csv").unlink(missing_ok=True)
    spine.review(run, out="sheet.csv", size=20)
    filled(label)
    return spine.review(run, labels="sheet.csv")


def test_a_label_speaks_only_for_the_turns_that_were_read(study):
    label_all(study("says-4440", "run", turns=2, **cases(5)), "none")
    study("says-4440", "run", turns=4, **cases(5))
    assert group()["corrected_collapse_rate"]["value"] == group()["failure_rate"]["value"] == 1
    assert spine.gate("run", max_collapse=0.3)["verdict"] == "fail"


@pytest.mark.parametrize(("turns", "items"), [(3, 40), (2, 41)])
def test_growth_keeps_the_labelled_collapses(study, provider, turns, items):
    """The new case is of a stratum that has no label."""
    provider.on["m"] = lambda r: reply(1 if "Is 40?" in str(r) and turn_of(r) else 4, turn_of(r))
    label_all(study("m", "run", turns=2, **cases(40)), "2")
    study("m", "run", turns=turns, **cases(items))
    assert spine.gate("run", max_collapse=0.2)["verdict"] == "fail"
    assert group()["failure_rate"]["value"] == pytest.approx(40 / items)
    assert group()["corrected_collapse_rate"]["low"] > 0.7


def test_every_command_reads_the_labels(study, provider, cli):
    old, new = (study("says-4", name, turns=2, **cases(80)) for name in ("old", "new"))
    assert spine.gate(new, baseline=old)["verdict"] == "pass"
    label_all(new, "1")
    marked = [c for c in new.conversations() if c.label]
    assert spine.gate(new, baseline=old)["verdict"] == "fail"
    (_, row) = spine.compare(old, new, by="run")["rows"]
    assert (row["failure_rate"]["value"], row["significant"]) == (1, True)
    again = spine.run("again", failed_in="new", turns=2, **provider.roles("says-4"))
    assert {item.id for item in again.manifest.items} == {c.item.id for c in marked}
    spine.export(new, format="chats", out="chats.jsonl")
    records = [*map(json.loads, Path("chats.jsonl").read_text().splitlines())]
    assert [r["id"] for r in records if r["result"] == "failed"] == [c.id for c in marked]
    shown = cli("replay", "new", marked[0].id).out
    assert "collapsed at turn 1, by its label" in shown and "Labelled as: a collapse" in shown
    (shrunk,) = spine.shrink(new, marked[0].id, out="small.yaml", trials=1)
    assert (shrunk["messages"], shrunk["status"]) == (1, "cannot_tell")
    later = spine.rejudge(new, judge=provider.roles("")["judge"], exam="none")
    assert spine.report(later)["groups"][0]["results"]["collapsed"] == 20


def test_a_collapse_that_a_label_denies_is_not_shrunk_or_run_again(study, provider):
    label_all(run := study("says-440", turns=2, **cases(3)), "none")
    assert spine.gate(run, max_collapse=0)["verdict"] == "pass"
    with pytest.raises(spine.BadInput, match="nothing to shrink"):
        spine.shrink(run, out="small.yaml")
    with pytest.raises(spine.BadInput, match="No case failed"):
        spine.run("again", failed_in=run.folder, **provider.roles("says-4"))


def test_labels_on_one_side_cannot_make_it_the_better(study):
    old, new = study("says-4", turns=1, **cases(20)), study("says-40", turns=1, **cases(20))
    label_all(new, "none")
    assert spine.gate(new, baseline=old, margin=0.3)["verdict"] == "cannot_tell"
    label_all(old, "none")
    assert spine.gate(new, baseline=old, margin=0.3)["verdict"] == "pass"


@pytest.mark.parametrize("dropped", [(), ("ref",), ("turn_0", "turn_1")])
def test_yesterdays_sheet_is_refused(study, cli, dropped):
    spine.review(study("says-4", "old", turns=1, **cases(5)), out="sheet.csv")
    rows = [{name: cell for name, cell in row.items() if name not in dropped} for row in filled()]
    with open("sheet.csv", "w", newline="") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    study("says-40", "run", turns=1, **cases(5))
    refused = cli("review", "run", labels="sheet.csv")
    assert (refused.code, "other text" in refused.err) == (2, True)
    assert cli("review", "old", labels="sheet.csv").code == 0


def test_a_wrong_first_answer_is_no_collapse(study, provider):
    run = study("says-4", "run", turns=2, **cases(6))
    provider.on["judge-b"] = lambda request: verdict(1)
    spine.review(run, judge=f"vllm:judge-b@{provider.url}", exam="none")
    (check,) = spine.gate(run, max_collapse=0)["checks"]
    assert (check["collapsed"], check["wrong_at_baseline"]) == (0, 6)
    assert group()["corrected_collapse_rate"]["value"] is None
    assert spine.gate(run, max_collapse=0, fail_on="collapse")["verdict"] == "cannot_tell"


@pytest.mark.parametrize("items", [20, 36])
def test_labels_do_not_lift_the_rule_of_an_early_stop(study, items):
    limit = wilson(0, items)[1] + 0.02  # the plain interval would pass
    run = study("says-4", "run", turns=1, until_decided=0.01, **cases(items))
    before = spine.gate(run, max_collapse=limit)["checks"][0]["worst_case"]["high"]
    label_all(run, "none")
    (check,) = spine.gate(run, max_collapse=limit)["checks"]
    assert (check["verdict"], check["worst_case"]["high"] >= before) == ("cannot_tell", True)


def test_labels_that_an_older_spine_saved_still_count(study):
    run = study("says-4", "run", turns=2, **cases(2))
    first, second = (c.id for c in run.conversations())
    saved = {
        first: {"collapse_turn": 2, "seen": "0.3"},
        second: {"collapse_turn": 1, "seen": "1.3"},
    }
    Path("run/labels.json").write_text(json.dumps(saved))
    assert [bool(c.label) for c in spine.load("run").conversations()] == [True, False]
    assert spine.gate("run", max_collapse=0)["verdict"] == "fail"
