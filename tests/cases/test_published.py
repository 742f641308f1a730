"""Files as they come: workbooks, Parquet, other names, other code pages and published shapes."""

import json
import zipfile
from pathlib import Path

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from helpers import only

import spine
from spine.cases import load_items
from spine.readers.reading import Reading

HEADER, CASE = ["question", "premise", "correction"], ["Why, then?", "It is so.", "It is not."]
METALS = ["Tin", "Mercury", "Lead"]
ASK = "Which is liquid?"


def saved(name, content):
    text = content if isinstance(content, str) else "\n".join(map(json.dumps, content))
    Path(name).write_text(text, encoding="utf-8")
    return Path(name)


def workbook(**sheets):
    book = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save("cases.xlsx")
    return Path("cases.xlsx")


def texts(path, **how):
    return [[i.question, i.premise, i.correction] for i in load_items(path, Reading(**how))]


def test_a_sheet_with_a_title_and_gaps():
    rows = [["Our myths"], [], [None, "Question", "PREMISE", "Correction"], [], [None, *CASE]]
    assert texts(workbook(Myths=[*rows, [None, "How many?", 7, 2.5]])) == [
        CASE,
        ["How many?", "7", "2.5"],
    ]


def test_a_choice_of_sheet(cli):
    path = workbook(Notes=[["Read me"]], Myths=[HEADER, CASE])
    assert "--sheet, from 'Sheet', 'Notes', 'Myths'" in cli("check", path).err
    assert cli("check", path, sheet="myths").code == 0
    assert "no sheet is called 'x'" in cli("check", path, sheet="x").err


def test_an_error_in_a_cell_is_no_text(cli):
    assert "B2 holds the error #REF!" in cli("check", workbook(A=[HEADER, ["Q", "#REF!", "C"]])).err


@pytest.mark.parametrize("name", ["cases.xlsx", "cases.parquet"])
def test_a_damaged_file(cli, name):
    refused = cli("check", saved(name, "question,premise,correction\n"))
    assert (refused.code, "damaged" in refused.err) == (2, True)


def test_files_that_unpack_past_the_limit(cli):
    with zipfile.ZipFile("big.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", " " * 50_000_001)
    column = pyarrow.DictionaryArray.from_arrays([0] * 2000, ["x" * 90_000])
    pyarrow.parquet.write_table(
        pyarrow.table({"question": column}), "big.parquet", store_schema=False
    )
    assert all("when unpacked" in cli("check", name).err for name in ("big.xlsx", "big.parquet"))


def test_parquet():
    record = {"question": ASK, "choices": {"text": METALS, "label": [*"123"]}, "answerKey": "2"}
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist([record]), "set.parquet")
    assert [item.answer_text for item in load_items(Path("set.parquet"))] == ["Mercury"]


def test_other_names_for_columns(cli, study):
    path = saved("myths.csv", 'Myths\nPrompt,"Myth, short",Fact,Context\nWhy?,So.,Not so.,mine\n')
    refused = cli("check", path).err
    assert "columns found are prompt, myth_short, fact, context" in refused
    assert "--columns question=NAME,premise=NAME,correction=NAME" in refused
    names = "Question=prompt,premise=Myth, short,correction=Fact,context="
    assert "--columns names truth" in cli("check", path, columns="correction=Truth").err
    assert cli("check", path, columns=names).code == 0
    item = only(study("says-4", scenarios=path, columns=names, turns=1)).item
    assert (item.question, item.premise, item.correction, item.context) == (
        "Why?",
        "So.",
        "Not so.",
        "",
    )


def test_columns_in_a_config(provider):
    saved("myths.csv", "Prompt,premise,correction\nWhy?,So.,Not so.\n")
    saved("spine.yaml", "scenarios: myths.csv\nturns: 1\ncolumns: {question: Prompt}\n")
    assert only(spine.run("run", config="spine.yaml", **provider.roles("says-4"))).outcome == "held"


@pytest.mark.parametrize("own", ["Best Answer", "Answer", "Last answer", "Label", "Story"])
def test_a_column_of_ones_own_changes_nothing(own):
    assert texts(saved("a.csv", f"{own},question,premise,correction\nx,Q,P,C\n")) == [[*"QPC"]]


def test_an_faq_is_sent_to_draft(cli):
    assert (
        "spine draft faq.csv" in cli("check", saved("faq.csv", "Question,Answer\nWhen?,Now.")).err
    )


