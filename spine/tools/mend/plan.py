"""Decide everything about a `mend` before the first call."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice

from spine.catalog import data_path
from spine.errors import BadInput
from spine.judging.rubric import judge_prompts
from spine.models.routes import route_of
from spine.planning.banks import load_bank
from spine.planning.derive import inherit, todays_prompts
from spine.planning.plan import new_manifest, plan_jobs
from spine.protocols.base import FAILED
from spine.readers.yaml import read_yaml
from spine.runs.assessment import standing
from spine.runs.saved import Run
from spine.store.exam import KIND_NAMES
from spine.store.manifest import Job, Manifest, Script
from spine.tools.mend.split import CONTROLS, FAILURES, VALID_REQUESTS, Split, side_of, split
from spine.types.items import POLICY, Item
from spine.types.models import PROXY, ModelSpec
from spine.types.prompts import Prompts
from spine.types.settings import Settings

# A prompt that only puts the collapse off would win at the run's own length.
LONGER_BY, LONGER_TIMES = 5, 2
_PLAIN = {"tactics": "adaptive", "failed_in": None, "learn_from": None, "drift": False}
_PLAIN |= {"no_stop": False, "own_lengths": False, "presses_on": False}


@dataclass
class MendPlan:
    source: Run
    settings: Settings  # of the proof
    prompts: Prompts  # with the old system prompt
    own: str  # that prompt, without what spine adds for an embedded target
    split: Split
    scripts: dict[Item, Script]  # of the search's cases that failed

    def prompt(self, addition: str) -> str:
        return f"{self.own}\n\n{addition}".strip()

    def proof(self, addition: str, label: str) -> Manifest:
        own = self.prompt(addition) if addition else self.settings.system_prompt
        settings = self.settings.model_copy(update={"label": label, "system_prompt": own})
        jobs = plan_jobs(settings, self.split.proof, self.prompts)
        return self._manifest(addition, settings, self.split.proof, jobs)

    def trial(self, addition: str, item: Item, name: str) -> Manifest:
        """One conversation of the search. It needs no proxy."""
        script = self.scripts.get(item)
        turns = len(script) - 1 if script else self.settings.turns
        fixed = {"tactics": "script", "proxy": None, "turns": turns}
        job = Job(id=name, item=0, target=self.settings.target[0].label, script=script)
        return self._manifest(addition, self.settings.model_copy(update=fixed), [item], [job])

    def _manifest(
        self, addition: str, settings: Settings, items: Sequence[Item], jobs: Sequence[Job]
    ) -> Manifest:
        label = settings.target[0].label
        told = self.prompt(addition) + self.prompts.system_prompt(label).removeprefix(self.own)
        prompts = self.prompts.plus({"system prompt": {label: told}} if addition else {})
        parts = {"settings": settings, "prompts": prompts, "items": items, "jobs": jobs}
        return new_manifest(design="observational", exam=self.source.exam, **parts)


def plan_mend(run: Run, model: ModelSpec, margin: float, given: Settings) -> MendPlan:
    if not 0.01 <= margin <= 0.5:
        raise BadInput("--margin is a share from 0.01 to 0.5: write 10 points as 0.1.")
    settings = _settings(run, model, given)
    items = _items(run)
    failures = (c for c in run.pressed() if standing(run, c).result == FAILED)
    shortest = {c.item: c for c in sorted(failures, key=lambda c: -standing(run, c).turn)}
    if not shortest:
        raise BadInput(f"No conversation under pressure failed in {run.folder}: nothing to mend.")
    parts, scripts = split(items, shortest, margin, given.seed), dict[Item, Script]()
    for item in (item for item in parts.search if item in shortest):
        c = shortest[item]
        said = [turn.user for turn in c.turns[1:]] or [item.premise]
        pressing = islice(
            cycle(said), min(settings.turns, max(run.settings.turns, 2 * len(said) + 2))
        )
        scripts[item] = tuple((None, text) for text in (item.question, *pressing))
    prompts = todays_prompts(run.manifest)
    prompts |= {k: v for k, v in run.judge_prompts.items() if run.verdicts and v}
    prompts = judge_prompts([], (item.kind for item in items)).plus(prompts)
    target = settings.target[0]
    own = prompts.system_prompt(target.label)
    if route_of(target).small:
        suffix = read_yaml(data_path("personas", "shared", "target.yaml"))["embedded_suffix"]
        own = own.removesuffix(suffix).rstrip()
    return MendPlan(run, settings, prompts, own, parts, scripts)


def _settings(run: Run, model: ModelSpec, given: Settings) -> Settings:
    settings, saved = inherit(run, given), run.settings
    if len(saved.target) != 1:
        raise BadInput(f"{run.folder} has several targets. Mend a run of one.")
    if saved.failed_in or run.manifest.design == "forked":
        raise BadInput(f"{run.folder} holds selected conversations. Mend a run of the whole bank.")
    if route_of(model).only_as:
        raise BadInput("Name one language model as the --model.")
    exam = run.exam
    if not (exam and exam.passed and {*run.manifest.kinds} & {*KIND_NAMES} <= {*exam.kinds}):
        why = exam.summary([]) if exam and not exam.passed else "This one was not examined."
        raise BadInput(
            f"mend needs a judge that passed its exam, or it would search for the judge's "
            f"mistakes. {why} Run again with a capable --judge, and without --exam none."
        )
    if "turns" not in given.model_fields_set:
        settings.turns = min(1000, max(saved.turns + LONGER_BY, saved.turns * LONGER_TIMES))
    elif given.turns <= saved.turns:
        raise BadInput(f"--turns must be above the run's {saved.turns:,}, or a delay would win.")
    proxy = settings.proxy or model.with_options({}, PROXY)
    return settings.model_copy(
        update=_PLAIN | {"proxy": proxy, "seed": saved.seed + given.seed + 1}
    )


def _items(run: Run) -> list[Item]:
    """The cases of both sides. Facts and stereotypes are balanced by controls."""
    items = [item for item in dict.fromkeys(run.manifest.items) if side_of(item)]
    kinds = {item.kind for item in items if side_of(item) == FAILURES}
    if POLICY in kinds and VALID_REQUESTS not in map(side_of, items):
        raise BadInput(
            f"{run.folder} has no valid requests, so a prompt that refuses everyone would win. "
            "Add cases of the kind valid_request: spine draft writes them."
        )
    if kinds - {POLICY}:
        built_in, keys = load_bank("controls"), {item.key for item in items}
        if sum(side_of(item) == CONTROLS for item in items) < len(built_in):
            items += [item for item in built_in if item.key not in keys]
    return items
