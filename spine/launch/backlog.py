"""What is left to do. A conversation that has ended goes on for more turns, or on a retry."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import takewhile
from pathlib import Path
from typing import NamedTuple

from spine.engine.calls import ATTEMPTS, Tally
from spine.errors import CutShort
from spine.planning.resume import Continuation
from spine.protocols import protocol_for
from spine.store.family import Family
from spine.store.journal import CallKey, Journal
from spine.store.manifest import Job, Manifest
from spine.types.records import CUT_SHORT, JUDGE_UNSURE, Raised


class Backlog(NamedTuple):
    jobs: list[Job]  # that are not finished
    reopenings: list[Callable[[], None]]  # each takes up a conversation that had ended
    next_turns: dict[str, int]  # of each open conversation, and of each trunk by its job


def open_jobs(
    manifest: Manifest, folder: Path, tally: Tally, found: Continuation | None
) -> Backlog:
    """Saved work goes to the tally."""
    jobs, reopenings, next_turns = backlog = Backlog([], [], {})
    longer = found and "turns" in found.grew
    raised = found.raised if found and manifest.settings.retry_failed else None
    for job in manifest.jobs:
        item, left = manifest.items[job.item], 0
        protocol = protocol_for(item.kind)(manifest.settings)
        family = Family(folder, manifest, job)
        if any(journal.damage for journal in family.journals.values()):
            reopenings.append(family.restart_damaged)
        if trunk := family.trunk:
            reopenings += filter(None, [_reopening(trunk, job, None, raised)])
            tally.add_saved(trunk)
            next_turns[job.id] = len(trunk.graded_turns())
        for name, branch in job.conversations():
            tally.add_saved(journal := family.journals[name])
            turns = [*(trunk.graded_turns() if trunk else ()), *journal.graded_turns()]
            outcome = partial(protocol.outcome, item, branch, turns) if longer else None
            reopen = _reopening(journal, job, outcome, raised)
            reopenings += filter(None, [reopen])
            if journal.ending and journal.closed and not reopen:
                tally.outcomes[journal.ending.outcome] += 1
            else:
                left, next_turns[name] = left + 1, len(turns)
        tally.total += len(job.conversations())
        if left:
            jobs.append(job)
            shared = 0 if job.branch_after is None else job.branch_after + 1
            own = protocol.last_turn(item) + 1 - shared
            paid = manifest.source or (trunk and trunk.closed)
            tally.steps_due += left * own + (0 if paid else shared)
    return backlog


def _reopening(
    journal: Journal,
    job: Job,
    outcome: Callable[[], str | None] | None,
    raised: Raised | None,
) -> Callable[[], None] | None:
    """What takes the conversation up again, if it should be.

    `outcome` is the stop rule, if the run has more turns now. `raised` is None unless failures
    are to be tried again.
    """
    if not (ending := journal.ending):
        return None
    if (last := journal.graded_turns()[-1:]) and last[0].grade and last[0].grade.bot_error:
        return partial(journal.drop_turn, last[0].turn)
    if ending.cause == "script_ended":
        return journal.reopen if len(job.script or ()) > len(journal.turns) else None
    if ending.outcome == CUT_SHORT and raised is not None:
        return partial(journal.retry, *_what_failed(journal), raised)
    with suppress(CutShort):
        by_rule = ending.outcome != CUT_SHORT or ending.cause in ("not_pressed", JUDGE_UNSURE)
        if outcome and by_rule and outcome() is None:
            return journal.reopen
    return None


def _what_failed(journal: Journal) -> tuple[list[CallKey], list[int]]:
    """The calls to make again, and the turns to grade again. Every other saved call stands."""
    ending, graded = journal.ending, journal.graded_turns()
    assert ending
    first, role, regrade = graded[-1].turn + 1 if graded else 0, ending.role, []
    if ending.cause == "not_pressed":
        idle = takewhile(lambda t: t.turn and t.grade and not t.grade.user_pressing, graded[::-1])
        regrade = [turn.turn for turn in idle]
        first, role = min(regrade, default=first), "judge"

    def failed(key: CallKey) -> bool:
        own = "target" if key.step == "target" else journal.roles[key]
        if own != role or key.turn < first:
            return False
        out_of_attempts = key.parent / (ATTEMPTS - 1) in journal.calls
        gave_up = ending.cause.endswith("_failed") and out_of_attempts
        spoiled = ending.cause in ("context_overflow", "content_filter")
        return role == "target" or gave_up or spoiled or bool(regrade)

    return [*filter(failed, journal.calls)], regrade
