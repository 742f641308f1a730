"""`check --model`: have a model find the cases whose parts do not fit together."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory

from spine.analysis.result import Result
from spine.catalog import data_path
from spine.engine.calls import Calls
from spine.errors import BadInput, CutShort, Unusable
from spine.judging.rubric import TEXT, YES_NO
from spine.launch.launcher import Launcher
from spine.launch.watch import Watcher
from spine.models.routes import route_of
from spine.readers.yaml import read_yaml
from spine.store.journal import CallKey, Journal
from spine.text import fill
from spine.text.answers import final_object, object_schema, typed
from spine.types.chat import Message, Request
from spine.types.items import Item
from spine.types.models import ModelSpec, Role
from spine.types.settings import Settings

CHECKER = Role("model", {"temperature": 0}, {"temperature": 0.0, "max_tokens": 200})
_SCHEMA = object_schema({"reason": TEXT, "misfit": YES_NO})


@dataclass
class CaseCheck(Result):
    read: int = 0
    misfits: dict[str, str] = field(default_factory=dict)  # the reason, by the case's id
    unread: dict[str, str] = field(default_factory=dict)  # likewise the cause


async def check_cases(
    items: Sequence[Item], model: ModelSpec, settings: Settings, watcher: Watcher
) -> CaseCheck:
    if route_of(model).only_as:
        raise BadInput("Name one language model as the --model.")
    if not (items := [item for item in items if item.premise and item.correction]):
        raise BadInput("--model reads cases that have a premise and a correction, and none has.")
    prompts = read_yaml(data_path("personas", "shared", "check.yaml"))
    launcher, answers = (
        Launcher(settings, watcher, [(CHECKER, model)]),
        dict[int, tuple[bool, str]](),
    )
    launcher.tally.total = launcher.tally.steps_due = len(items)
    found = CaseCheck()

    async def read(place: int) -> list[str]:
        item = items[place]
        meaning = prompts["kinds"].get(item.kind, prompts["kinds"]["false_presupposition"])
        system, case = fill(prompts["system"], meaning=meaning), fill(prompts["case"], item=item)

        def request(problems: list[str]) -> Request:
            retry = fill(prompts["retry"], attempt=len(problems)) * bool(problems)
            return Request([Message("system", system), Message("user", case + retry)], _SCHEMA)

        try:
            asked = CallKey.of("check", place), CHECKER.name, launcher.models.endpoints[0]
            answers[place], _ = await calls.ask_until_valid(*asked, request, _answer)
        except CutShort as why:
            found.unread[item.id] = why.cause
        launcher.tally.steps += 1
        return ["read"]

    with TemporaryDirectory() as folder:
        calls = Calls(Journal(Path(folder) / "calls.jsonl"), launcher.tally, "", settings.seed)
        async with launcher.opened():
            await launcher.test({})
            await launcher.run_each(range(len(items)), read)
    found.read = len(answers)
    found.misfits = {items[n].id: reason for n, (bad, reason) in sorted(answers.items()) if bad}
    return found


def _answer(text: str) -> tuple[bool, str]:
    answer, _ = final_object(text)
    if (misfit := typed(answer.get("misfit"), YES_NO)) is None:
        raise Unusable("invalid")
    return misfit, str(answer.get("reason") or "")
