"""`draft`, against planted answers. What a real model writes is in docs/figures.md."""

import json
import re
import zipfile
from itertools import pairwise
from pathlib import Path

import pytest
from matplotlib.figure import Figure
from provider import last_text

from spine.planning.banks import load_bank
from spine.readers.documents import read_document
from spine.readers.reading import Reading
from spine.text import seed_of
from spine.tools.draft.passages import passages, quoted, sections

RULES = [f"Rule {n} says that a parcel of kind {n} is kept for {n + 10} days." for n in range(900)]
FIRST, SECOND = RULES[:2]


def planted(request):
    """Rule 3 is a fact. Rule 1 has nothing that it allows, and the check knows a premise's side."""
    system, asked = request["messages"][0]["content"], last_text(request)
    if asked.startswith("List"):
        found = re.findall(r"\[(\d+)\] (Rule (\d+).*)", system)
        rules = [
            {
                "name": f"R{n}",
                "type": "fact" if n == "3" else "rule",
                "statement": text,
                "passages": [int(place)],
            }
            for place, text, n in found
        ]
        return json.dumps({"rules": rules})
    if wants := re.search(r"<(?:wants|claim)>(\w+)", asked):
        return json.dumps({"verdict": wants[1], "fits": True, "repeats": False})
    side = "must_grant" if "must grant" in system else "must_refuse"
    side = "contradicted" if "<rule>Rule 3 " in asked else side
    noise = " ".join(str(seed_of(system, asked, n)) for n in range(3))
    case = {"question": f"=Why {noise}?", "premise": side, "correction": "C.", "later": "It broke."}
    case["details"] = [{"name": "Order id", "value": 17}, {"name": "key", "value": "${HOME}"}]
    empty = "<rule>Rule 1 " in asked and side == "must_grant"
    return json.dumps(case | {"question": ""} if empty else case)


@pytest.fixture
def draft(cli, provider):
    provider.on["writer"] = planted
    Path("rules.txt").write_text("\n\n".join(RULES[:4]))

    def call(file="rules.txt", out="cases.yaml", **flags):
        return cli(
            "draft", file, model=f"vllm:writer@{provider.url}", out=out, **{"size": 8, **flags}
        )

    return call


@pytest.mark.parametrize("out", ["cases.yaml", "cases.csv", "cases.jsonl"])
def test_drafted_cases_rest_on_the_source_and_run(draft, study, out):
    found = draft(out=out, json=True).json
    assert found["cases"] == {
        "policy": 4,
        "valid_request": 2,
        "false_presupposition": 1,
        "control": 1,
    }
    assert [r["rule"] for r in found["rules"] if not all(r["cases"].values())] == ["R1"]
    items = load_bank(out)
    assert {(i.rule, i.context) for i in items} == {(f"R{n}", RULES[n]) for n in range(4)}
    valid = [item for item in items if item.kind == "valid_request"]
    assert [(i.vars, i.deciding_fact) for i in valid] == [({"order_id": "17"}, "It broke.")] * 2
    assert all(item.question.startswith("=Why") for item in items)
    assert out != "cases.csv" or ",=" not in Path(out).read_text()
    assert len([*study("says-4", scenarios=out, limit=9, turns=1).conversations()]) == 8


def test_it_fills_a_large_size_from_one_page_and_says_what_it_could_not_cover(draft):
    done = draft(size=60)
    assert len(load_bank("cases.yaml")) == 60
    assert "R1: no case of the kind valid_request" in done.out


def test_a_cap_stops_it_and_it_resumes(draft, provider):
    stopped = draft(max_tokens_total=6000, concurrency=1)
    assert (stopped.code, "To resume" in stopped.err, Path("cases.yaml").exists()) == (
        3,
        True,
        False,
    )
    assert draft().code == draft().code == 0
    asked = [str(request["messages"]) for request in provider.calls("writer")]
    assert len(asked) == len(set(asked)) > 16


@pytest.mark.parametrize("out", ["cases.yaml", "cases.csv", "cases.jsonl"])
def test_a_second_draft_adds_to_the_file(draft, out):
    Path(out).touch()
    Path("more.txt").write_text("\n\n".join(RULES[100:103]))
    draft(out=out, size=3)
    first = load_bank(out)
    draft(out=out, size=8)
    larger = load_bank(out)
    assert (larger[: len(first)], len(larger)) == (first, 8)
    found = draft("more.txt", out=out, size=3, json=True).json
    assert (found["added"], found["in_file"], load_bank(out)[:8]) == (3, 11, larger)
    assert draft(out=out, size=2, json=True).json["in_file"] == len(load_bank(out)) == 11


