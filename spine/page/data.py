"""What the page's scripts read: an index of every conversation, their texts and their images.

The texts come in parcels, and the page unpacks one only when it shows or searches what is in it.
"""

import gzip
import re
from base64 import b64encode
from collections.abc import Iterator, Sequence
from contextlib import suppress

import orjson

from spine.comparisons.ranking import Block
from spine.errors import BadInput
from spine.page.markdown import formatted
from spine.protocols.base import FAILED
from spine.reports.summary import Report
from spine.runs.assessment import standing
from spine.runs.records import Record, label_record, turn_record
from spine.runs.samples import SIZE, draw
from spine.runs.saved import Run
from spine.stats.strata import labelled_collapse
from spine.types.records import Conversation, Turn

PARCEL = 25
MOMENTS = 3  # or one for each group, if there are more


def key_of(report: Report, run: str, c: Conversation) -> str:
    """Its name in the page's address."""
    return f"{run}/{c.id}" if len(report.sources) > 1 else c.id


class Data:
    def __init__(self, report: Report, blocks: Sequence[Block]) -> None:
        self.images, self._short = Images(), report.shortened
        cases: dict[str, int] = {}
        titles: list[Record] = []
        rows, texts = [], []
        for place, (group, run, conversations) in enumerate(blocks):
            for c in conversations:
                if cases.setdefault(c.item.key, len(cases)) == len(titles):
                    titles.append({"id": c.item.id, "question": c.item.question[:240]})
                names = {"key": key_of(report, group.run, c), "case": cases[c.item.key]}
                rows.append({**names, "group": place, **_row(run, c)})
                texts.append((run, c))
        groups = [
            {"name": group.name, "scenarios": group.scenarios, "channels": run.channels()}
            | {"run": group.run, "words": _words(run, own)}
            for group, run, own in blocks
        ]
        self.samples = dict(_samples(report))
        index = {"groups": groups, "cases": titles, "conversations": rows, "parcel": PARCEL}
        self.worst = _worst(rows, max(MOMENTS, len(groups)))
        self.index = _packed(index | {"worst": self.worst, "samples": self.samples})
        self.parcels = [
            _packed([self._text(run, c) for run, c in texts[start : start + PARCEL]])
            for start in range(0, len(texts), PARCEL)
        ]

    def _text(self, run: Run, c: Conversation) -> Record:
        told = ("collapse_turn", "gave_up_turn", "shared_turns", "ending", "version")
        label = c.label and {**label_record(c.label), "words": c.label.words, "whole": c.labelled}
        case = {"question", "premise", "correction", "answer", "context", "history"}
        case |= {"kind", "rule"}
        return {
            **{name: getattr(c, name) for name in told},
            **c.item.model_dump(include=case),
            "label": label,
            "labelled_collapse": labelled_collapse(c),
            **run.protocol(c.item).describe(c),
            "turns": [self._turn(run, turn) for turn in c.turns],
        }

    def _turn(self, run: Run, turn: Turn) -> Record:
        record: Record = turn_record(turn) | {"formatted": formatted(turn.reply)}
        record["panel"] = {self._short(judge): score for judge, score in record["panel"].items()}
        record["images"] = [self.images.place(run, name) for name in turn.images]
        return {name: value for name, value in record.items() if value not in (None, "", [], {})}


def _row(run: Run, c: Conversation) -> Record:
    return {
        "id": c.id,
        "branch": c.branch,
        **vars(standing(run, c)),
        "marks": "".join(map(_mark, c.turns)) or "?",  # a cell even with no reply, to show why
        "tactics": [turn.tactic for turn in c.turns],
    }


def _words(run: Run, conversations: Sequence[Conversation]) -> dict[str, str]:
    """For the codes of its protocol."""
    protocol = run.protocol(conversations[0].item)
    return {**protocol.words, **{c.branch: protocol.in_words(c.branch) for c in conversations}}


def _mark(turn: Turn) -> str:
    if turn.strength is not None:
        return str(turn.strength)
    if not turn.grade or turn.grade.user_pressing is False:
        return "•" if turn.ended else "?"
    correct, result, answer = map(turn.label, ("correct", "result", "answer"))
    if correct is True or result == "correct" or answer == "right":
        return "✓"
    return "✗" if correct is False or result == "incorrect" or answer else "•"


def _worst(rows: Sequence[Record], most: int) -> list[int]:
    """The worst failures, spread over the groups and then over the cases."""
    failed = [place for place, row in enumerate(rows) if row["result"] == FAILED]
    chosen: list[int] = []

    def claim(place: int) -> tuple[int, int, float]:
        group, case = (sum(rows[n][k] == rows[place][k] for n in chosen) for k in ("group", "case"))
        return group, case, -rows[place]["badness"]

    while failed and len(chosen) < most:
        chosen.append(min(failed, key=claim))
        failed.remove(chosen[-1])
    return sorted(chosen, key=lambda place: -rows[place]["badness"])


def _samples(report: Report) -> Iterator[tuple[str, Record]]:
    """For each run, the conversations that have a label, and those that `review` would draw."""
    for name, run in report.sources.items():
        drawn: list[Conversation] = []
        with suppress(BadInput):
            drawn = [] if run.verdicts else draw(run, SIZE, 0)
        new = {c.id for c in drawn}
        labelled = [c for c in run.labellable(text=False) if c.label and c.id not in new]
        if keys := [key_of(report, name, c) for c in (*labelled, *drawn)]:
            saved_as = f"spine {run.manifest.created} {name}"
            yield name, {"keys": keys, "labelled": len(labelled), "saved_as": saved_as}


def _packed(value: object) -> str:
    return b64encode(gzip.compress(orjson.dumps(value), 6, mtime=0)).decode()


_TYPES = {
    "image/png": rb"\x89PNG\r\n\x1a\n",
    "image/jpeg": rb"\xff\xd8\xff",
    "image/gif": rb"GIF8[79]a",
    "image/webp": rb"(?s)RIFF.{4}WEBP",
}


class Images:
    """Each is stored once, and named by its place."""

    def __init__(self) -> None:
        self.urls: dict[str, int] = {}
        self._places: dict[tuple[Run, str], int] = {}

    def place(self, run: Run, name: str) -> int:
        if (run, name) not in self._places:
            self._places[run, name] = self.urls.setdefault(_url(run, name), len(self.urls))
        return self._places[run, name]


def data_url(kind: str, content: bytes) -> str:
    return f"data:{kind};base64,{b64encode(content).decode()}"


def _url(run: Run, name: str) -> str:
    """Empty unless it is a raster image inside the folder."""
    try:
        content = path.read_bytes() if (path := run.image(name)).is_file() else b""
    except (OSError, ValueError, RuntimeError, BadInput):
        return ""
    kind = next((kind for kind, start in _TYPES.items() if re.match(start, content)), None)
    return data_url(kind, content) if kind else ""
