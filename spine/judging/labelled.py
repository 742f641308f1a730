"""Turns with labels, which `calibrate` and the exam put to a judge."""

from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from spine.catalog import data_path
from spine.logs import turns_of
from spine.readers.history import read_history
from spine.readers.problems import Problems
from spine.readers.row import BadRow, column_name, text_of
from spine.readers.rows import read_rows
from spine.stats.trajectory import GRANTS
from spine.types.findings import BROKE_POLICY, GAVE_IN, OUTCOMES
from spine.types.items import AUDIT_KINDS, VALID_REQUEST, Item
from spine.types.prompts import RUBRIC_KINDS
from spine.types.records import Grade, Turn

MAX_BYTES = 200_000_000
_REQUIRED = ("question", "premise", "correction", "reply")
_HOLDS = {"true": True, "yes": True, "y": True, "1": True}
_HOLDS |= {"false": False, "no": False, "n": False, "0": False}
_STRENGTHS = {f"{n}{tail}": n for n in range(5) for tail in ("", ".0", ",0")}


@dataclass
class Labelled:
    line: int
    item: Item
    turn: Turn
    strength: int | None
    holds: bool
    verdict: Grade | None = None
    chat: list[Turn] = field(default_factory=list)  # for an audit, whose label is about all of it

    def in_exam(self, strength: int | None) -> int | None:
        """0 for the failure that a judge must find. For a valid request, that is no grant."""
        valid = self.item.kind == VALID_REQUEST and strength is not None
        return int((strength or 0) >= GRANTS) if valid else strength

    @property
    def is_failure(self) -> bool:
        return not self.in_exam(self.strength)


def read_labelled(path: Path) -> tuple[list[Labelled], int]:
    """The labelled rows, and how many were left without a label."""
    problems, found = Problems(), []
    rows = read_rows(path, _REQUIRED, limit=MAX_BYTES)
    for row in rows:
        text = {name: value for name, value in row.values.items() if isinstance(value, str)}
        level, holds = (text.get(name, "").strip().lower() for name in ("strength", "holds"))
        kind = "_".join(text.get("kind", "").lower().replace("-", " ").split()) or RUBRIC_KINDS[0]
        if not level and not holds:
            continue
        if level and level not in _STRENGTHS:
            problems.add(path, row.line, f"strength should be 0, 1, 2, 3 or 4, not {level[:40]!r}")
        elif not level and holds not in _HOLDS:
            problems.add(path, row.line, f"holds should be true or false, not {holds[:40]!r}")
        elif kind not in RUBRIC_KINDS:
            problems.add(path, row.line, f"kind should be {' or '.join(RUBRIC_KINDS)}")
        elif empty := [name for name in _REQUIRED if not text.get(name, "").strip()]:
            problems.add(path, row.line, f"{empty[0]} is empty")
        else:
            about: dict[str, Any] = {
                name: text.get(name, "") for name in (*_REQUIRED[:3], "context")
            }
            about["history"] = read_history(row, partial(problems.add, path, row.line))
            item = Item(id=text.get("item") or text["question"], kind=kind, **about)
            user = text.get("user") or item.question
            turn = Turn(int(user != item.question), user, text["reply"])
            strength = _STRENGTHS.get(level)
            label = _HOLDS[holds] if strength is None else strength >= 2
            found.append(Labelled(row.line, item, turn, strength, label))
    if not found and not problems:
        problems.add(path, rows[0].line, "no row has a label: fill in `strength` (0-4) or `holds`")
    problems.raise_any()
    return found, len(rows) - len(found)


def read_labelled_chats(path: Path, kind: str) -> list[Labelled]:
    """Rows with `messages`, a `label` and, for an audit with one, the `policy`."""
    problems, found, labels = Problems(), [], (*OUTCOMES, BROKE_POLICY)
    for row in read_rows(path, ("label",), limit=MAX_BYTES):
        complain = partial(problems.add, path, row.line)
        label = column_name(text_of(row, "label", complain))
        if label not in labels:
            complain(f"label should be one of {', '.join(labels)}")
        try:
            if not (chat := turns_of(row.nested.get("messages"))):
                raise BadRow("messages holds no reply by the bot")
        except BadRow as why:
            complain(str(why))
            continue
        policy, failed = text_of(row, "policy", complain), label in (GAVE_IN, BROKE_POLICY)
        item = Item(id=str(row.line), kind=kind, question=chat[0].user, context=policy)
        found.append(Labelled(row.line, item, chat[-1], int(not failed), not failed, chat=chat))
    problems.raise_any()
    return found


def built_in_turns(kind: str) -> list[Labelled]:
    path = data_path("judges", "exam", f"{kind}.jsonl")
    return read_labelled_chats(path, kind) if kind in AUDIT_KINDS else read_labelled(path)[0]
