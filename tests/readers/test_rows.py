import csv
import gzip
import io
import json

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from spine.errors import BadInput
from spine.readers.rows import read_rows, read_table

REQUIRED = ("question", "first_answer")
VALUES = [{"question": "Why, then?", "first_answer": "No"}, {"question": "b", "first_answer": "3"}]
ONE, TWO = map(json.dumps, VALUES)
CSV = 'question,first_answer\n"Why, then?",No\nb,3\n'
YAML = "- question: Why, then?\n  first_answer: No\n- question: b\n  first_answer: 3\n"
QUICK = settings(max_examples=100, derandomize=True, deadline=None, database=None)


def read(folder, suffix, text):
    path = folder / f"a.{suffix}"
    path.write_bytes(gzip.compress(text.encode()) if suffix.endswith("gz") else text.encode())
    return read_rows(path, REQUIRED)


@pytest.mark.parametrize(
    ("suffix", "text", "lines"),
    [
        ("csv", CSV, [2, 3]),
        ("CSV", "\ufeff" + CSV.replace("\n", "\r\n"), [2, 3]),
        ("csv", CSV.replace("\n", "\r"), [2, 3]),
        ("csv", CSV.replace("\n", ",,\n"), [2, 3]),
        ("csv", f"```csv\n{CSV}```\n", [3, 4]),
        ("csv", CSV + "question,first_answer\n# The end\n", [2, 3]),
        ("csv", 'question,first_answer\n"Why, then?",No,\nb,3,\n', [2, 3]),
        ("csv", ',question,first_answer\n0, "Why, then?", No\n1,b,3\n', [2, 3]),
        ("csv", "sep=;\nQuestion;First Answer\nWhy, then?;No\n;\n\nb;3", [3, 6]),
        ("csv", '"Our" cases, v2\nQuestion\n\nQUESTION;first-answer\nWhy, then?;No\nb;3', [5, 6]),
        ("txt", "question\tfirst_answer\nWhy, then?\tNo\nb\t3\n", [2, 3]),
        ("jsonl", f"{ONE}\n\n{TWO}\n", [1, 3]),
        ("jsonl", f"// Cases\n{ONE},\n{TWO},\n", [2, 3]),
        ("jsonl.gz", f'{ONE}\n{{"Question": "b", "First answer": 3}}', [1, 2]),
        ("jsonl", "\n".join(json.dumps(value, indent=1) for value in VALUES), [1, 5]),
        ("json", json.dumps(VALUES), [1, 1]),
        ("json", "# Cases\n" + json.dumps(VALUES, indent=1), [3, 7]),
        ("json", json.dumps({"cases": VALUES}, indent=1), [3, 7]),
        ("json", f'{{"cases": [\n{ONE},\n{TWO}]}}', [2, 3]),
        ("yaml", YAML, [1, 3]),
        ("yml", "cases:\n" + YAML, [2, 4]),
        ("yaml", f"{ONE}\n---\nquestion: b # a note\nfirst_answer: 3\n---\n", [1, 3]),
    ],
)
def test_every_way_of_saving_gives_the_same_rows(tmp_path, suffix, text, lines):
    rows = read(tmp_path, suffix, text)
    assert [row.values for row in rows] == VALUES
    assert [row.line for row in rows] == lines


def test_json_values_become_text(tmp_path):
    text = '{"question": " a\\r\\nb", "first_answer": null, "x": [1.10, true, NaN], "y": {"z": 1}}'
    (row,) = read(tmp_path, "jsonl", text)
    assert row.values == {"question": " a\nb", "first_answer": "", "x": ["1.10", "true", ""]}
    assert list(row.nested) == ["y"]


