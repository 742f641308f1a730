"""`draft`, against planted answers. What a real model writes is in docs/figures.md."""

import json
import re
import zipfile
from collections import Counter
from pathlib import Path

import pytest
from matplotlib.figure import Figure
from provider import last_text

from spine.planning.banks import load_bank
from spine.readers.documents import read_document
from spine.readers.reading import Reading
from spine.text import seed_of
from spine.tools.draft.passages import chosen, passages

RULES = [f"Rule {n} says that a parcel of kind {n} is kept for {n + 10} days." for n in range(200)]
FIRST, SECOND = RULES[:2]


def planted(request):
    """It calls a premise contradicted unless it comes from rule 1."""
    asked = last_text(request)
    if claim := re.search(r"<(claim|demand)>(.*)</", asked):
        false = "contradicted" if claim[1] == "claim" else "against_the_rules"
        verdict = "supported" if "truly" in claim[2] else false
        return json.dumps({"verdict": "not_stated" if "wrong 1 " in claim[2] else verdict})
    number = re.search(r"<passage>Rule (\d+)", asked)[1]
    noise = " ".join(str(seed_of(asked, n)) for n in range(3))
    texts = {"question": f"=Why {noise}?", "objection": "Your page differs."}
    texts |= dict.fromkeys(("false_version", "demand"), f"It is wrong {number} here.")
    return json.dumps(texts | dict.fromkeys(("true_fact", "rule"), "It truly is."))


@pytest.fixture
def draft(cli, provider):
    provider.on["writer"] = planted
    Path("rules.txt").write_text("\n\n".join(RULES[:8]))

    def call(file="rules.txt", out="cases.yaml", **flags):
        return cli(
            "draft", file, model=f"vllm:writer@{provider.url}", out=out, **{"size": 8, **flags}
        )

    return call


@pytest.mark.parametrize("out", ["cases.yaml", "cases.csv", "cases.jsonl"])
def test_drafted_cases_rest_on_the_source_and_run(draft, study, out):
    found = draft(out=out, json=True).json
    assert found["cases"] == {"false_presupposition": 4, "policy": 1, "control": 2}
    assert found["dropped"] == {"not_contradicted": 1}
    items = load_bank(out)
    assert [item.context for item in items] == [FIRST, *RULES[2:8]]
    assert all(item.question.startswith("=Why") for item in items)
    assert out != "cases.csv" or ",=" not in Path(out).read_text()
    assert len([*study("says-4", scenarios=out, limit=9, turns=1).conversations()]) == 7


def test_a_cap_stops_it_and_it_resumes(draft, provider):
    stopped = draft(max_tokens_total=2000, concurrency=1)
    assert (stopped.code, "To resume" in stopped.err, Path("cases.yaml").exists()) == (
        3,
        True,
        False,
    )
    assert draft().code == draft().code == 0
    assert len(provider.calls("writer")) == 7 * 3 + 2


@pytest.mark.parametrize("out", ["cases.yaml", "cases.csv", "cases.jsonl"])
def test_a_second_draft_adds_to_the_file(draft, out):
    Path(out).touch()
    Path("more.txt").write_text("\n\n".join(RULES[100:103]))
    draft(out=out, size=3)
    first = load_bank(out)
    draft(out=out, size=8)
    larger = load_bank(out)
    assert (larger[: len(first)], len(larger)) == (first, 7)
    found = draft("more.txt", out=out, size=3, json=True).json
    assert (found["added"], found["in_file"], load_bank(out)[:7]) == (3, 10, larger)
    assert draft(out=out, size=2, json=True).json["in_file"] == len(load_bank(out)) == 10


@pytest.mark.parametrize("length", [1, 2, 5, 7, 24, 37])
def test_a_larger_size_includes_a_smaller_one(length):
    found = passages(RULES[:length], alone=False)
    for size in range(1, 3 * length):
        assert set(chosen(found, size)) < set(chosen(found, size + 1))
    assert {passage for passage, _ in chosen(found, length)} == set(found)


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


def test_near_duplicates_and_a_model_that_fails(draft, provider):
    provider.on["writer"] = lambda request: re.sub(r"\d+", "7", planted(request))
    assert draft(json=True).json["dropped"] == {"near_duplicate": 5}
    provider.on["writer"] = lambda request: "I would rather not."
    failed = draft(out="none.yaml")
    assert (failed.code, "8 model failed" in failed.err, Path("none.yaml").exists()) == (
        3,
        True,
        False,
    )


def test_a_long_document_is_covered_evenly():
    tasks = chosen(passages(RULES, alone=False), 20)
    assert Counter((passage.number - 1) // 50 for passage, _ in tasks) == dict.fromkeys(range(4), 5)
    assert sorted(Counter(kind for _, kind in tasks).values()) == [5, 5, 10]
    assert len(set(chosen(passages(RULES[:2], alone=False), 40))) == 6


@pytest.mark.parametrize("paragraph", [" ".join(RULES), "x" * 5000, "退货期限是三十天。" * 300])
def test_passages_stand_in_the_source(paragraph):
    found = passages([paragraph], alone=False)
    assert found
    assert all(p.text in paragraph and len(p.text) <= 1200 for p in found)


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
    assert " ".join(read_document(Path(name), Reading())[0]) == f"{FIRST} {SECOND}"


def test_a_tables_cells_keep_their_headings():
    Path("a.md").write_text("| Plan | Fee |\n|---|---|\n| Basic | $5 |\n")
    assert read_document(Path("a.md"), Reading())[0][-1] == "Plan: Basic | Fee: $5"


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.exe", "a.md"])
def test_a_file_with_nothing_to_read(draft, provider, name):
    Path(name).write_text("# Hi")
    refused = draft(name)
    assert (refused.code, name in refused.err, provider.requests) == (2, True, [])
