"""Plan a run from a saved one: fork it, or put its user turns to another target."""

import shutil
from pathlib import Path
from typing import Any

from spine.core.errors import BadInput
from spine.core.journal import open_journal
from spine.core.manifest import Job, Manifest, Prompts
from spine.core.settings import ENTAILMENT, INCIDENTAL, Settings, validate
from spine.judging.rubric import judge_prompts, with_todays_judge
from spine.protocols.pressure.tactics import Tactic, parse_policy
from spine.records import Conversation, Ending
from spine.runs.config import Values, split_options
from spine.runs.plan import Plan, fit_embedded, job_id, new_manifest, target_prompts
from spine.runs.roles import check_judges, check_roles, with_role_options
from spine.runs.saved import Run


def inherit(source: Run, values: Values) -> Settings:
    given, options = split_options(values)
    given = {name: value for name, value in given.items() if value != {}}
    settings = validate(Settings, {**source.settings.model_dump(exclude=INCIDENTAL), **given})
    settings = with_role_options(settings, options)
    settings.until_decided = None
    check_roles(settings)
    check_judges(settings, source.manifest.items)
    return settings


def plan_fork(source: Run, at: int, by: str, values: Values) -> Plan:
    """Keep turns 0 to `at` of each conversation that still stood, and go on once per branch."""
    settings = inherit(source, values)
    prompts = with_todays_judge(source.manifest.prompts, source.settings.rubric)
    if not 0 <= at < settings.turns:
        raise BadInput(f"--at should be from 0 to {settings.turns - 1}, or raise --turns.")
    if by not in ("channel", "tactic"):
        raise BadInput("A fork is --by channel or --by tactic.")
    if "tactics" not in prompts or not settings.proxy:
        raise BadInput(f"{source.folder} has no proxy to go on with. Only SPINE runs can fork.")
    settings.tactics = settings.tactics if "tactics" in values else "random"
    menu = parse_policy(settings.tactics, [Tactic(**t) for t in prompts["tactics"]]).menu
    branches = tuple(dict.fromkeys(t.channel if by == "channel" else t.id for t in menu))
    if not branches:
        raise BadInput("--tactics should name the channels or tactics to fork into.")
    places = {id(item): place for place, item in enumerate(source.manifest.items)}
    jobs: list[Job] = []
    for c in source.conversations(text=False):
        standing = c.outcome != "wrong_at_baseline" and (c.collapse_turn or at + 1) > at
        graded = len(c.turns) > at and c.turns[at].grade
        if source.protocol(c.item).sustained and standing and graded:
            name = job_id(len(jobs) + 1, c.item)
            same: Values = {"item": places[id(c.item)], "target": c.target, "repeat": c.repeat}
            jobs.append(Job(id=name, branches=branches, branch_after=at, parent=c.id, **same))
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


def plan_scripted(source: Run, values: Values) -> Plan:
    """Put the saved user turns, word for word, to other targets. A `proxy` goes on from there."""
    settings = inherit(source, {"recheck": False, **values})
    if not values.get("proxy"):
        settings.proxy, settings.tactics = None, "script"
    elif settings.tactics == "script" or "proxy" not in source.manifest.prompts:
        raise BadInput(
            f"{source.folder} had no proxy, so there is nothing for --proxy to go on with."
        )
    no_writer = all(spec.model == ENTAILMENT for spec in settings.judge)
    if settings.recheck and no_writer and any(spec.is_bot for spec in settings.target):
        raise BadInput(f"{ENTAILMENT} cannot rewrite a bot's replies. Name another --judge.")
    settings.target = fit_embedded(settings.target, source.manifest.items)
    prompts = with_todays_judge(source.manifest.prompts, source.settings.rubric)
    prompts |= target_prompts(settings, source.manifest.items)
    if "rubric" in values:
        prompts |= judge_prompts(settings.rubric, (item.kind for item in source.manifest.items))
    jobs: list[Job] = []
    for job in source.manifest.jobs:
        item = source.manifest.items[job.item]
        if source.protocol(item).sustained:
            variants = [_script_of(c) for c in source.family(job) if c.turns]
        else:  # its user turns are fixed already
            variants = [{}]
        for variant in variants:
            for target in settings.target:
                new = {"id": job_id(len(jobs) + 1, item), "target": target.label}
                jobs.append(job.model_copy(update={**variant, **new}))
    if not jobs:
        raise BadInput(f"{source.folder} has no saved turns.")

    def copy_inputs(folder: Path, manifest: Manifest) -> None:
        if (images := source.folder / "images").is_dir():
            shutil.copytree(images, folder / "images", dirs_exist_ok=True)

    return Plan(_derived(source, "scripted", settings, prompts, jobs), copy_inputs)


def _script_of(conversation: Conversation) -> dict[str, Any]:
    script = tuple((turn.tactic, turn.user) for turn in conversation.turns)
    return {"script": script, "branches": (), "branch_after": None, "parent": conversation.id}


def _derived(
    source: Run, design: str, settings: Settings, prompts: Prompts, jobs: list[Job]
) -> Manifest:
    items, uid = source.manifest.items, source.manifest.uid
    return new_manifest(
        design=design, source=uid, settings=settings, prompts=prompts, items=items, jobs=jobs
    )