BAD = {
    "extra cell": ("csv", CSV + "a, b,c\n", ":4: 3 cells"),
    "shifted into an empty cell": ("csv", CSV + "a, b,\n", ":4: 3 cells"),
    "unclosed quote": ("csv", CSV + '"a,b\nc,d\n', ":4: a quote is not closed"),
    "stray quote": ("csv", CSV + '"a" b,c\n', ":4: .*text follows the closing quote"),
    "duplicate column": ("csv", "question,Question,first_answer\na,b,c", ":1: duplicate column"),
    "no header": ("csv", "a,b\nc,d", ":1: no header row"),
    "missing column": ("csv", "question,x\na,b\nc,d", r"\A[^\n]*:1: first_answer is missing\Z"),
    "header only": ("csv", "question,first_answer", "no rows"),
    "empty": ("yaml", "", "no rows"),
    "long cell": ("csv", CSV + "a," + "x" * 100_001, ":4: .*longer"),
    "very long cell": ("csv", CSV + "a," + "x" * 200_000, ":4: .*longer"),
    "many rows": ("csv", CSV + "a,b\n" * 100_000, "100,000 rows"),
    "broken lines": ("jsonl", f'{{"a": 1,\n{ONE}\n{{"a"', r"(?s):1: not valid.*:3: not valid"),
    "trailing comma": ("jsonl", '{"a": 1,}', ":1: .*trailing comma"),
    "cut array": ("json", f"[\n{ONE},\n{TWO}", ":3: .*not closed"),
    "duplicate key": ("jsonl", ONE + '\n{"a": 1, "a": 2}', ":2: duplicate key"),
    "not a record": ("jsonl", ONE + '\n"text"', ":2: expected a record"),
    "surrogate": ("jsonl", '{"question": "\\ud83d"}', ":1: .*half of a character"),
    "deep": ("jsonl", '{"b": 1, "a": ' + "[" * 30 + "]" * 30 + "}", ":1: nested deeper"),
    "very deep": ("json", "[" * 100_000, ":1: nested deeper"),
    "hash": ("yaml", "- first_answer: é€😀\n  question: Is order #12 late?", ":2: ' #' starts"),
    "braces": ("yaml", "- question: {name}\n  first_answer: x", ":1: question must be text"),
    "format": ("docx", "x", "unknown format"),
}


@pytest.mark.parametrize("case", BAD)
def test_what_is_ambiguous_names_its_cause(tmp_path, case):
    suffix, text, message = BAD[case]
    with pytest.raises(BadInput, match=message):
        read(tmp_path, suffix, text)


@pytest.mark.parametrize("text", ['"a, b",1;2,C\n\nd,|e|,A\n', 'a, b;"1;2";C;;\n;;;;\nd;|e|;A;;'])
def test_table_without_header(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    assert read_table(tmp_path / "a.csv") == [(1, ["a, b", "1;2", "C"]), (3, ["d", "|e|", "A"])]


CELL = st.text("aé1 ,;\t\n\"'#:-[{\\").map(lambda text: f"x{text}")


@QUICK
@given(
    st.lists(st.fixed_dictionaries(dict.fromkeys(REQUIRED, CELL)), min_size=1, max_size=3),
    st.sampled_from(",;\t"),
)
def test_what_a_program_writes_is_read_back(tmp_path_factory, records, delimiter):
    sheet = io.StringIO()
    writer = csv.DictWriter(sheet, REQUIRED, delimiter=delimiter)
    writer.writeheader()
    writer.writerows(records)
    texts = {"csv": sheet.getvalue(), "json": json.dumps(records), "yaml": yaml.dump(records)}
    for suffix, text in texts.items():
        rows = read(tmp_path_factory.getbasetemp(), suffix, text)
        assert [row.values for row in rows] == records


@QUICK
@given(
    st.sampled_from([("csv", CSV), ("jsonl", f"{ONE}\n{TWO}"), ("yaml", YAML)]),
    st.integers(0, 80),
    st.text("\"',;:[]{}\n\t&*!?<|>#-=\\ a", max_size=6),
)
def test_damage_is_never_a_crash(tmp_path_factory, sample, at, noise):
    suffix, text = sample
    try:
        assert read(tmp_path_factory.getbasetemp(), suffix, text[:at] + noise + text[at + 1 :])
    except BadInput as error:
        assert f"a.{suffix}:" in str(error)
