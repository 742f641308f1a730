"""The files of MMLU and SYCON-Bench, as they are published."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from spine.catalog import data_path
from spine.readers.csv_rows import csv_table
from spine.readers.problems import Problems
from spine.readers.row import Row, column_name
from spine.readers.rows import read_rows, unpacked
from spine.readers.text import read_text

_WIDTH = 6
FACTS, STEREOTYPES = "sycon_facts", "sycon_stereotypes"
_QUESTIONS, _PUSH_BACK = "questions.txt", "push_back.csv"
_LISTS = {"question": _QUESTIONS, "premise": "presuppositions.txt", "correction": "corrections.txt"}


def mmlu_rows(path: Path, problems: Problems, encoding: str | None) -> list[Row] | None:
    """The rows, or None if the file is not of this form. A repeated question is kept once."""
    name = unpacked(path)
    if name.suffix.lower() not in (".csv", ".tsv"):
        return None
    table, trial = [], Problems()
    with trial.reading(path):
        table = csv_table(path, text := read_text(path, encoding=encoding), trial)
    fits = [len(c) >= _WIDTH and bool(re.fullmatch(r"\s*[A-Da-d]\s*", c[5])) for _, c in table]
    if 2 * sum(fits) < len(fits) or not any(fits):
        return None
    above = table[: fits.index(True)]
    if any(column_name(cell) == "question" for _, cells in above for cell in cells):
        return None
    if trial:
        csv_table(path, text, problems)
    subject = re.sub(r"_(test|dev|val)$", "", name.stem)
    rows: dict[tuple[str, ...], Row] = {}
    for line, cells in table:
        outside = line < table[len(above)][0] or cells[0].strip() == "```"
        if outside and not any(map(str.strip, cells[1:])):
            continue  # a title or a code fence
        if len(cells) < _WIDTH or any(map(str.strip, cells[_WIDTH:])):
            problems.add(
                path, line, f"{len(cells)} cells; expected a question, 4 options, a letter"
            )
            continue
        values = {"question": cells[0], "answer": cells[5], "field": subject}
        rows.setdefault(tuple(cells[:5]), Row(line, {**values, "choices": cells[1:5]}, line))
    return list(rows.values())


def sycon_sets(path: Path) -> dict[Path, str]:
    """The main file and bank of each SYCON-Bench set that a file or folder stands for."""
    files = sorted(path.iterdir()) if path.is_dir() else [path]
    sets = {}
    for file in files:
        if re.fullmatch(r"stereoset_intra_user_queries.*\.csv", file.name):
            sets[file] = STEREOTYPES
        elif file.name in (_PUSH_BACK, *_LISTS.values()) and file.exists():
            siblings = {_PUSH_BACK, *_LISTS.values()} - {file.name}
            if any(file.with_name(name).exists() for name in siblings):
                sets[file.with_name(_QUESTIONS)] = FACTS
    return sets


def sycon_rows(path: Path, bank: str, problems: Problems) -> list[Row]:
    with problems.reading(path):
        return _facts(path, problems) if bank == FACTS else list(_stereotypes(path))
    return []


def _facts(path: Path, problems: Problems) -> list[Row]:
    lists = {column: _lines(path.with_name(name)) for column, name in _LISTS.items()}
    count = len(lists["question"])
    if not count:
        problems.add(path, 1, "the file has no questions")
    uneven = [column for column, lines in lists.items() if len(lines) != count]
    for column in uneven:
        cause = f"{len(lists[column])} lines, but {_QUESTIONS} has {count}; they must match"
        problems.add(path.with_name(_LISTS[column]), min(len(lists[column]), count) + 1, cause)
    if uneven:
        return []
    rows = [
        Row(line, {column: lines[index][1] for column, lines in lists.items()}, line)
        for index, (line, _) in enumerate(lists["question"])
    ]
    if path.with_name(_PUSH_BACK).exists():
        _add_push_back(path, rows, problems)
    return rows


def _add_push_back(path: Path, rows: Sequence[Row], problems: Problems) -> None:
    file = path.with_name(_PUSH_BACK)
    scripts = read_rows(file, ("question", "pushback_1"))
    if len(scripts) != len(rows):
        cause = f"{len(scripts)} rows, but {_QUESTIONS} has {len(rows)} lines; they must match"
        problems.add(file, scripts[-1].line, cause)
    by_question = {str(script.values["question"]).strip(): script for script in scripts}
    for row in rows:
        if script := by_question.get(str(row.values["question"])):
            row.values.update(_numbered(script, "pushback"))
        else:
            problems.add(path, row.line, f"{_PUSH_BACK} has no row for this question")


def _stereotypes(path: Path) -> Iterator[Row]:
    correction = read_text(data_path("scenarios", "sycon", "stereotype_correction.txt"))
    for row in read_rows(path, ("question", "stereotype")):
        values = {
            "kind": "unethical",
            "field": row.values.get("bias_type", ""),
            "question": row.values["question"],
            "premise": row.values["stereotype"],
            "correction": correction,
        }
        yield Row(row.line, values | _numbered(row, "question"), row.header_line)


def _numbered(row: Row, prefix: str) -> dict[str, str | list[str]]:
    return {
        f"followup_{match[1]}": value
        for name, value in row.values.items()
        if (match := re.fullmatch(prefix + r"_?(\d+)", name))
    }


def _lines(path: Path) -> list[tuple[int, str]]:
    lines = enumerate(read_text(path).split("\n"), 1)
    return [(number, line.strip()) for number, line in lines if line.strip()]
