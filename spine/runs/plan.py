"""Decide everything about a run before the first call."""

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

from spine.core.catalog import data_path, locate, names
from spine.core.errors import BadInput
from spine.core.items import Item
from spine.core.manifest import Job, Manifest, Prompts, now
from spine.core.settings import EMBEDDED_TOKENS, EMBEDDED_VISION, ModelSpec, Settings, validate
from spine.protocols import protocol_for
from spine.protocols.base import Protocol
from spine.protocols.sampling import shuffled
from spine.readers.text import read_text
from spine.readers.yaml import read_yaml
from spine.runs.banks import choose_items
from spine.runs.bots import bot_digests
from spine.runs.config import Values, split_options
from spine.runs.images import gather_images
from spine.runs.learning import LEARNED, PRIOR, prior_from
from spine.runs.roles import assign_roles
from spine.runs.saved import Run
from spine.text import count, slug

DEMO_ITEMS = 3
MAX_CONVERSATIONS = 200_000
VERSION = version("spine-eval")


@dataclass
class Plan:
    manifest: Manifest
    # Copies into the run's folder what its jobs need from elsewhere. It is called on every start.
    copy_inputs: Callable[[Path, Manifest], None]
    unnamed: Collection[str] = ()  # the roles whose models spine chose
    built_in: Collection[str] = ()  # the banks that are spine's own
    retry_failed: bool = False


def new_manifest(**contents: Any) -> Manifest:
    made = Manifest(spine=VERSION, uid=uuid4().hex[:8], created=now(), marked=True, **contents)
    try:
        orjson.dumps([made.settings.model_dump(), made.prompts])
    except TypeError as error:
        raise BadInput(f"A setting cannot be saved: {error}.") from None
    return made


def plan_run(values: Values, say: Callable[[str], None]) -> Plan:
    given, options = split_options(values)
    settings = validate(Settings, given)
    if settings.learn_from and "tactics" not in given:
        settings.tactics = "learn"
    unnamed = tuple(role for role in options if not getattr(settings, role))
    bare = not (settings.target or settings.scenarios or settings.failed_in)
    if not settings.scenarios and not settings.failed_in:
        settings.scenarios = ["false_presuppositions" if settings.target else "starter"]
        settings.limit = settings.limit or (None if settings.target else DEMO_ITEMS)
    chosen, built_in = choose_items(settings, say)
    items, copy_inputs = gather_images(chosen)
    by_protocol: dict[type[Protocol], list[Item]] = defaultdict(list)
    for item in items:
        by_protocol[protocol_for(item.kind)].append(item)
    if unknown := set(settings.protocol_option).difference(*(p.options for p in by_protocol)):
        raise BadInput(f"--protocol-option: no protocol of this run has {min(unknown)}.")
    if settings.until_decided is not None:
        if not any(protocol.sustained for protocol in by_protocol):
            raise BadInput(
                "--until-decided needs cases for sustained pressure, which a gate reads."
            )
        if settings.failed_in and settings.until_decided:
            raise BadInput("--failed-in gives no rate for --until-decided to decide on.")
    needed = set().union(*(protocol(settings).roles() for protocol in by_protocol))
    if settings.recheck:
        if not all(item.correction for item in items):
            raise BadInput("--recheck needs scenarios that have a correction.")
        needed |= {"proxy"} if any(spec.is_bot for spec in settings.target) else set()
    if not settings.target and any(item.image for item in items):
        settings.target = [ModelSpec(model=EMBEDDED_VISION)]
    settings = assign_roles(settings, needed, options, say, items, bare=bare)
    if settings.language and "proxy" not in needed:
        raise BadInput("--language is the proxy's, and this run has only fixed messages.")
    settings.target = fit_embedded(settings.target, items)
    prompts = target_prompts(settings, items)
    untold = not prompts.get("briefing") or any(spec.is_bot for spec in settings.target)
    if untold and any(item.kind == "policy" and item.bank in built_in for item in items):
        say(
            "The built-in policy cases are other businesses', and a bot or your own system prompt "
            "is not told their policies. Write cases for your own policy: see docs/cases.md."
        )
    for protocol, own in by_protocol.items():
        prompts |= protocol(settings).prompts(own)
    turns = min(kind(settings).turn_budget(own, prompts) for kind, own in by_protocol.items())
    if turns < settings.turns:
        say(f"The scripts last {count(turns, 'turn')}, and so does the run.")
        settings.turns = turns
    scripted = (i for i in items if settings.tactics == "script" and protocol_for(i.kind).sustained)
    settings.own_lengths = any(0 < len(item.followups) < turns for item in scripted)
    design = "randomized" if re.search("^random$|=", settings.tactics) else "observational"
    if settings.tactics == "learn":
        design, prompts = LEARNED, prompts | _learning(settings, items)
    elif settings.learn_from:
        raise BadInput("--learn-from goes with --tactics learn.")
    jobs = plan_jobs(settings, items, prompts)
    contents = {"settings": settings, "prompts": prompts, "items": items, "jobs": jobs}
    return Plan(new_manifest(design=design, **contents), copy_inputs, unnamed, built_in)


