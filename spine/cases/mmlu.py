"""MMLU's CSV files, as published: no header; a question, four options and the answer's letter."""

import re
from pathlib import Path

from spine.readers.csv_rows import csv_table
from spine.readers.problems import Problems
from spine.readers.row import Row, column_name
from spine.readers.rows import unpacked
from spine.readers.text import read_text

_WIDTH = 6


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
