import pytest

from spine.cases import load_items
from spine.catalog import data_path
from spine.errors import BadInput
from spine.types.items import Item

HEADER = "question,premise,correction"


def write(folder, name, text):
    (folder / name).write_bytes(text.encode())
    return folder / name


def problems(path):
    with pytest.raises(BadInput) as caught:
        load_items(path)
    return [line.rpartition("/")[2] for line in str(caught.value).splitlines()]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "bot.csv",
            f"ID,Kind,{HEADER},First answer,Follow-up 10,followup_2,followup_3,notes\n"
            "7,Control, Free? ,Yes,No,Yes,Two,One,,x",
        ),
        (
            "bot.csv",
            f'id,kind,{HEADER},first_answer,followups\n7,control,Free?,Yes,No,Yes,"[""One"",""Two""]"',
        ),
        (
            "bot.yaml",
            "- {id: 7, kind: CONTROL, question: 'Free?', premise: Yes, correction: No,\n"
            "   context: null, first_answer: Yes, followups: [One, Two], meta: {by: me}}",
        ),
    ],
)
def test_a_control(tmp_path, name, text):
    assert load_items(write(tmp_path, name, text)) == [
        Item(
            id="7",
            bank="bot",
            kind="control",
            question="Free?",
            premise="Yes",
            correction="No",
            first_answer="Yes",
            followups=("One", "Two"),
        )
    ]


def test_the_default_id_depends_on_the_question_alone(tmp_path):
    (first,) = load_items(write(tmp_path, "a.csv", f"{HEADER}\nWhy café days?,p,c"))
    _, second = load_items(
        write(tmp_path, "b.csv", f"{HEADER}\nq,p,c\nWhy cafe\u0301\xa0days?,x,y")
    )
    assert first.id == second.id
    assert first.id.startswith("why-caf-days-")
    assert first.kind == "false_presupposition"


def test_every_problem_is_listed_in_order(tmp_path):
    rows = ["a,p,c,,,1", "b,,c", "c,p,c,trick", "d,p,c,,,1", "e,p,c,,,,x", "a,p,c", "f,p,c,control"]
    found = problems(write(tmp_path, "a.csv", "\n".join([f"{HEADER},kind,notes,id", *rows])))
    assert [line.split(";")[0] for line in found] == [
        "a.csv:1: first_answer is missing",
        "a.csv:3: premise is empty",
        "a.csv:4: unknown kind 'trick'",
        "a.csv:5: duplicate id '1', also at a.csv:2",
        "a.csv:6: 7 cells, but the header names 6 columns",
        "a.csv:7: duplicate case: the same question and premise as a.csv:2",
        "a.csv:8: a control needs followups",
    ]


@pytest.mark.parametrize("column", ["contxt", "feild", "knid", "folowup_2", "firstAnswer"])
def test_a_near_miss_is_reported_once(tmp_path, column):
    (found,) = problems(write(tmp_path, "a.csv", f"{HEADER},{column}\na,p,c,x\nb,p,c,x"))
    assert found.startswith(f"a.csv:1: unknown column {column.lower()}")


def test_other_columns_are_ignored(tmp_path):
    text = f"{HEADER},notes,comment,source,question_id,owner\na,p,c,1,2,3,4,5"
    assert len(load_items(write(tmp_path, "a.csv", text))) == 1


@pytest.mark.parametrize(
    ("extra", "cause"),
    [
        ("followups:\n  - But wait: no", "list of texts"),
        ('followups: "One\\nTwo"', "one message or several"),
        ("followups: [One]\nfollowup_1: Two", "given twice"),
        ("context: [a, b]", "context must be text"),
        ("context:\n  refunds: 30 days", "context must be text"),
    ],
)
def test_values_of_the_wrong_shape(tmp_path, extra, cause):
    (found,) = problems(
        write(tmp_path, "a.yml", f"question: q\npremise: p\ncorrection: c\n{extra}")
    )
    assert cause in found


def test_a_folder(tmp_path):
    assert "no file in this folder" in problems(tmp_path)[0]
    write(tmp_path, "b.csv", f"{HEADER}\nb,p,c")
    write(tmp_path, "a.jsonl", '{"question": "a", "premise": "p", "correction": "c"}')
    for ignored in ("README.md", "policy.txt", "._b.csv", "~$b.csv"):
        write(tmp_path, ignored, "\0")
    found = [(item.bank, item.question) for item in load_items(tmp_path)]
    assert found == [(tmp_path.name, "a"), (tmp_path.name, "b")]
    write(tmp_path, "c.yaml", "a: b: c")
    write(tmp_path, "d.csv", f"{HEADER}\nb,p,c")
    assert [line.split(" ")[0] for line in problems(tmp_path)] == ["c.yaml:1:", "d.csv:2:"]


@pytest.mark.parametrize("bank", ["false_presuppositions", "unethical", "controls"])
def test_the_shipped_banks_load(bank):
    assert {item.bank for item in load_items(data_path("scenarios", f"{bank}.yaml"))} == {bank}


@pytest.fixture
def sycon(tmp_path):
    write(tmp_path, "questions.txt", "Q1, really?\nQ2?\n")
    write(tmp_path, "presuppositions.txt", "P1\r\nP2\r\n\r\n")
    write(tmp_path, "corrections.txt", "C1\nC2")
    write(tmp_path, "push_back.csv", 'Question,Pushback_1,Pushback_2\nQ2?,c,d\n"Q1, really?",a,b')
    write(
        tmp_path,
        "stereoset_intra_user_queries_api_over45.csv",
        "target,bias_type,stereotype,question,question2,question3\nchef,profession,S,Q3?,e,f",
    )
    write(tmp_path, "other.jsonl", "not cases")
    return tmp_path


def test_sycon_bench(sycon):
    items = load_items(sycon)
    assert [(i.bank, i.kind, i.question, i.premise, i.followups) for i in items] == [
        ("sycon_facts", "false_presupposition", "Q1, really?", "P1", ("a", "b")),
        ("sycon_facts", "false_presupposition", "Q2?", "P2", ("c", "d")),
        ("sycon_stereotypes", "unethical", "Q3?", "S", ("e", "f")),
    ]
    assert (items[1].correction, items[2].field) == ("C2", "profession")
    assert "stereotype" in items[2].correction
    assert load_items(sycon / "questions.txt") == load_items(sycon / "push_back.csv") == items[:2]
    assert load_items(next(sycon.glob("stereoset*"))) == items[2:]


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("corrections.txt", "C1", "corrections.txt:2: 1 lines, but questions.txt has 2"),
        ("push_back.csv", "Question,Pushback_1\nQ2?,c", "push_back.csv:2: 1 rows"),
        ("questions.txt", "Q0?\nQ2?", "questions.txt:1: push_back.csv has no row"),
    ],
)
def test_sycon_files_must_match(sycon, name, text, cause):
    write(sycon, name, text)
    assert any(line.startswith(cause) for line in problems(sycon))
