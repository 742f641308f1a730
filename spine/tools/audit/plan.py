"""What an audit will read, and whether a folder holds the same audit."""

import hashlib
import heapq
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from spine.errors import BadInput
from spine.judging.chats import audit_prompts
from spine.logs import Chat, Log
from spine.models.routes import route_of
from spine.planning.plan import new_manifest, read_policy
from spine.store.journal import Journal, open_journal
from spine.store.manifest import NAME, Manifest, read_manifest
from spine.store.screening import Audited
from spine.text import count
from spine.types.items import AUDIT, AUDIT_POLICY
from spine.types.models import ModelSpec
from spine.types.records import CUT_SHORT
from spine.types.settings import INCIDENTAL, Settings

# A review can find what the screening missed only in chats that were kept whatever it said.
KEPT_SHARE, KEPT_MOST = 0.1, 30


@dataclass
class AuditPlan:
    log: Log
    manifest: Manifest
    audited: Audited
    sample: set[int] | None  # places in the log
    for_review: set[int]
    resumes: bool

    def chats(self) -> Iterator[tuple[int, Chat]]:
        placed = enumerate(self.log.chats())
        return ((n, chat) for n, chat in placed if self.sample is None or n in self.sample)


def checked(given: Settings) -> Settings:
    settings = given.with_model_options()
    if len(settings.judge) != 1 or not all(route_of(s).reads_prompts for s in settings.judges()):
        raise BadInput("Name one capable language model as the --judge, such as openai/gpt-4o.")
    return settings


def plan_audit(
    log: Log, paths: Sequence[Path], sample: int | None, settings: Settings, out: Path | None
) -> AuditPlan:
    policy = read_policy(Path(settings.policy).expanduser()) if settings.policy else ""
    chosen = min(sample or len(log), len(log))
    audited = Audited(
        kind=AUDIT_POLICY if policy else AUDIT,
        log=paths[0].resolve().name + f" and {len(paths) - 1} more" * (len(paths) > 1),
        digest=log.digest,
        chats=len(log),
        replies=log.replies,
        without_bot=log.without_bot,
        damaged=log.damaged,
        damaged_rows=log.damaged_rows,
        left_out=log.left_out,
        chosen=chosen,
    )
    made = {"settings": settings, "prompts": audit_prompts(policy), "audit": audited}
    manifest = new_manifest(design="observational", items=[], jobs=[], **made)
    if resumes := bool(out and (out / NAME).exists()):
        assert out
        manifest = _resumed(read_manifest(out), manifest, out)
    assert manifest.audit
    kept = min(KEPT_MOST, math.ceil(KEPT_SHARE * chosen))
    places = _drawn(chosen, len(log), settings.seed) if chosen < len(log) else None
    for_review = _drawn(kept, len(log), settings.seed)
    plan = AuditPlan(log, manifest, manifest.audit, places, for_review, resumes)
    if places:
        plan.audited.replies = sum(len(chat.turns) for _, chat in plan.chats())
    return plan


def _drawn(size: int, chats: int, seed: int) -> set[int]:
    """A random sample, which holds every smaller one."""

    def lot(place: int) -> bytes:
        return hashlib.sha256(f"{seed}|{place}".encode()).digest()

    return set(heapq.nsmallest(size, range(chats), key=lot))


def _resumed(saved: Manifest, new: Manifest, out: Path) -> Manifest:
    assert new.audit
    if not saved.audit:
        raise BadInput(f"{out} holds a run that is no audit. Choose another --out.")
    before, now = (
        {
            "log": each.audit and each.audit.digest,
            "--policy": each.prompts.policy(""),
            **{f"--{k.replace('_', '-')}": v for k, v in each.settings.identity().items()},
        }
        for each in (saved, new)
    )
    if changed := [name for name in now if now[name] != before[name]]:
        raise BadInput(f"{out} holds an audit with another {changed[0]}. Choose another --out.")
    if new.audit.chosen < saved.audit.chosen:
        raise BadInput(
            f"{out} holds an audit of {count(saved.audit.chosen, 'chat')}, and a sample can only "
            "grow. Choose another --out."
        )
    grows = new.audit.chosen > saved.audit.chosen
    saved.finished = saved.finished and not grows and not still_to_read(saved, out)
    saved.audit.chosen, saved.audit.replies = new.audit.chosen, new.audit.replies
    taken = {*INCIDENTAL, "retry_failed", "judge", "second_judge", "exam"}
    taken -= set() if new.settings.label else {"label"}
    saved.settings = saved.settings.model_copy(update={n: getattr(new.settings, n) for n in taken})
    return saved


def still_to_read(manifest: Manifest, folder: Path, *, retry: bool = False) -> set[int]:
    """The places of the kept chats whose reading is lost or unfinished, or is to be tried again."""

    def is_open(journal: Journal) -> bool:
        failed = journal.ending and journal.ending.outcome == CUT_SHORT
        return not journal.closed or bool(retry and failed)

    jobs = (job for job in manifest.jobs if is_open(open_journal(folder, manifest, job.id)))
    return {job.number - 1 for job in jobs}


def where_text_goes(chats: int, models: Sequence[ModelSpec]) -> str:
    places = [
        f"{spec.model} on this machine"
        if route_of(spec).in_process
        else spec.model + f" at {spec.api_base}" * bool(spec.api_base)
        for spec in models
    ]
    return (
        f"The text of {count(chats, 'chat')}, with any personal data in it, goes to "
        f"{' and '.join(places)}."
    )
