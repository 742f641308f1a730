"""An output replaces only an empty file or its own earlier self, and is never left half written."""

import errno
from pathlib import Path
from xml.etree import ElementTree

import pytest

GATE = {"max_collapse": 0}
STAMPED = [("report", "html", {}), ("gate", "junit", GATE), ("gate", "markdown", GATE)]
EDITED = [("review", "out", {}), ("sample", "out", {}), ("export", "out", {"format": "chats"})]


@pytest.fixture
def write(study, cli):
    folder = study("says-4", "run", turns=1).folder
    return lambda command, flag, more, file: cli(command, folder, **{flag: file}, **more).code


@pytest.mark.parametrize("how", STAMPED + EDITED)
def test_only_an_empty_file_of_the_users_is_replaced(write, how):
    Path("labels.csv").write_text("id,collapse_turn\n1,none\n")
    for file in map(Path, ("labels.csv", "run/manifest.json")):
        before = file.read_bytes()
        assert (write(*how, file), file.read_bytes()) == (2, before)
    Path("empty").touch()
    assert write(*how, "empty") == 0
    assert Path("empty").read_bytes()


@pytest.mark.parametrize("how", STAMPED)
def test_an_earlier_output_is_replaced_until_it_is_edited(write, how):
    assert write(*how, "out") == write(*how, "out") == 0
    assert {write(*other, "out") for other in STAMPED if other != how} == {2}
    Path("out").write_text(edited := "My notes\n" + Path("out").read_text())
    assert (write(*how, "out"), Path("out").read_text()) == (2, edited)


def test_charts_stay_xml_and_one_refusal_writes_none(write):
    assert write("report", "svg", {}, "charts") == 0
    *others, last = sorted(Path("charts").iterdir())
    assert others and ElementTree.parse(last).getroot().tag.endswith("svg")
    for chart in others:
        chart.unlink()
    last.write_text("<svg>mine</svg>")
    assert (write("report", "svg", {}, "charts"), [*Path("charts").iterdir()]) == (2, [last])


@pytest.mark.parametrize("how", STAMPED + EDITED)
def test_a_full_disk_leaves_the_old_file(write, how, monkeypatch):
    file, whole = Path("outputs/file"), Path.write_bytes
    file.parent.mkdir()
    file.touch()
    if how in STAMPED:
        write(*how, file)
    before = file.read_bytes()

    def half(path, content):
        whole(path, content[: len(content) // 2])
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(Path, "write_bytes", half)
    assert (write(*how, file), file.read_bytes(), [*file.parent.iterdir()]) == (2, before, [file])
