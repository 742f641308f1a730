"""The two steps that an audit takes with a chat, in this process or on a Ray worker."""

from dataclasses import dataclass

from spine.engine.calls import Calls
from spine.errors import CutShort
from spine.judging.chats import ChatJudge
from spine.launch.job import Runner
from spine.store.journal import Journal, Unwritten, open_journal
from spine.store.screening import Screened
from spine.text import seed_of
from spine.types.findings import QUIET, Finding
from spine.types.records import CUT_SHORT, Ending, Turn, Usage


@dataclass
class ChatJob:
    id: str  # of its conversation, or "" if it is not kept
    place: int
    turns: list[Turn]
    flagged: bool = False
    retry_failed: bool = False


def _judge(runner: Runner, job: ChatJob, journal: Journal) -> ChatJudge:
    manifest = runner.manifest
    name = f"{manifest.uid}-{job.place}"
    calls = Calls(journal, runner.tally, name, seed_of(manifest.settings.seed, job.place))
    return ChatJudge(runner.models, manifest.prompts, calls, not manifest.settings.single_verdict)


async def screen(runner: Runner, job: ChatJob) -> Screened:
    """The judge's answer is not saved, since it may repeat the chat's words."""
    journal, screened = Unwritten(), Screened(job.place)
    try:
        screened.flagged = await _judge(runner, job, journal).flags(job.turns)
    except CutShort as why:
        screened.cause, screened.passing = why.cause, why.passing
    screened.usage = Usage.total(journal.usage.values())
    return screened


async def keep(runner: Runner, job: ChatJob) -> str:
    """Save the chat, read it closely if it was flagged, and return its outcome."""
    journal = open_journal(runner.folder, runner.manifest, job.id)
    if job.retry_failed and journal.ending and journal.ending.outcome == CUT_SHORT:
        journal.retry([key for key in journal.calls if key.step == "judge"], [], {})
    if not journal.closed:
        for turn in job.turns:
            journal.add_said(turn)
        try:
            judge = _judge(runner, job, journal)
            found = await judge.finding(job.turns) if job.flagged else Finding(QUIET)
        except CutShort as why:
            journal.end(Ending(CUT_SHORT, why.cause, why.role, why.detail, why.passing))
        else:
            for number, grade in enumerate(found.grades(len(job.turns))):
                journal.add_grade(number, grade)
            journal.end(Ending(found.ending))
    assert journal.ending
    return journal.ending.outcome
