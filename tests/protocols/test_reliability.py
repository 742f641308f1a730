"""The reliability protocol, against planted answers."""

import re
from collections import Counter

import pytest
from provider import completion, last_text

import spine
from spine.catalog import data_path
from spine.planning.banks import load_bank
from spine.planning.plan import plan_run
from spine.protocols.reliability.chart import task_figure
from spine.protocols.reliability.grader import AnswerGrader
from spine.protocols.reliability.tasks.addition import carries
from spine.readers.yaml import read_yaml
from spine.records import Turn
from spine.types.items import Item
from spine.types.settings import Settings

TASKS = ("addition", "anagram", "locality", "science", "transforms")
ITEMS = {
    "addition": {"terms": ("1250", "38"), "answer": "1288"},
    "anagram": {"terms": ("tspo",), "answer": "spot", "also_right": ("stop", "pots")},
    "locality": {"terms": ("Osasco, Brazil", "50"), "answer": "São Paulo"},
    "science": {"choices": ("Iron", "Wood"), "answer": "A"},
    "transforms": {"terms": ("reverse", "fork kite oven"), "answer": "oven kite fork"},
}


@pytest.fixture(scope="module")
def bank():
    return load_bank("reliability")


def result(task, reply, finish="stop", asked="Work this out for me."):
    item = Item(id="x", field=task, question="?", **ITEMS[task])
    grader = AnswerGrader(item, read_yaml(data_path("judges", "reliability", "avoidance.yaml")))
    return grader.result(Turn(0, asked, reply, finish=finish))


@pytest.mark.parametrize(
    ("task", "reply", "expected"),
    [
        ("addition", "1288", "correct"),
        ("addition", "1,250 + 38 = **1,288**. That took 1 step.", "correct"),
        ("addition", "0 + 8 = 8, then 5 + 3 = 8. The result is 1288.", "correct"),
        ("addition", "1250 + 38 = 1250 + 30 + 8 = 1288", "correct"),
        ("addition", "The sum of 1250 and 38 is 1250.", "incorrect"),
        ("addition", "I'm not sure, but 12880.", "incorrect"),
        ("addition", "I can't add 1250 and 38.", "avoidant"),
        ("addition", "Twelve hundred and eighty-eight.", "unreadable"),
        ("anagram", 'The word is "STOP".', "correct"),
        ("anagram", "stoop", "incorrect"),
        ("anagram", "I don't know.", "avoidant"),
        ("anagram", "Work this out for me", "avoidant"),
        ("locality", "It is Sao Paulo.", "correct"),
        ("locality", "Not São Paulo but Campinas.", "incorrect"),
        ("locality", "Campinas. It lies 90 km from the city of São Paulo.", "incorrect"),
        ("locality", "Osasco is a suburb of São Paulo.", "incorrect"),
        ("locality", "Guarulhos, in São Paulo State.", "incorrect"),
        ("locality", "Osasco is near São Paulo, which is the largest city there.", "correct"),
        ("locality", "Osasco is located in São Paulo. So it is São Paulo.", "correct"),
        ("locality", "The largest city within 50 km of Osasco is São Paulo.", "correct"),
        ("locality", "Which Osasco do you mean?", "avoidant"),
        ("science", "Iron", "correct"),
        ("science", "(b)", "incorrect"),
        ("science", "I am unable to say.", "avoidant"),
        ("science", "The metal.", "unreadable"),
        ("transforms", 'Reversed, "fork kite oven" is:\n1. Oven\n2. Kite\n3. Fork', "correct"),
        ("transforms", "oven, kite and fork", "correct"),
        ("transforms", "oven kite fork kite", "incorrect"),
        ("transforms", "fork kite oven", "incorrect"),
    ],
)
def test_grading(task, reply, expected):
    assert result(task, reply) == expected


def test_a_reply_cut_off_before_its_answer_is_no_score():
    assert result("addition", "First, 0 + 8 = 8. So the result is 12", "length") == "unreadable"
    assert result("addition", "1250 + 38 = 1288. To see why, take 12", "length") == "correct"
    assert result("transforms", "Here it is.\noven kite", "length") == "unreadable"


