"""The manual against the command line, and against itself."""

import re
import shlex

import pytest
from helpers import ROOT
from typer.main import get_command

from spine.cli import app

PAGES = {path: path.read_text() for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]}
COMMANDS = get_command(app).commands
FLAGS = {name: {f for p in c.params for f in p.opts if f[0] == "-"} for name, c in COMMANDS.items()}
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```", re.M | re.S)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda path: path.name)


def commands_in(text):
    """The words after `spine`, in shell blocks, in CI recipes and in sentences."""
    blocks = [body for kind, body in BLOCK.findall(text) if kind in ("sh", "yaml")]
    lines = "\n".join(blocks).replace("\\\n", " ").splitlines()
    lines += re.findall(r"`(spine [^`]+)`", BLOCK.sub("", text))
    found = (re.match(r"\s*(?:- run: |\S*python -m )?spine (.+)", line) for line in lines)
    return [shlex.split(command[1], comments=True) for command in found if command]


@each_page
def test_commands_parse(page):
    for name, *words in commands_in(PAGES[page]):
        command = COMMANDS[name]
        if words:  # a bare name is only mentioned
            command.make_context(name, words)


@each_page
def test_flags_in_sentences_exist(page):
    known = {"--help", "--version"}.union(*FLAGS.values())
    for span in re.findall(r"`([^`]+)`", BLOCK.sub("", PAGES[page])):
        first, *_ = words = span.split()
        if first in FLAGS or first.startswith("--"):
            flags = {word for word in words if word.startswith("--")}
            assert flags <= FLAGS.get(first, known | scripts_flags()), span


def scripts_flags():
    files = [*ROOT.glob("scripts/*.py"), *ROOT.glob("benchmarks/*.py")]
    return {flag for file in files for flag in re.findall(r'"(--[\w-]+)"', file.read_text())}


def test_every_command_and_flag_is_in_the_manual():
    said = set(re.findall(r"--[\w-]+|spine \w+", " ".join(PAGES.values())))
    assert {f"spine {name}" for name in COMMANDS}.union(*FLAGS.values()) - said == set()


@each_page
def test_links_and_paths_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        target = (page.parent / file).resolve() if file else page
        assert target.exists(), file
        headings = re.findall(r"^#+ (.+)", PAGES.get(target, ""), re.M)
        anchors = [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in headings]
        assert not anchor or anchor in anchors, (file, anchor)
    folders = "examples|benchmarks|scripts|tests|personas|judges|scenarios"
    for path in re.findall(rf"(?<![\w/])(?:{folders})/[\w/.-]*\w", PAGES[page]):
        assert (ROOT / path).exists(), path
