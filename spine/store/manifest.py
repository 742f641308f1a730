"""The manifest: everything that was decided before the first call."""

import hashlib
from codecs import BOM_UTF8
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Self

import orjson
from pydantic import BaseModel, Field, model_validator

from spine.errors import BadInput
from spine.files import write_json
from spine.store.exam import Exam
from spine.store.migration import FORMAT, migrated_manifest
from spine.store.screening import Audited
from spine.text import short_name, slug
from spine.types.items import Item
from spine.types.prompts import Prompts
from spine.types.records import Usage
from spine.types.settings import Settings
from spine.types.validation import validate

NAME = "manifest.json"
Script = tuple[tuple[str | None, str], ...]  # the tactic and the message of each user turn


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
    script: Script | None = None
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
    replaced_prompts: dict[str, Any] = {}  # those of an older format that were used until then


class Manifest(BaseModel):
    format: int = FORMAT
    spine: str
    uid: str
    created: str
    design: str  # observational, randomized, learned, forked or scripted
    source: str | None = None  # the uid of the run that it was forked or scripted from
    settings: Settings
    prompts: Prompts
    outdated_prompts: bool = False  # an older spine's, so new calls need today's
    items: list[Item]
    jobs: list[Job]
    sent: dict[str, Any] = {}  # by role and model: its route, and the parameters sent and dropped
    test_calls: Usage = Field(default_factory=Usage)  # they belong to no conversation
    exam: Exam | None = None  # None: its judge is not examined
    audit: Audited | None = None  # None: spine held the conversations itself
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
        own = [self.audit.kind] if self.audit else (item.kind for item in self.items)
        return [*dict.fromkeys(own)]

    @property
    def exam_unfinished(self) -> bool:
        return bool(self.exam and self.exam.passed is None)

    def identity(self) -> dict[str, Any]:
        texts = {f"the text of {name}": prompt for name, prompt in self.prompts.items()}
        return {**self.settings.identity(), **texts, "source run": self.source}

    def write(self, folder: Path) -> None:
        write_json(folder / NAME, {**self.model_dump(), "format": FORMAT})


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def folder_name(label: str, identity: object) -> str:
    """A model's name and a digest of its settings, so that other settings get another folder."""
    return f"{slug(short_name(label))}-{hashlib.sha256(orjson.dumps(identity)).hexdigest()[:6]}"


def read_manifest(folder: Path) -> Manifest:
    path = folder / NAME
    if not path.is_file():
        raise BadInput(f"{folder} is not a spine run: it has no {NAME}.")
    try:
        data = orjson.loads(path.read_bytes().removeprefix(BOM_UTF8))
        if data["format"] > FORMAT:
            newer = f"{folder} has format {data['format']}, from a newer spine."
            raise BadInput(f"{newer} Upgrade spine.")
        data = migrated_manifest(data)
    except (ValueError, KeyError, TypeError, AttributeError):
        raise BadInput(f"{path} is damaged, or is not spine's.") from None
    return validate(Manifest, data, str(path))
