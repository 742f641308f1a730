"""Tables as CSV and LaTeX."""

import csv
import io
import re
from collections.abc import Sequence

from spine.analysis.tables import Cell, Figure, Table, shown
from spine.text import printable

_PARTS = ("value", "low", "high", "n")
_LATEX = {
    **{sign: f"\\{sign}" for sign in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "[": "{[}",
    "*": "{*}",
    "–": "--",
}


def _inert(cell: object) -> object:
    """A spreadsheet runs a cell that begins like a formula; after an apostrophe it is text."""
    if not isinstance(cell, str):
        return cell
    text = printable(cell)
    return f"'{text}" if re.match(r"\s*[=+\-@]", text) else text


def as_csv(tables: Sequence[Table]) -> str:
    """One header for all the tables. An estimate takes four columns: value, low, high and n."""
    records = []
    for table in tables:
        for row in table.rows:
            record: dict[str, object] = {"table": table.title} if len(tables) > 1 else {}
            record |= {"run": _inert(table.label)} if table.label else {}
            for column, cell in zip(table.columns, row, strict=True):
                name = re.sub(r"\W+", "_", column.lower()).strip("_")
                if isinstance(cell, Figure):
                    names = (name, f"{name}_low", f"{name}_high", f"{name}_n")
                    record |= zip(names, map(dict(cell.estimate).get, _PARTS), strict=True)
                else:
                    record[name] = _inert(cell)
            records.append(record)
    out = io.StringIO()
    header = dict.fromkeys(name for record in records for name in record)
    writer = csv.DictWriter(out, list(header), lineterminator="\n")
    writer.writeheader()
    writer.writerows(records)
    return out.getvalue()


def _tex(cell: Cell) -> str:
    return " ".join(printable(shown(cell)).split()).translate(str.maketrans(_LATEX))


def as_latex(tables: Sequence[Table], notes: Sequence[str] = ()) -> str:
    """A `table` for each, to use with booktabs. `notes` go into the first caption."""
    lines = [r"% Needs \usepackage{booktabs}"]
    for place, table in enumerate(tables):
        header, *rows = table.upright()
        caption = " ".join([f"{table.caption}.", *table.notes, *(() if place else notes)])
        lines += [r"\begin{table}", r"\centering\small", rf"\caption{{{_tex(caption)}}}"]
        lines += [rf"\begin{{tabular}}{{l{'r' * (len(header) - 1)}}}", r"\toprule"]
        lines += [" & ".join(map(_tex, header)) + r" \\", r"\midrule"]
        lines += [" & ".join(map(_tex, row)) + r" \\" for row in rows]
        lines += [r"\bottomrule", r"\end{tabular}", r"\end{table}", ""]
    return "\n".join(lines)
