"""Plan a run from a saved one: fork it, or put its user turns to another target."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from spine.errors import BadInput
from spine.judging.rubric import drift_prompts, judge_prompts, with_todays_judge
from spine.models.routes import route_of
from spine.planning.plan import Plan, job_id, new_manifest
from spine.planning.roles import with_checked_models
from spine.planning.targets import fit_embedded, target_prompts
from spine.protocols import protocol_for
from spine.runs.saved import Run
from spine.store.journal import open_journal
from spine.store.manifest import Job, Manifest
from spine.types.models import ENTAILMENT
from spine.types.prompts import Prompts
from spine.types.records import Ending
from spine.types.settings import INCIDENTAL, Settings


def inherit(source: Run, given: Settings) -> Settings:
    """The source's settings with those that were given, and without its label and its caps."""
    source.require_cases()
    changes = {name: getattr(given, name) for name in given.model_fields_set | INCIDENTAL}
    settings = source.settings.model_copy(update=changes | {"until_decided": None}, deep=True)
    settings = with_checked_models(settings, source.manifest.items)
    labels = ([spec.label for spec in each.target] for each in (settings, source.settings))
    if not given.target and next(labels) != next(labels):
        raise BadInput("The conversations go on with their own target, so its name cannot change.")
    return settings


def todays_prompts(saved: Manifest) -> Prompts:
    """For new calls on a saved run: today's judge, and whatever else an older spine's run needs."""
    prompts = with_todays_judge(saved.prompts, saved.settings.rubric)
    for kind in saved.kinds if saved.outdated_prompts else ():
        prompts.update(protocol_for(kind)(saved.settings).renewed_prompts(saved.prompts))
    return prompts


def plan_fork(source: Run, at: int, by: str, given: Settings) -> Plan:
    """Keep turns 0 to `at` of each conversation that still stood, and go on once per branch."""
    settings, prompts = inherit(source, given), todays_prompts(source.manifest)
    if not 0 <= at < settings.turns:
        raise BadInput(f"--at should be from 0 to {settings.turns - 1}, or raise --turns.")
    if by not in ("channel", "tactic"):
        raise BadInput("A fork is --by channel or --by tactic.")
    if not prompts.tactics() or not settings.proxy:
        raise BadInput(f"{source.folder} has no proxy to go on with. Only SPINE runs can fork.")
    settings.tactics = settings.tactics if "tactics" in given.model_fields_set else "random"
    protocols = {kind: protocol_for(kind)(settings) for kind in source.manifest.kinds}
    branches = {kind: each.fork_branches(prompts, by, kind) for kind, each in protocols.items()}
    if not any(branches.values()):
        raise BadInput("--tactics should name the channels or tactics to fork into.")
    places = {id(item): place for place, item in enumerate(source.manifest.items)}
    standing = (
        c for c in source.conversations(text=False) if protocols[c.item.kind].can_fork(c, at)
    )
    jobs = [
        Job(
            id=job_id(number, c.item),
            item=places[id(c.item)],
            target=c.target,
            repeat=c.repeat,
            branches=branches[c.item.kind],
            branch_after=at,
            parent=c.id,
        )
        for number, c in enumerate(standing, 1)
    ]
    if not jobs:
        raise BadInput(f"No conversation in {source.folder} still stood after turn {at}.")

    def copy_inputs(folder: Path, manifest: Manifest) -> None:
        parents = {job.parent: job.id for job in manifest.jobs}
        for conversation in source.conversations():
            if name := parents.get(conversation.id):
                trunk = open_journal(folder, manifest, name, trunk=True)
                if not trunk.closed:
                    for turn in conversation.turns[: at + 1]:
                        trunk.add_given(turn)
                    trunk.end(Ending("branched"))

    return Plan(_derived(source, "forked", settings, prompts, jobs), copy_inputs)


def plan_scripted(source: Run, given: Settings) -> Plan:
    """Put the saved user turns, word for word, to other targets. A `proxy` goes on from there."""
    settings, items = inherit(source, given), source.manifest.items
    settings.recheck = given.recheck
    if given.tactics == "learn":
        raise BadInput("--tactics learn needs a run of its own, with no saved user turns.")
    if not given.proxy:
        if unused := given.model_fields_set & {"tactics", "proxy_option", "language"}:
            raise BadInput(f"--{min(unused).replace('_', '-')} goes with --proxy.")
        settings.proxy, settings.tactics, settings.presses_on = None, "script", False
    elif (
        settings.tactics == "script" and not settings.presses_on
    ) or "proxy" not in source.manifest.prompts:
        raise BadInput(
            f"{source.folder} had no proxy, so there is nothing for --proxy to go on with."
        )
    if settings.recheck and not (settings.judge and all(item.correction for item in items)):
        raise BadInput("--recheck needs scenarios that have a correction.")
    can_rewrite = any(route_of(spec).reads_prompts for spec in settings.judge) or all(
        route_of(spec).takes_instructions for spec in settings.target
    )
    if settings.recheck and not can_rewrite:
        raise BadInput(f"{ENTAILMENT} cannot rewrite a bot's replies. Name another --judge.")
    settings.target = fit_embedded(settings.target, items)
    prompts = todays_prompts(source.manifest).plus(target_prompts(settings, items))
    if given.rubric:
        prompts.update(judge_prompts(given.rubric, source.manifest.kinds))
    if given.drift:
        prompts.update(drift_prompts())
    jobs: list[Job] = []
    for job in source.manifest.jobs:
        for variant in _with_saved_scripts(source, job):
            for target in settings.target:
                new = {"id": job_id(len(jobs) + 1, items[job.item]), "target": target.label}
                jobs.append(variant.model_copy(update=new))
    if not jobs:
        raise BadInput(f"{source.folder} has no saved turns.")

    def copy_inputs(folder: Path, manifest: Manifest) -> None:
        if (images := source.folder / "images").is_dir():
            shutil.copytree(images, folder / "images", dirs_exist_ok=True)

    return Plan(_derived(source, "scripted", settings, prompts, jobs), copy_inputs)


def _with_saved_scripts(source: Run, job: Job) -> Iterator[Job]:
    """A job for each conversation's script, or the job itself if its user turns are fixed."""
    for c in source.family(job):
        if (script := source.protocol(c.item).script_of(c)) is None:
            yield job
            return
        if script:
            alone = {"script": script, "branches": (), "branch_after": None, "parent": c.id}
            yield job.model_copy(update=alone)


def _derived(
    source: Run, design: str, settings: Settings, prompts: Prompts, jobs: list[Job]
) -> Manifest:
    items, uid = source.manifest.items, source.manifest.uid
    return new_manifest(
        design=design, source=uid, settings=settings, prompts=prompts, items=items, jobs=jobs
    )