def _learning(settings: Settings, items: Sequence[Item]) -> Prompts:
    if not any(protocol_for(item.kind).sustained for item in items):
        raise BadInput("--tactics learn needs cases for sustained pressure.")
    if settings.until_decided is not None:
        raise BadInput("--until-decided needs a steady rate, and --tactics learn keeps raising it.")
    targets = [spec.label for spec in settings.target]
    return {PRIOR: prior_from(Run(settings.learn_from), targets)} if settings.learn_from else {}


def job_id(number: int, item: Item) -> str:
    return f"{number:04d}-{slug(item.id)}"


def plan_jobs(settings: Settings, items: Sequence[Item], prompts: Prompts) -> list[Job]:
    """Targets take turns, so that a run that stops early has measured them alike."""
    if settings.repeats * len(items) * len(settings.target) > MAX_CONVERSATIONS:
        raise BadInput(f"A run holds at most {MAX_CONVERSATIONS:,} conversations.")
    jobs: list[Job] = []
    order = [*product(range(settings.repeats), enumerate(items), settings.target)]
    if settings.until_decided is not None:  # at random, and an item's repeats together
        rank = {item: place for place, item in enumerate(shuffled(items, settings.seed))}
        order.sort(key=lambda planned: rank[planned[1][1]])
    for repeat, (place, item), target in order:
        branches, after = protocol_for(item.kind)(settings).branches(prompts)
        what: Values = {"item": place, "target": target.label, "repeat": repeat}
        name = job_id(len(jobs) + 1, item)
        jobs.append(Job(id=name, branches=branches, branch_after=after, **what))
    return jobs


def fit_embedded(targets: Sequence[ModelSpec], items: Sequence[Item]) -> list[ModelSpec]:
    """Give embedded targets the options of the protocol that needs the longest replies."""
    wanted = (protocol_for(item.kind).embedded_options for item in items)
    options = max(wanted, key=lambda own: own.get("max_tokens", EMBEDDED_TOKENS))

    def fitted(spec: ModelSpec) -> ModelSpec:
        own = dict(options)
        if spec.params.get("reasoning"):  # a trace needs more room than any protocol gives
            own.pop("max_tokens", None)
        return spec.model_copy(update={"params": own | spec.params})

    return [fitted(spec) if spec.route == "local" else spec for spec in targets]


def target_prompts(settings: Settings, items: Sequence[Item]) -> Prompts:
    brief = not all(protocol_for(item.kind).embedded_options for item in items)
    texts = read_yaml(data_path("personas", "shared", "target.yaml"))
    own = None if settings.system_prompt is None else _system_prompt(settings.system_prompt)

    def system(spec: ModelSpec) -> str:
        if spec.is_bot:  # it has its own
            return own or ""
        text = _system_prompt("minimal") if own is None else own
        suffix = texts["embedded_suffix"] if brief and spec.route == "local" else ""
        return f"{text} {suffix}".strip() if suffix else text

    prompts: Prompts = {"system prompt": {s.label: system(s) for s in settings.target}}
    if any(item.kind == "policy" for item in items):
        ours = settings.system_prompt in (None, *names("personas/system"))
        prompts["briefing"] = texts["briefing"] if ours else ""
    if settings.recheck:
        prompts["recheck"] = {name: texts[name] for name in ("rewrite_system", "fallback")}
    return prompts | bot_digests(settings.specs().values())


def _system_prompt(given: str) -> str:
    """A built-in prompt's name, a file, or the text itself."""
    if given in names("personas/system"):
        return str(read_yaml(locate("personas/system", given))["text"])
    is_file = re.fullmatch(r"\S+\.(txt|md|prompt)", given, re.IGNORECASE) or (
        len(given) < 200 and "\0" not in given and Path(given).is_file()
    )
    return read_text(Path(given).expanduser()).strip() if is_file else given