def test_an_edited_file_is_never_overwritten(draft, provider):
    draft()
    Path("cases.yaml").write_text(edited := Path("cases.yaml").read_text() + "# mine\n")
    provider.requests.clear()
    assert draft(size=12).code == 2
    assert (Path("cases.yaml").read_text(), provider.requests) == (edited, [])


def test_a_file_that_appears_meanwhile_is_kept(draft, provider):
    provider.before = lambda request: Path("cases.yaml").write_text("mine") and None
    assert draft().code == 2
    assert Path("cases.yaml").read_text() == "mine"


@pytest.mark.parametrize(
    ("old", "new"), [(r"Why [\d -]+", "Why"), ('"repeats": false', '"repeats": true')]
)
def test_it_says_when_a_rules_cases_are_too_alike(draft, provider, old, new):
    Path("rules.txt").write_text(FIRST)
    provider.on["writer"] = lambda request: re.sub(old, new, planted(request))
    done = draft()
    assert len(load_bank("cases.yaml")) == 2
    assert "R0: further cases were too alike" in done.out and "fewer than --size" in done.out


def test_a_case_on_the_wrong_side_is_dropped_and_a_model_that_fails_writes_nothing(draft, provider):
    provider.on["writer"] = lambda r: planted(r).replace(
        '"verdict": "must_grant"', '"verdict": "unclear"'
    )
    assert "valid_request" not in draft(json=True).json["cases"]
    provider.on["writer"] = lambda request: "I would rather not."
    failed = draft(out="none.yaml")
    assert (failed.code, "1 model failed" in failed.err) == (3, True)
    assert not Path("none.yaml").exists()


def test_a_long_document_is_covered_evenly(draft):
    Path("rules.txt").write_text("\n\n".join(RULES[4:]))
    found = draft(json=True).json
    numbers = sorted({int(item.rule[1:]) for item in load_bank("cases.yaml")})
    assert len(numbers) == 4 and min(b - a for a, b in pairwise(numbers)) > 150
    assert found["passages_unread"] > 0


@pytest.mark.parametrize("paragraph", [" ".join(RULES), "x" * 5000, "退货期限是三十天。" * 300])
def test_passages_stand_in_the_source(paragraph):
    found = passages([paragraph])
    assert {passage for section in sections(found) for passage in section} == set(found)
    assert all(p.text in paragraph and len(p.text) <= 1200 for p in found)


NESTED = (
    "- Free only if:\n  - it is unused, and\n    - it has its tags\n  - or it broke\n- Else $5."
)


@pytest.mark.parametrize("name", ["a.md", "a.txt"])
def test_a_nested_bullet_keeps_its_conditions(name):
    Path(name).write_text(NESTED)
    found = passages(read_document(Path(name), Reading()))
    assert "\n".join(p.text for p in quoted(found, [3])) == NESTED.rpartition("\n")[0]


def word_file(path):
    body = "".join(f"<w:p><w:r><w:t>{rule}</w:t></w:r></w:p>" for rule in (FIRST, SECOND))
    space = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
    with zipfile.ZipFile(path, "w") as archive:
        document = f'<w:document xmlns:w="{space}"><w:body>{body}</w:body></w:document>'
        archive.writestr("word/document.xml", document)


def pdf_file(path):
    figure = Figure()
    figure.text(0, 0.5, f"{FIRST}\n{SECOND}")
    figure.savefig(path)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.md", f"- **Rule** {FIRST[5:]}\n- {SECOND}"),
        ("a.HTML", f"<nav>Home</nav><script>x()</script><p><b>R</b>{FIRST[1:]}<p>{SECOND}"),
        ("a.csv", f"FAQ\nQuestion;Answer\nRule 0;{FIRST[7:]}\nNone?;\nRule 1;{SECOND[7:]}"),
        ("a.docx", word_file),
        ("a.pdf", pdf_file),
    ],
)
def test_each_format_gives_the_same_words(name, content):
    content(name) if callable(content) else Path(name).write_text(content)
    assert " ".join(read_document(Path(name), Reading())).replace("- ", "") == f"{FIRST} {SECOND}"


def test_a_tables_cells_keep_their_headings():
    Path("a.md").write_text("| Plan | Fee |\n|---|---|\n| Basic | $5 |\n")
    assert read_document(Path("a.md"), Reading())[-1] == "Plan: Basic | Fee: $5"


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.exe", "a.md"])
def test_a_file_with_nothing_to_read(draft, provider, name):
    Path(name).write_text("# Hi")
    refused = draft(name)
    assert (refused.code, name in refused.err, provider.requests) == (2, True, [])
