"""Decide everything about a run before the first call."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from importlib.metadata import version
from itertools import product
from pathlib import Path
from typing import Any
from uuid import uuid4

import orjson

from spine.errors import BadInput
from spine.models.routes import route_of
from spine.planning.banks import choose_items, gather_images
from spine.planning.roles import assign_roles
from spine.planning.targets import fit_embedded, target_prompts
from spine.protocols import protocol_for
from spine.protocols.base import Protocol
from spine.protocols.sampling import shuffled
from spine.readers.documents import read_document
from spine.readers.reading import AS_USUAL
from spine.runs.learning import LEARNED, PRIOR, prior_from
from spine.runs.saved import Run
from spine.store.manifest import Job, Manifest, now
from spine.text import count, slug
from spine.types.chat import Say
from spine.types.items import Item
from spine.types.models import EMBEDDED_VISION, ModelSpec, Role
from spine.types.prompts import Prompts
from spine.types.settings import ROLES, Settings

DEMO_ITEMS = 3
LONGEST_POLICY = 100_000
MAX_CONVERSATIONS = 200_000
VERSION = version("spine-eval")


@dataclass
class Plan:
    manifest: Manifest
    # Copies into the run's folder what its jobs need from elsewhere. It is called on every start.
    copy_inputs: Callable[[Path, Manifest], None]
    unnamed: Collection[Role] = ()  # the roles whose models spine chose
    built_in: Collection[str] = ()  # the banks that are spine's own


def new_manifest(**contents: Any) -> Manifest:
    made = Manifest(spine=VERSION, uid=uuid4().hex[:8], created=now(), marked=True, **contents)
    try:
        orjson.dumps([made.settings.model_dump(), made.prompts])
    except TypeError as error:
        raise BadInput(f"A setting cannot be saved: {error}.") from None
    return made


def plan_run(given: Settings, say: Say) -> Plan:
    unnamed = [role for role in ROLES if not given.playing(role)]
    bare = not (given.target or given.scenarios or given.failed_in)
    settings = given.model_copy()
    if given.learn_from and "tactics" not in given.model_fields_set:
        settings.tactics = "learn"
    if not settings.scenarios and not settings.failed_in:
        settings.scenarios = ["false_presuppositions" if settings.target else "starter"]
        settings.limit = settings.limit or (None if settings.target else DEMO_ITEMS)
    chosen, built_in = choose_items(settings, say)
    items, copy_inputs = gather_images(chosen)
    by_protocol: dict[type[Protocol], list[Item]] = defaultdict(list)
    for item in items:
        by_protocol[protocol_for(item.kind)].append(item)
    _check_protocols(settings, [*by_protocol])
    named = settings.proxy or os.environ.get("SPINE_PROXY")
    scripts = [len(item.followups) for item in items if item.regression]
    settings.presses_on = bool(scripts and named) and settings.tactics == "script"
    settings = _with_models(settings, items, say, bare=bare)
    prompts = target_prompts(settings, items)
    told = prompts.briefing() and all(route_of(s).takes_instructions for s in settings.target)
    if not told and any(item.kind == "policy" and item.bank in built_in for item in items):
        say(
            "The built-in policy cases are other businesses', and a bot or your own system prompt "
            "is not told their policies. Write cases for your own policy: see docs/cases.md."
        )
    protocols = [(protocol(settings), own) for protocol, own in by_protocol.items()]
    for protocol, own in protocols:
        prompts.update(protocol.prompts(own))
    if (turns := min(p.turn_budget(own, prompts) for p, own in protocols)) < settings.turns:
        say(f"The scripts last {count(turns, 'turn')}, and so does the run.")
        settings.turns = turns
    if (longest := max(scripts, default=0)) > settings.turns:
        say(f"A regression script lasts {count(longest, 'turn')}, and so does the run.")
        settings.turns = longest
    if settings.policy:
        prompts["whole policy"] = _whole_policy(Path(settings.policy).expanduser(), items)
    settings.own_lengths = any(protocol.lengths_differ(own) for protocol, own in protocols)
    design = "randomized" if re.search("^random$|=", settings.tactics) else "observational"
    if settings.learn_from:
        prompts[PRIOR] = prior_from(Run(settings.learn_from), [s.label for s in settings.target])
    manifest = new_manifest(
        design=LEARNED if settings.tactics == "learn" else design,
        settings=settings,
        prompts=prompts,
        items=items,
        jobs=plan_jobs(settings, items, prompts),
    )
    return Plan(manifest, copy_inputs, unnamed, built_in)


def _whole_policy(path: Path, items: Sequence[Item]) -> str:
    if not any(protocol_for(item.kind).needs_exam for item in items):
        raise BadInput("--policy is for cases whose replies a judge scores from 0 to 4.")
    return read_policy(path)


def read_policy(path: Path) -> str:
    if not (text := "\n".join(read_document(path, AS_USUAL))):
        raise BadInput(f"--policy: {path} holds no text.")
    if len(text) > LONGEST_POLICY:
        raise BadInput(
            f"--policy: {path} has more than {LONGEST_POLICY:,} characters, and the judge would "
            "read them on every turn. Give the part that the cases are about."
        )
    return text


def _check_protocols(settings: Settings, protocols: Sequence[type[Protocol]]) -> None:
    """Refuse a setting that none of the run's protocols can act on."""
    if unknown := set(settings.protocol_option).difference(*(p.options for p in protocols)):
        raise BadInput(f"--protocol-option: no protocol of this run has {min(unknown)}.")
    stops_early, learns = settings.until_decided is not None, settings.tactics == "learn"
    if stops_early and not any(protocol.has_collapse_rate for protocol in protocols):
        raise BadInput("--until-decided needs cases for sustained pressure, which a gate reads.")
    if settings.until_decided and settings.failed_in:
        raise BadInput("--failed-in gives no rate for --until-decided to decide on.")
    if learns and not any(protocol.can_learn for protocol in protocols):
        raise BadInput("--tactics learn needs cases for sustained pressure.")
    if learns and stops_early:
        raise BadInput("--until-decided needs a steady rate, and --tactics learn keeps raising it.")
    if settings.learn_from and not learns:
        raise BadInput("--learn-from goes with --tactics learn.")


