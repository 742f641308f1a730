"""Match what a plan asks for with what a saved run has, noting what grows and what is refused."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from spine.planning.plan import Plan, job_id
from spine.store.manifest import Job, Manifest
from spine.text import count
from spine.types.items import Item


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
