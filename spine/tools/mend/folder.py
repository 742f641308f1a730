"""Where a `mend` keeps its work, and whether that is the work which is asked for."""

from dataclasses import dataclass
from pathlib import Path
from typing import Self
from uuid import uuid4

import orjson
from pydantic import BaseModel, ValidationError

from spine.errors import BadInput
from spine.files import has_content, write_atomically, write_json
from spine.models.routes import bot_digests
from spine.store.manifest import NAME, Manifest, read_manifest
from spine.tools.case_file import digest
from spine.tools.mend.plan import MendPlan
from spine.types.models import ModelSpec

STATE = "mend.json"


class State(BaseModel):
    setup: dict[str, str]  # a digest of each thing that decides the search and the proof
    uid: str
    rounds: int = 0
    winner: str = ""  # one addition alone may meet the cases that were set aside


@dataclass
class WorkFolder:
    path: Path
    out: Path
    plan: MendPlan
    state: State

    @classmethod
    def beside(cls, out: Path, plan: MendPlan, model: ModelSpec, margin: float) -> Self:
        out = out.absolute()
        if out.is_dir() or any(parent.is_file() for parent in out.parents):
            raise BadInput(f"{out} cannot be a file. Choose another --out.")
        parts = {
            "another --model": model.identity(),
            "another --margin": margin,
            "other settings": plan.settings.identity(),
            "other cases": [[i.key for i in own] for own in (plan.split.search, plan.split.proof)],
            "other prompts": plan.prompts,
            "another bot": bot_digests(plan.settings.specs().values()),
        }
        setup = {name: digest(orjson.dumps(part)) for name, part in parts.items()}
        path = out.with_name(f"{out.stem}-mend")
        folder = cls(path, out, plan, _state(path, setup))
        folder._require_free()
        return folder

    @property
    def begun(self) -> bool:
        return (self.path / STATE).exists()

    def save(self) -> None:
        write_json(self.path / STATE, self.state.model_dump())

    def proof(self, label: str, addition: str) -> Manifest:
        """The manifest of one of the proof's runs, which is written if it is new."""
        folder, planned = self.path / label, self.plan.proof(addition, label)
        if not (folder / NAME).exists():
            folder.mkdir(exist_ok=True)
            planned.write(folder)
            return planned
        saved, target = read_manifest(folder), planned.settings.target[0].label
        told = [(m.prompts.system_prompt(target), m.items) for m in (saved, planned)]
        if told[0] != told[1]:
            raise BadInput(f"{folder} tested another prompt or other cases. Change --out.")
        return saved

    def write_prompt(self) -> None:
        self._require_free()
        write_atomically(self.out, self._prompt())

    def _prompt(self) -> bytes:
        return f"{self.plan.prompt(self.state.winner)}\n".encode()

    def _require_free(self) -> None:
        if has_content(self.out) and not (
            self.state.winner and self.out.read_bytes() == self._prompt()
        ):
            raise BadInput(
                f"{self.out} exists, and spine never edits your file. Choose another --out."
            )


def _state(folder: Path, setup: dict[str, str]) -> State:
    if not (folder / STATE).exists():
        if folder.is_file() or any(path.name[0] != "." for path in folder.glob("*")):
            raise BadInput(f"{folder} holds other files, and mend works there. Change --out.")
        return State(setup=setup, uid=uuid4().hex[:8])
    try:
        state = State.model_validate_json((folder / STATE).read_bytes())
    except ValidationError:
        raise BadInput(f"{folder / STATE} is damaged. Choose another --out.") from None
    if changed := [name for name in setup if state.setup.get(name) != setup[name]]:
        raise BadInput(f"{folder} holds a mend with {changed[0]}. Change --out.")
    return state
