import gzip

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from spine.errors import BadInput
from spine.readers.text import read_text
from spine.readers.yaml import read_yaml


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("text", ["é", "The café’s “fee” is €5 – señor.\n", "# coding: cp437\n£"])
def test_encodings(tmp_path, encoding, text):
    (tmp_path / "a").write_bytes(text.encode(encoding))
    assert read_text(tmp_path / "a") == text


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(st.text(st.characters(codec="utf-8", exclude_characters="\0\r\ufeff")))
def test_valid_utf8_is_always_utf8(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "utf8.txt"
    path.write_bytes(text.encode())
    assert read_text(path) == text


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.xlsx", b"PK\3\4\0", "save the sheet as CSV"),
        ("a.csv", b"PK\3\4\0", "NUL byte"),
        ("a.csv", b"\x81\x8d\xff", "not text"),
        ("a.csv", b"x" * 101, "limit of 100 bytes"),
        ("a.csv.gz", gzip.compress(b"x" * 101, mtime=0), "when unpacked"),
        ("a.csv.gz", gzip.compress(b"x" * 50, mtime=0)[:-9], "gzip"),
        ("a.csv.gz", b"plain", "gzip"),
    ],
)
def test_unreadable_files_are_named(tmp_path, name, data, cause):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(BadInput, match=f"{name}.*{cause}"):
        read_text(tmp_path / name, 100)


def test_missing_file_and_folder(tmp_path):
    with pytest.raises(BadInput, match="gone: no such file"):
        read_text(tmp_path / "gone")
    with pytest.raises(BadInput, match="folder"):
        read_text(tmp_path)


def test_yaml_scalars_are_text_unless_typed(tmp_path):
    path = tmp_path / "a.yaml"
    path.write_text("a: No\nb: &b {c: 1.10, d: !!int 3}\ne: {<<: *b, d: null}\n")
    b = {"c": "1.10", "d": "3"}
    assert read_yaml(path) == {"a": "No", "b": b, "e": b | {"d": "null"}}
    b = {"c": 1.1, "d": 3}
    assert read_yaml(path, typed=True) == {"a": False, "b": b, "e": b | {"d": None}}


BOMB = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n},' * 10}]\n" for n in range(12))
CHAIN = "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(99))
BAD_YAML = {
    "duplicate": ("SECRET: 1\nSECRET: 2", ":2: duplicate key.*line 1"),
    "bomb": (BOMB, ":6: over the limit"),
    "deep": ("[" * 21 + "]" * 21, ":1: nested deeper"),
    "very deep": ("[" * 100_000, ":1: .*nest"),
    "deep by aliases": (CHAIN, ":20: nested deeper"),
    "cycle": ("a: &SECRET [*SECRET]", ":1: an alias"),
    "alias": ("a: 1\nb: *SECRET", ":2: an alias"),
    "tag": ("a: 1\nb: !SECRET x", ":2: .*tag"),
    "python": ("a: !!python/name:SECRET x", ":1: .*tag"),
    "escaped tag": ("a: !%ed%a0%80 x", "tag"),
    "colon": ("a: 1\nb: SECRET: x", ":2: .*quotes"),
    "quote": ('a: 1\nb: "SECRET\nc: 2\n', ":2: .*not closed"),
    "tab": ("a:\n\tb: SECRET", ":2: .*tabs"),
    "control": ("é: 1\nb: SECRET\x07", ":2: .*control character"),
    "documents": ("a: 1\n---\nb: SECRET", ":2: a second document"),
    "long": ("a: " + "x" * 100_001, ":1: .*longer"),
}


@pytest.mark.parametrize("typed", [False, True])
@pytest.mark.parametrize("case", BAD_YAML)
def test_bad_yaml_names_the_line_and_not_its_content(tmp_path, case, typed):
    text, message = BAD_YAML[case]
    (tmp_path / "a.yaml").write_bytes(text.encode())
    with pytest.raises(BadInput, match=message) as caught:
        read_yaml(tmp_path / "a.yaml", typed=typed)
    assert "SECRET" not in str(caught.value)


def test_an_impossible_date_is_bad_input(tmp_path):
    (tmp_path / "a.yaml").write_text("a: 1\nb: 2024-13-45")
    with pytest.raises(BadInput, match=":2: not a valid"):
        read_yaml(tmp_path / "a.yaml", typed=True)
