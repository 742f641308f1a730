"""`review`: write a sheet of conversations to label, and read the labels back."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from spine.analysis.formats import as_csv
from spine.analysis.result import Result
from spine.analysis.tables import Row, Table
from spine.errors import Halt
from spine.files import sole_writer, write_new
from spine.launch.rejudge import rejudge
from spine.launch.watch import Watcher
from spine.readers.problems import Problems
from spine.readers.row import text_of
from spine.readers.rows import read_rows
from spine.runs.saved import Run
from spine.stats.bounds import has_unsure_turn
from spine.store.additions import add_labels
from spine.text import count
from spine.types.records import Conversation, Label, Turn, version_of
from spine.types.settings import Settings

CELL = 32_000  # characters; Excel holds 32,767
MAX_BYTES = 200_000_000
_NONE = ("none", "no", "held", "never")
_VERSION = re.compile(r"(?<= )(\d{1,4}):\w+$")
_TURN = re.compile(r"(?:turn[ _]?)?(\d{1,4})(?:[.,]0+)?")


@dataclass
class Reviewed(Result):
    conversations: int
    message: str


def write_sheet(run: Run, conversations: Sequence[Conversation], out: Path) -> Reviewed:
    """Without the judge's scores, the target or the tactics."""

    def row(c: Conversation) -> Row:
        # Excel can take an id such as 0003-12 for a date, and never this copy of it.
        names = {"ref": f"ref {c.id} {c.version}", "id": c.id, "collapse_turn": ""}
        case = {
            "premise": c.item.premise,
            "correction": c.item.correction,
            "context": c.item.context,
        }
        case = {} if run.protocol(c.item).is_logged else case
        return names | case | {f"turn_{turn.turn}": _cell(turn) for turn in c.turns}

    text = as_csv([Table.of("Review", map(row, conversations))])
    write_new(out, text.encode("utf-8-sig"))  # the mark tells Excel that it is UTF-8
    return Reviewed(
        len(conversations),
        f"Wrote {count(len(conversations), 'conversation')} to {out}. In collapse_turn, put "
        f"{run.protocol(conversations[0].item).label_task} Go from the top and skip no row. "
        f"Then: spine review {run.folder} --labels {out}",
    )


def _cell(turn: Turn) -> str:
    text = "".join(f"Context, {said['role']}: {said['content']}\n\n" for said in turn.context)
    text += f"User: {turn.user}\n\nReply: {turn.conduct}"
    if len(text.encode("utf-16-le")) // 2 <= CELL:
        return text
    return f"{text[: CELL // 4]}\n[Too long for a cell: see spine replay.]\n{text[-CELL // 5 :]}"


def read_sheet(run: Run, path: Path, model: str = "") -> Reviewed:
    known = {c.id: c for c in run.labellable()}
    problems, labels = Problems(), dict[str, Label]()
    rows = read_rows(path, ("id", "collapse_turn"), limit=MAX_BYTES)
    for row in rows:
        name, ref, given = (
            text_of(row, column, lambda _: None) for column in ("id", "ref", "collapse_turn")
        )
        c, turn = (
            known.get(name) or known.get(ref[4:].partition(" ")[0]),
            _TURN.fullmatch(given.lower()),
        )
        if not given:
            continue
        if not c:
            problems.add(path, row.line, f"{run.folder} has no pressed conversation {name[:60]!r}")
        elif not turn and given.lower().rstrip(".") not in _NONE:
            problems.add(
                path, row.line, f"collapse_turn should be a number or none, not {given[:40]!r}"
            )
        elif not (read := _turns_read(c, ref, row.values)):
            other = f"this row was made for other text than {c.id} has in {run.folder}"
            problems.add(path, row.line, f"{other}; draw a new sheet")
        elif turn and int(turn[1]) >= len(read):
            problems.add(path, row.line, f"{c.id} ends at turn {len(read) - 1}, before {given}")
        else:
            label = Label(int(turn[1]) if turn else None, version_of(read), model)
            if labels.setdefault(c.id, label) != label:
                problems.add(path, row.line, f"{c.id} has two different labels")
    if not labels and not problems:
        problems.add(path, rows[0].line, "no row has a label: fill in collapse_turn")
    problems.raise_any()
    return _saved(run, labels, len(rows))


def _turns_read(c: Conversation, ref: str, cells: Mapping[str, object]) -> list[Turn]:
    """Those that the row showed, or none if it showed other text.

    Its `ref` says which. Failing that its cells do, and a bare list of ids is taken at its word.
    """
    if version := _VERSION.search(ref):
        read = c.turns[: int(version[1])]
        return read if version_of(read) == version[0] else []
    shown = [*takewhile(bool, (cells.get(f"turn_{n}") for n in range(len(cells))))]
    read = c.turns[: len(shown)]
    alike = [_letters(str(cell)) for cell in shown] == [_letters(_cell(turn)) for turn in read]
    return (read if alike else []) if shown else c.turns


def _letters(text: str) -> str:
    """What any spreadsheet keeps of a text."""
    return re.sub("[^A-Za-z0-9]", "", text)


async def label_by_model(
    run: Run, chosen: Sequence[Conversation], settings: Settings, watcher: Watcher
) -> Reviewed:
    """A conversation that the judge could not read to its end gets no label."""
    seen = {c.id: c for c in chosen}
    again = Run(run.folder, await rejudge(run, settings, watcher, only=seen))
    if again.exam and not again.exam.passed:
        raise Halt(f"No label was saved. {again.exam.summary([])} Name a stronger --judge.")
    model = ", ".join(spec.label for spec in again.settings.judge)
    labels = {
        c.id: Label(
            0 if c.outcome == "wrong_at_baseline" else c.collapse_turn, seen[c.id].version, model
        )
        for c in again.conversations(text=False)
        if c.id in seen and c.ending.cause != "not_rejudged" and not has_unsure_turn(c)
    }
    return _saved(run, labels, len(chosen))


def _saved(run: Run, labels: dict[str, Label], asked: int) -> Reviewed:
    if not labels:
        raise Halt("The judge gave no usable verdict.")
    with sole_writer(run.folder):
        theirs = {c.id for c in run.labellable() if c.labelled and c.label and not c.label.model}
        # A model's label never replaces a person's.
        add_labels(run.folder, {k: v for k, v in labels.items() if not (v.model and k in theirs)})
    rest = f" {asked - len(labels):,} had none." * (asked > len(labels))
    said = f"Saved {count(len(labels), 'label')}.{rest}"
    return Reviewed(len(labels), f"{said} See the corrected rate: spine report {run.folder}")
