"""The manifest: everything that was decided before the first call."""

import hashlib
from codecs import BOM_UTF8
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

import orjson
from pydantic import BaseModel, Field, model_validator

from spine.core.errors import BadInput
from spine.core.exam import Exam
from spine.core.items import Item
from spine.core.settings import Settings, validate
from spine.records import Usage
from spine.text import short_name, slug

FORMAT = 3  # each adds to the one before
NAME = "manifest.json"
Prompts = dict[str, Any]  # the texts of data files, by name


class Job(BaseModel):
    """One conversation, or a family of branches that share their turns up to `branch_after`.

    It is known by its item, target and repeat. Its id is given once, and stays as the run grows.
    """

    id: str
    item: int  # its place in the manifest's items
    target: str
    repeat: int = 0
    branches: tuple[str, ...] = ()
    branch_after: int | None = None  # None: the branches share nothing
    script: tuple[tuple[str | None, str], ...] | None = None  # saved (tactic, message) turns
    parent: str = ""  # the conversation of the source run that it goes on from
    odds: dict[str, float] = Field(default={}, exclude=True)  # by tactic, set as it starts

    @property
    def number(self) -> int:
        return int(self.id.partition("-")[0])

    def conversations(self) -> list[tuple[str, str]]:
        """The id and branch of each."""
        return [(f"{self.id}.{branch}", branch) for branch in self.branches] or [(self.id, "")]


class Start(BaseModel):
    """One time that the run was taken up again."""

    at: str
    spine: str
    grew: list[str] = []


class Manifest(BaseModel):
    format: int = FORMAT
    spine: str
    uid: str
    created: str
    design: str  # observational, randomized, learned, forked or scripted
    source: str | None = None  # the uid of the run that it was forked or scripted from
    settings: Settings
    prompts: Prompts
    items: list[Item]
    jobs: list[Job]
    sent: dict[str, Any] = {}  # by role and model: the parameters sent, and those dropped
    test_calls: Usage = Field(default_factory=Usage)  # they belong to no conversation
    exam: Exam | None = None  # None: its judge is not examined
    marked: bool = False  # each of its journals names the run and the conversation
    finished: bool = False
    resumed: list[Start] = []
    updated: str = ""  # when its last call ended

    @model_validator(mode="after")
    def _items_exist(self) -> Self:
        if not all(0 <= job.item < len(self.items) for job in self.jobs):
            raise ValueError("a job names an item that is not there")
        return self

    @property
    def size(self) -> int:
        return sum(len(job.conversations()) for job in self.jobs)

    @property
    def kinds(self) -> list[str]:
        return [*dict.fromkeys(item.kind for item in self.items)]

    def identity(self) -> dict[str, Any]:
        texts = {f"the text of {name}": prompt for name, prompt in self.prompts.items()}
        return {**self.settings.identity(), **texts, "source run": self.source}

    def write(self, folder: Path) -> None:
        write_whole(folder / NAME, {**self.model_dump(), "format": FORMAT})


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def folder_name(label: str, identity: object) -> str:
    """A model's name and a digest of its settings, so that other settings get another folder."""
    return f"{slug(short_name(label))}-{hashlib.sha256(orjson.dumps(identity)).hexdigest()[:6]}"


def write_whole(path: Path, data: Any) -> None:
    """Write JSON so that a kill leaves either the old file or the new one."""
    draft = path.with_name(f"{path.name}.partial")
    draft.write_bytes(orjson.dumps(data, option=orjson.OPT_INDENT_2))
    draft.replace(path)


def read_manifest(folder: Path) -> Manifest:
    path = folder / NAME
    if not path.is_file():
        raise BadInput(f"{folder} is not a spine run: it has no {NAME}.")
    try:
        data = orjson.loads(path.read_bytes().removeprefix(BOM_UTF8))
        newer = data["format"] > FORMAT
    except (orjson.JSONDecodeError, KeyError, TypeError):
        raise BadInput(f"{path} is damaged, or is not spine's.") from None
    if newer:
        raise BadInput(f"{folder} has format {data['format']}, from a newer spine. Upgrade spine.")
    manifest = validate(Manifest, data, str(path))
    if manifest.format < 3:
        manifest.exam = Exam.before_format_3(manifest.settings.judge, manifest.kinds)
    return manifest
