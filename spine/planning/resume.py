"""Go on with a saved run, which may grow.

What spine itself supplied comes from the saved run: its prompts, its items and its default models.
So an upgrade strands no run. The user may ask for more, and any other change is refused by name.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from spine.catalog import names
from spine.errors import BadInput
from spine.judging.rubric import own_rubrics
from spine.models.routes import ADDRESS, bot_digests, route_of
from spine.planning.derive import todays_prompts
from spine.planning.plan import Plan, job_id, plan_jobs
from spine.store.manifest import NAME, Job, Manifest, folder_name, read_manifest
from spine.text import count
from spine.types.items import Item
from spine.types.models import TOKEN_LIMITS, ModelSpec
from spine.types.prompts import Prompts
from spine.types.records import Raised
from spine.types.settings import Settings


class Continuation:
    """The saved run, with what the plan adds to it."""

    def __init__(self, plan: Plan, saved: Manifest) -> None:
        if saved.audit:
            raise BadInput("The --out folder holds an audit. Choose another.")
        self.plan, self.saved, self.raised = plan, saved, Raised()
        self.grew: list[str] = []
        self.refused: list[str] = []
        now = plan.manifest
        settings, prompts = self._settings(), self._prompts()
        items = grown_items(plan, saved, self.grew, self.refused)
        jobs = now.jobs if now.source else plan_jobs(settings, items, prompts)
        if now.source != saved.source:
            self.refused.append("source run")
        jobs = [] if self.refused else grown_jobs(jobs, items, saved, self.grew, self.refused)
        parts = {"settings": settings, "prompts": prompts, "items": items, "jobs": jobs}
        self.manifest = saved.model_copy(update=parts)

    def check(self, out: Path) -> None:
        if self.refused:
            changed = "; ".join(self.refused)
            tip = " A higher max_tokens goes with --retry-failed." * ("_tokens" in changed)
            raise BadInput(
                f"{out} holds a run with other settings. Changed: {changed}.\nA run can take more "
                f"items, repeats, targets or turns. Restore the rest, or choose another --out.{tip}"
            )

    def _settings(self) -> Settings:
        old = self.saved.settings
        new = self.plan.manifest.settings.model_copy(deep=True)
        new.label = new.label or old.label
        for role in self.plan.unnamed:  # the embedded model that spine chose at the time
            pair = new.playing(role), old.playing(role)
            if all(len(specs) == 1 and route_of(specs[0]).in_process for specs in pair):
                pair[0][0].model = pair[1][0].model
        for title, spec in new.specs().items():
            if new.retry_failed and title in old.specs():
                self._take_raise(title, spec, old.specs()[title])
        before = old.identity()
        for name, value in new.identity().items():
            if value != before[name]:
                brief = len(f"{before[name]}{value}") < 300
                change = f"{name} (was {before[name]}, now {value})" if brief else name
                if is_growth(name, before[name], value):
                    self.grew.append(name)
                else:
                    self.refused.append(change)
        return new

    def _take_raise(self, title: str, new: ModelSpec, old: ModelSpec) -> None:
        """A higher limit is for the conversations that are tried again, not for the run."""
        sent = self.saved.sent.get(title, {}).get("params", old.params)
        for name in TOKEN_LIMITS:
            if isinstance(limit := new.params.get(name), int) and limit > (
                sent.get(name) or sent.get("num_predict", 0)
            ):
                self.raised.setdefault(title, {})[name] = new.params.pop(name)
                new.params |= {name: old.params[name]} if name in old.params else {}

    def _prompts(self) -> Prompts:
        now = self.plan.manifest
        saved = todays_prompts(self.saved) if self.saved.outdated_prompts else self.saved.prompts
        systems = {**now.prompts["system prompt"], **saved["system prompt"]}
        kept = Prompts({**now.prompts, **saved, "system prompt": systems})
        if "proxy policy" in saved and "tactics policy" not in saved:  # a run keeps its menu
            kept.pop("tactics policy", None)
        if ("whole policy" in saved) != ("whole policy" in now.prompts):
            self.refused.append("policy")
        for name, text in now.prompts.items():
            if name not in kept:
                continue
            given = {**systems, **text} if name == "system prompt" else text
            if given != kept[name] and not _built_in(name, now, self.saved.settings):
                self.refused.append(name if name.startswith(ADDRESS) else f"the text of {name}")
        return kept


def default_folder(plan: Plan) -> Path:
    """The unfinished run with these settings, or else a new folder: never a stale result."""
    for folder, saved in _named_by_spine(Path("transcripts")):
        if plan.manifest.settings.retry_failed or not saved.finished:
            found = Continuation(plan, saved)
            if not found.refused and not found.grew:
                return folder
    now = plan.manifest
    name = folder_name(now.settings.target[0].label, [now.identity(), [i.key for i in now.items]])
    folders = (Path("transcripts", name if n == 1 else f"{name}-{n}") for n in itertools.count(1))
    return next(folder for folder in folders if not (folder / NAME).exists())


def _named_by_spine(home: Path) -> Iterator[tuple[Path, Manifest]]:
    """The latest first. A run that the user named is resumed only by that name."""
    paths = home.glob(f"*-{'[0-9a-f]' * 6}*/{NAME}")
    for path in sorted(paths, key=lambda path: -path.stat().st_mtime):
        with suppress(BadInput, OSError):
            yield path.parent, read_manifest(path.parent)


def _built_in(prompt: str, now: Manifest, saved: Settings) -> bool:
    """Whether both runs take this prompt from spine."""
    settings = now.settings
    if prompt == "persona":
        return settings.persona == saved.persona and settings.persona in names("personas")
    if prompt == "whole policy":
        return False
    if prompt == "tactics":
        return not settings.tactic_file and not saved.tactic_file
    if prompt == "system prompt":  # a change of name is found among the settings
        return settings.system_prompt in (None, *names("personas/system"))
    if prompt.startswith("rubric ") and prompt != "rubric drift":
        if now.source or settings.rubric != saved.rubric:
            return False
        return not {"", prompt.removeprefix("rubric ")} & own_rubrics(settings.rubric).keys()
    return prompt not in bot_digests(settings.specs().values())


def is_growth(setting: str, old: Any, new: Any) -> bool:
    if setting == "target":
        return all(target in new for target in old)
    if setting in ("proxy", "judge"):  # the first items needed none
        return not old
    if setting == "limit":
        return new is None or (old is not None and new > old)
    return setting in ("turns", "repeats", "wordings") and new > old


def grown_items(plan: Plan, saved: Manifest, grew: list[str], refused: list[str]) -> list[Item]:
    """A built-in bank keeps its saved items, whatever an upgrade has done to it."""
    now, items = plan.manifest, []
    for bank in dict.fromkeys(item.bank for item in now.items):
        new, old = ([item for item in run.items if item.bank == bank] for run in (now, saved))
        if bank in plan.built_in and old:
            known = {name for item in old for name in (item.id, item.key)}
            room = max(0, len(new) - len(old)) * (now.settings.limit != saved.settings.limit)
            new = old + [item for item in new if known.isdisjoint((item.id, item.key))][:room]
        items += new
    kept = set(items)
    if lost := [item.id for item in saved.items if item not in kept]:
        refused.append(f"items ({len(lost):,} altered or left out, such as {lost[0]})")
    elif more := len(items) - len(saved.items):
        grew.append(count(more, "more item"))
    return items


def grown_jobs(
    jobs: Sequence[Job], items: Sequence[Item], saved: Manifest, grew: list[str], refused: list[str]
) -> list[Job]:
    """A saved job keeps its id, and a new one gets the next number."""
    waiting: dict[tuple[Item, str, int], list[Job]] = defaultdict(list)
    for job in saved.jobs:  # several are alike only in a run that was made from a fork
        waiting[saved.items[job.item], job.target, job.repeat].append(job)
    matched, last, sound = [], max(job.number for job in saved.jobs), True
    for job in jobs:
        alike = waiting.get((items[job.item], job.target, job.repeat))
        if alike:
            sound &= _goes_on_from(job, old := alike.pop(0))
        else:
            sound, last = sound and alike is None, last + 1
        name = old.id if alike is not None and sound else job_id(last, items[job.item])
        matched.append(job.model_copy(update={"id": name}))
    if not sound or any(waiting.values()):
        refused.append("the conversations planned")
    elif more := sum(len(j.conversations()) for j in matched) - saved.size:
        grew.append(count(more, "more conversation"))
    in_order_of_starting = saved.settings.until_decided is not None
    return sorted(matched, key=lambda job: job.number) if in_order_of_starting else matched


def _goes_on_from(new: Job, old: Job) -> bool:
    script = old.script or ()
    return (
        new.branch_after == old.branch_after
        and set(old.branches) <= set(new.branches)
        and (new.script or ())[: len(script)] == script
        and old.parent in ("", new.parent)
    )
