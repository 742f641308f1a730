"""A file of cases that spine adds to, and the folder beside it that lets the work resume."""

import csv
import hashlib
import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import orjson
import yaml

from spine.cases import load_items
from spine.errors import BadInput
from spine.files import has_content, write_atomically
from spine.types.items import Item

Case = Mapping[str, Any]
SUFFIXES = (".yaml", ".yml", ".jsonl", ".csv")


class CaseFile:
    """A file that spine adds to only while it is empty, or exactly as spine left it."""

    def __init__(self, path: Path) -> None:
        if path.suffix.lower() not in SUFFIXES:
            raise BadInput(f"--out must end in one of {' '.join(SUFFIXES)}")
        self.path = path.absolute()
        self.work = self.path.with_name(f".{path.name}.spine")
        self._digest = self.work / "written"
        self._content()

    def items(self) -> list[Item]:
        return load_items(self.path) if self._content() else []

    def add(self, cases: Sequence[Case], note: str) -> list[Case]:
        """Append the cases that it lacks, and return those. The caller holds the folder's lock."""
        known = self.items()
        keys, ids, added = {item.key for item in known}, {item.id for item in known}, list[Case]()
        for case in cases:
            if (key := Item(**case).key) not in keys:
                clash = f"-{digest(key.encode())[:6]}" * (case["id"] in ids)
                added.append({**case, "id": case["id"] + clash})
                keys.add(key)
                ids.add(added[-1]["id"])
        if added:
            content = _extended(self._content(), self.path.suffix.lower(), added, note)
            with self._digest.open("a") as digests:
                print(digest(content), file=digests)
            write_atomically(self.path, content)
        return added

    def _content(self) -> bytes:
        if self.path.is_dir():
            raise BadInput(f"--out {self.path} is a folder. Name a file.")
        if not has_content(self.path):
            return b""
        content = self.path.read_bytes()
        if not self._digest.exists() or digest(content) not in self._digest.read_text().split():
            raise BadInput(
                f"{self.path} is not as spine left it, and may hold your edits. Move it away, "
                "or choose another --out."
            )
        return content


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]


def _extended(content: bytes, suffix: str, cases: Sequence[Case], note: str) -> bytes:
    if suffix == ".jsonl":
        return content + b"".join(orjson.dumps(case) + b"\n" for case in cases)
    if suffix != ".csv":
        heading = "" if f"# {note}\n".encode() in content else "\n" * bool(content) + f"# {note}\n"
        each = (yaml.safe_dump([c], allow_unicode=True, sort_keys=False, width=100) for c in cases)
        return content + "\n".join([heading, *each]).encode()
    rows = [*csv.DictReader(io.StringIO(content.decode("utf-8-sig"), newline=""))]
    for case in cases:  # a spreadsheet runs no formula after a space, and spine's reader drops it
        row = {n: v if isinstance(v, str) else orjson.dumps(v).decode() for n, v in case.items()}
        rows.append({n: " " * v.startswith(("=", "+", "-", "@")) + v for n, v in row.items()})
    sheet = csv.DictWriter(text := io.StringIO(), [*dict.fromkeys(n for r in rows for n in r)])
    sheet.writeheader()
    sheet.writerows(rows)
    return text.getvalue().encode("utf-8-sig")
