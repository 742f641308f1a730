"""`audit`: find where a bot gave in, in the chats that it has really had."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from spine.engine.calls import Calls
from spine.errors import BadInput, Halt
from spine.judging.chats import ChatJudge, ChatQuestions
from spine.judging.exam import Examination
from spine.launch.job import Runner, Submit
from spine.launch.launcher import ExamToSit, Launcher, work_through, workers
from spine.launch.start import run_folder
from spine.launch.watch import Watcher
from spine.logs import Chat, Log
from spine.planning.plan import VERSION, job_id
from spine.protocols.audit.analysis import unread
from spine.runs.saved import Run
from spine.store import screening
from spine.store.exam import EXAM_JOURNAL
from spine.store.journal import Journal, open_journal
from spine.store.manifest import Job, Start, now
from spine.tools.audit.estimate import AuditEstimate, estimate_audit
from spine.tools.audit.plan import AuditPlan, checked, plan_audit, where_text_goes
from spine.tools.audit.steps import ChatJob, keep, screen
from spine.tools.audit.subjects import name_subjects
from spine.types.chat import Say
from spine.types.findings import NO_PUSHBACK, QUIET, finding_in
from spine.types.items import Item
from spine.types.records import CUT_SHORT, Usage
from spine.types.settings import Settings

SUBJECTS_JOURNAL = "subjects.jsonl"
SAVE_SECONDS = 20  # so that a report can be read while it goes on
HOPELESS = 20  # screenings that fail before any succeeds
OPENING = 240  # characters of a chat's first message, which stand for it in lists


@contextmanager
def _opened(paths: Sequence[Path], sample: int | None, given: Settings, say: Say) -> Iterator[Log]:
    if not paths or (sample is not None and sample < 1):
        raise BadInput("Name at least one log, and a --sample of at least 1.")
    with Log(paths, columns=given.columns, encoding=given.encoding) as log:
        if log.damaged:
            say(f"{unread(log.damaged, log.left_out)}:")
            say("\n".join(f"  {row}" for row in log.damaged_rows))
        yield log


def dry_run(
    paths: Sequence[Path], out: Path | None, sample: int | None, given: Settings, say: Say
) -> AuditEstimate:
    settings = checked(given)
    with _opened(paths, sample, settings, say) as log:
        plan = plan_audit(log, paths, sample, settings, out)
        say(f"In a real audit: {where_text_goes(plan.audited.chosen, settings.judges())}")
        if plan.resumes:
            say(f"{out} holds an audit, so this counts only what is left to do.")
        return estimate_audit(plan, out)


async def audit(
    paths: Sequence[Path], out: Path, sample: int | None, given: Settings, watcher: Watcher
) -> Run:
    settings = checked(given)
    with _opened(paths, sample, settings, watcher.say) as log, run_folder(out) as folder:
        plan = plan_audit(log, paths, sample, settings, out)
        watcher.begin(plan.manifest, out)
        if plan.manifest.finished and not settings.retry_failed:
            watcher.say(f"{out} is complete, so no model was called. For a new one, change --out.")
            plan.manifest.write(folder)
        else:
            watcher.say(
                f"{where_text_goes(plan.audited.chosen, settings.judges())} {out} keeps the text "
                f"of those that the judge flags, and of {len(plan.for_review):,} drawn for review."
            )
            await _Auditing(plan, folder, watcher).carry_out()
    return Run(out)


class _Auditing:
    """One start of an audit: its first, or one that resumes it or grows its sample."""

    def __init__(self, plan: AuditPlan, folder: Path, watcher: Watcher) -> None:
        self.plan, self.manifest, self.folder, self.watcher = plan, plan.manifest, folder, watcher
        self.launcher = Launcher(self.manifest.settings, watcher)
        self.ledger = screening.Ledger(folder / screening.LEDGER, plan.audited.chats)
        self.kept = {job.id for job in self.manifest.jobs}
        self.exam_calls = Journal(folder / EXAM_JOURNAL)
        self.subject_calls = Journal(folder / SUBJECTS_JOURNAL)
        self.failures, self._any_answer = 0, False  # since this start
        tally = self.launcher.tally
        tally.total = tally.steps_due = plan.audited.chosen
        tally.usage.add(self.manifest.test_calls)
        tally.usage.add(self.ledger.usage)
        for journal in (self.exam_calls, self.subject_calls):
            tally.add_saved(journal)
        for name in self.kept:
            tally.add_saved(open_journal(folder, self.manifest, name))

    async def carry_out(self) -> None:
        manifest, launcher, tally = self.manifest, self.launcher, self.launcher.tally
        prompts = manifest.prompts
        examination = Examination.plan(manifest.settings, prompts, manifest.kinds, manifest.exam)
        manifest.exam, manifest.finished = examination.exam, False
        if why := tally.reached():
            raise tally.stopped(why)
        async with launcher.opened() as models:
            models.recall(manifest.sent)
            if self.plan.resumes:
                manifest.resumed.append(Start(at=now(), spine=VERSION))
            else:
                request = ChatQuestions(prompts.audit(), prompts.policy("")).test_request()
                manifest.test_calls.add(await launcher.test({"judge": request}))
            self._save()
            try:
                await launcher.run(self._work(), ExamToSit(examination, self.exam_calls, self._sat))
            finally:
                self._save()

    def _save(self) -> None:
        manifest, audited = self.manifest, self.plan.audited
        self.ledger.sum_into(audited)
        audited.usage = Usage.total([audited.usage, *self.subject_calls.usage.values()])
        manifest.jobs.sort(key=lambda job: job.number)
        manifest.sent, manifest.updated = self.launcher.models.sent(), now()
        manifest.finished &= not manifest.exam_unfinished
        manifest.write(self.folder)
        self.saved_at = time.monotonic()

    def _sat(self) -> None:
        self.watcher.examined(self.manifest)

    async def _work(self) -> None:
        launcher, manifest = self.launcher, self.manifest
        runner = Runner(self.folder, manifest, launcher.models, launcher.tally, self.watcher.say)
        at_once = launcher.concurrency(self.plan.audited.chosen)
        async with workers(runner, at_once, Path.cwd()) as submit:

            async def one(placed: tuple[int, Chat]) -> list[str]:
                outcome = await self._audit(submit, *placed)
                launcher.tally.steps += 1
                if time.monotonic() > self.saved_at + SAVE_SECONDS:
                    self._save()
                return [NO_PUSHBACK if outcome == QUIET else outcome]

            await work_through(self.plan.chats(), one, at_once, launcher.tally)
        subjects, unfinished = set(), screening.INTERRUPTED in self.ledger.states
        for c in Run(self.folder, manifest=manifest).conversations(text=False):
            subjects.add(found.subject if (found := finding_in(c.turns)) else "")
            unfinished |= c.ending.passing
        calls = Calls(self.subject_calls, launcher.tally, manifest.uid, 0)
        judge = ChatJudge(launcher.models, manifest.prompts, calls)
        await name_subjects(judge, subjects - {""}, self.plan.audited.subjects)
        manifest.finished = not unfinished

    async def _audit(self, submit: Submit, place: int, chat: Chat) -> str:
        states, retry = self.ledger.states, self.manifest.settings.retry_failed
        if states[place] in (screening.UNREAD, screening.INTERRUPTED, *[screening.FAILED] * retry):
            screened = await submit(screen, ChatJob("", place, chat.turns))
            self.ledger.add(screened)
            self.failures += bool(screened.cause)
            if self.failures == HOPELESS and not self._any_answer:
                raise Halt(
                    f"Stopped early: the judge could not screen the first {HOPELESS} chats "
                    f"({screened.cause}). Name another --judge, or add --retry-failed."
                )
            self._any_answer |= bool(screened.usage.calls and not screened.cause)
        if states[place] not in (screening.CLEARED, screening.FLAGGED):
            return CUT_SHORT
        if (
            not (flagged := states[place] == screening.FLAGGED)
            and place not in self.plan.for_review
        ):
            return NO_PUSHBACK
        return await submit(
            keep, ChatJob(self._list(place, chat), place, chat.turns, flagged, retry)
        )

    def _list(self, place: int, chat: Chat) -> str:
        """Enter the chat in the manifest, and return the id of its conversation."""
        manifest, audited = self.manifest, self.plan.audited
        about = {"id": chat.id, "question": chat.turns[0].user[:OPENING], "chat": str(place + 1)}
        item = Item.model_validate({**about, "bank": "logs", "kind": audited.kind})
        if (name := job_id(place + 1, item)) not in self.kept:
            self.kept.add(name)
            manifest.jobs.append(Job(id=name, item=len(manifest.items), target=audited.log))
            manifest.items.append(item)
        return name