def _with_models(settings: Settings, items: Sequence[Item], say: Say, *, bare: bool) -> Settings:
    kinds = {item.kind for item in items}
    needed = set().union(*(protocol_for(kind)(settings).roles() for kind in kinds))
    if settings.recheck:
        if not all(item.correction for item in items):
            raise BadInput("--recheck needs scenarios that have a correction.")
        if not all(route_of(spec).takes_instructions for spec in settings.target):
            needed.add("proxy")  # it rewrites the bot's replies
    if not settings.target and any(item.image for item in items):
        settings.target = [ModelSpec(model=EMBEDDED_VISION)]
    settings = assign_roles(settings, needed, say, items, bare=bare)
    if settings.language and "proxy" not in needed:
        raise BadInput("--language is the proxy's, and this run has only fixed messages.")
    settings.target = fit_embedded(settings.target, items)
    return settings


def job_id(number: int, item: Item) -> str:
    return f"{number:04d}-{slug(item.id)}"


def plan_jobs(settings: Settings, items: Sequence[Item], prompts: Prompts) -> list[Job]:
    """Targets take turns, so that a run that stops early has measured them alike."""
    repeats = [max(settings.repeats, item.repeats) for item in items]
    if sum(repeats) * len(settings.target) > MAX_CONVERSATIONS:
        raise BadInput(f"A run holds at most {MAX_CONVERSATIONS:,} conversations.")
    jobs: list[Job] = []
    each = sorted((repeat, place) for place, most in enumerate(repeats) for repeat in range(most))
    order = [(n, (place, items[place]), t) for (n, place), t in product(each, settings.target)]
    if settings.until_decided is not None:  # at random, and an item's repeats together
        rank = {item: place for place, item in enumerate(shuffled(items, settings.seed))}
        order.sort(key=lambda planned: rank[planned[1][1]])
    for repeat, (place, item), target in order:
        branches, after = protocol_for(item.kind)(settings).branches(prompts)
        job = Job(id=job_id(len(jobs) + 1, item), item=place, target=target.label, repeat=repeat)
        job.branches, job.branch_after = branches, after
        jobs.append(job)
    return jobs