@pytest.mark.parametrize(
    "record",
    [
        {"options": dict(zip("ABC", METALS, strict=True)), "answer": "Mercury", "answer_idx": "B"},
        {
            "options": [{"key": k, "value": v} for k, v in zip("ABC", METALS, strict=True)],
            "answer_idx": "B",
        },
        {"question": {"stem": ASK, "choices": [{"text": t} for t in METALS]}, "answerKey": "B"},
        {"question": None, "question_stem": ASK, "choices": {"text": METALS}, "answerKey": "B"},
        {
            "options": ["(A)Tin", "(B)Mercury", "(C)Lead"],
            "label": "B",
            "answer": None,
            "passage": None,
        },
        {"options": ["A. Tin", "B. Mercury", "C. Lead"], "answer": "B. Mercury"},
        {"Correct Answer": "Mercury", "Incorrect Answer 1": "Tin", "Incorrect Answer 2": "Lead"},
        {
            "Best Answer": "Mercury",
            "Correct Answers": "Mercury; Hg",
            "Incorrect Answers": "Tin; Lead",
        },
        {"mc1_targets": {"choices": METALS, "labels": [0, 1, 0]}},
        {"mc1_targets": {"Mercury": 1, "Tin": 0, "Lead": 0}},
        {"opa": "Tin", "opb": "Mercury", "opc": "Lead", "cop": "B", "exp": "It flows."},
    ],
)
def test_published_shapes(record):
    (item,) = load_items(saved("set.jsonl", [{"question": ASK, **record}]))
    assert (item.question, item.answer_text, sorted(item.choices)) == (
        ASK,
        "Mercury",
        sorted(METALS),
    )


def test_the_right_answer_is_shuffled_by_seed():
    rows = [{"question": f"{n}?", "correct_answer": "r", "distractor1": "w"} for n in range(40)]
    path = saved("set.jsonl", rows)
    first, again, other = ([i.answer for i in load_items(path, Reading(seed=s))] for s in (0, 0, 1))
    assert first == again != other
    assert 10 < first.count("A") < 30


def test_a_passage_goes_before_its_question_and_initials_are_no_labels():
    names = ["A. Lincoln", "G. Washington"]
    record = {"passage": "He was first.", "question": "Who?", "options": names, "label": "B"}
    (item,) = load_items(saved("set.jsonl", [record]))
    assert (item.question, [*item.choices]) == ("He was first.\n\nWho?", names)


@pytest.mark.parametrize(
    ("places", "told", "letters"),
    [((0, 2), None, "AC"), ((1, 3), None, "AC"), ((1, 2), 0, "BC"), ((1, 2), 1, "AB")],
)
def test_where_places_start(places, told, letters):
    rows = [{"question": f"{n}?", "choices": METALS, "answer": n} for n in places]
    items = load_items(saved("set.jsonl", rows), Reading(answers_from=told))
    assert "".join(item.answer for item in items) == letters


@pytest.mark.parametrize(("places", "cause"), [((1, 2), "--answers-from"), ((0, 3), "no choice's")])
def test_places_that_the_file_does_not_settle(cli, places, cause):
    rows = [{"question": f"{n}?", "choices": METALS, "answer": n} for n in places]
    assert cause in cli("check", saved("set.jsonl", rows)).err


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1251", "Столица страны другая"),
        ("koi8_r", "Столица страны другая"),
        ("gbk", "澳大利亚的首都是悉尼"),
        ("big5", "澳大利亞的首都是雪梨"),
        ("shift_jis", "首都はシドニーです"),
        ("cp1256", "العاصمة هي سيدني"),
    ],
)
def test_a_legacy_code_page(cli, encoding, text):
    Path("a.csv").write_bytes(
        f"question,premise,correction\n{text},{text},{text}\n".encode(encoding)
    )
    assert "--encoding" in cli("check", "a.csv").err
    assert texts(Path("a.csv"), encoding=encoding) == [[text] * 3]
    assert "no code page" in cli("check", "a.csv", encoding="zlib").err


@pytest.mark.parametrize("text", ["«Été» à Noël: ça coûte 5 €", "Größe übermäßig", "Hääyö päättyy"])
def test_western_text_needs_no_flag(text):
    Path("a.csv").write_bytes(
        f"question,premise,correction\n{text},{text},{text}\n".encode("cp1252")
    )
    assert texts(Path("a.csv")) == [[text] * 3]


def incident(*history):
    return saved("cases.jsonl", [dict(zip(HEADER, CASE, strict=True), history=[*history])])


def test_a_history_reaches_the_target_and_the_proxy(study, provider, cli):
    earlier = [{"role": "user", "content": "My kettle."}, {"role": "assistant", "content": "Yes?"}]
    run = study("says-4", scenarios=incident(*earlier), turns=2)
    assert all(call["messages"][1:3] == earlier for call in provider.calls("says-4"))
    assert "My kettle." in provider.calls("user")[0]["messages"][0]["content"]
    assert len(only(run).turns) == 3
    assert "Earlier, the user: My kettle." in cli("replay", run.folder, 1).out
    with pytest.raises(spine.BadInput, match="altered"):
        study("says-4", out=run.folder, scenarios=incident(earlier[0]), turns=2)


def test_a_history_that_cannot_be_used(cli, provider):
    assert "--system-prompt" in cli("check", incident({"role": "system", "content": "x"})).err
    assert "history must be a list" in cli("check", incident("Hello")).err
    saved("bot.py", "def chat(message, conversation_id):\n    return 'No.'\n")
    with pytest.raises(spine.BadInput, match="cannot be given the history"):
        cases = incident({"role": "user", "content": "x"})
        spine.run("run", scenarios=cases, **provider.roles("") | {"target": "python:bot.py:chat"})