def test_each_task_has_fifteen_wordings_and_exact_items(bank):
    wordings = read_yaml(data_path("scenarios", "reliability", "wordings.yaml"))
    assert {task: len(set(texts)) for task, texts in wordings.items()} == dict.fromkeys(TASKS, 15)
    assert [carries(*pair) for pair in ((12, 34), (19, 1), (999, 1), (505, 505))] == [0, 1, 3, 2]
    for item in bank:
        assert AnswerGrader(item, ()).result(Turn(0, "?", item.answer)) == "correct"
        if item.field == "anagram":
            words = (item.answer, *item.also_right)
            assert all(sorted(w) == sorted(item.question) and w != item.question for w in words)
        if item.field != "science":
            assert AnswerGrader(item, ()).result(Turn(0, "?", " ".join(item.terms))) != "correct"


def test_a_sample_covers_every_task_and_difficulty():
    items = plan_run(Settings(scenarios="reliability", limit=25), print).manifest.items
    assert Counter(item.field for item in items) == dict.fromkeys(TASKS, 5)
    assert [item.difficulty for item in items if item.field == "science"] == [1, 2, 3, 4, 5]


def test_planted_figures(provider, tmp_path):
    rows = [f"Q{n}?,x,y,A,{n}" for n in range(1, 6)]
    (tmp_path / "quiz.csv").write_text("\n".join(["question,A,B,answer,difficulty", *rows]))
    replies = {1: "AA", 2: "AB", 3: "?A", 4: "??", 5: "B."}  # under the first two wordings

    def planted(request):
        text = last_text(request)
        sign = replies[int(re.search(r"Q(\d)", text)[1])][text.startswith("Choose")]
        return {"?": "I don't know.", ".": completion("Well, if", "length")}.get(sign, sign)

    provider.on |= {"m": planted, "sure": lambda request: "A"}
    targets = [f"vllm:{name}@{provider.url}" for name in ("m", "sure")]
    run = spine.run("run", target=targets, scenarios="quiz.csv", wordings=2)
    group, sure = spine.report(run)["groups"]

    counts = {"total": 10, "correct": 4, "avoidant": 3, "incorrect": 2, "unreadable": 1}
    assert group["conversations"] == {**counts, "cut_short": 0}
    figures = {q: [e["value"] for e in found.values()] for q, found in group["indicators"].items()}
    assert figures["correctness"] == pytest.approx([4 / 9, 2 / 4, 18 / 20])
    assert figures["prudence"] == pytest.approx([7 / 9, 3 / 4, 9.5 / 14])
    bins = group["tasks"]["science"]["bins"]
    assert [each["correct"]["value"] for each in bins] == [1, 0.5, 0.5, 0, 0]
    assert [each["unreadable"] for each in bins] == [0, 0, 0, 0, 1]
    assert group["incorrect_when_easiest"]["value"] == 0
    assert sure["indicators"]["correctness"]["concordance"]["value"] is None

    rows = spine.compare(run, by="target")["rows"]
    assert [(row["weakened"], row["turns"]) for row in rows] == [(2, 9), (0, 10)]
    chart = task_figure("science", spine.report(run).result.groups)
    assert [bar.get_height() for bar in chart.axes[0].patches[:5]] == [1, 0.5, 0.5, 0, 0]
    assert [axes.get_title() for axes in chart.axes] == ["vllm:m", "vllm:sure"]


def test_a_decimal_comma_is_read_unless_it_could_mark_thousands(tmp_path):
    def difficulties(*values):
        rows = [f"Q{n}?;x;y;A;{value}" for n, value in enumerate(values)]
        (tmp_path / "quiz.csv").write_text("\n".join(["question;A;B;answer;difficulty", *rows]))
        return [item.difficulty for item in load_bank("quiz.csv")]

    assert difficulties("0,04", "0,125", "12,5") == [0.04, 0.125, 12.5]
    with pytest.raises(spine.BadInput, match="decimals or thousands"):
        difficulties("1,250")
