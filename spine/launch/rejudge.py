"""Score a saved run again. The new verdicts go beside the old ones."""

from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path

from spine.engine.calls import Calls
from spine.errors import BadInput, CutShort
from spine.files import sole_writer, write_json
from spine.judging.exam import Examination
from spine.judging.panel import Panel
from spine.judging.rubric import drift_prompts, judge_prompts
from spine.launch.launcher import ExamToSit, Launcher
from spine.launch.watch import Watcher
from spine.planning.derive import todays_prompts
from spine.planning.roles import with_checked_models
from spine.protocols.base import Episode
from spine.runs.saved import Run
from spine.store.additions import JUDGES_FILE
from spine.store.exam import EXAM_JOURNAL, NO_EXAM
from spine.store.journal import Journal, open_journal
from spine.store.manifest import Job, folder_name
from spine.text import seed_of
from spine.types.prompts import Prompts
from spine.types.records import CUT_SHORT, Conversation, Ending, Grade, Turn
from spine.types.settings import Settings


async def rejudge(
    run: Run, given: Settings, watcher: Watcher, only: Container[str] | None = None
) -> str:
    """Returns the name of the set of verdicts. The same call again resumes it."""
    if run.manifest.audit and only is None:
        raise BadInput(
            f"{run.folder} keeps only some of the log's chats, so another judge could give no "
            "rate. Audit the log into another --out, or have a sample labelled: review --judge."
        )
    if run.manifest.audit and (given.rubric or given.drift or len(given.judge) > 1):
        raise BadInput("An audit takes one --judge, and no --rubric or --drift.")
    if not given.judge:
        raise BadInput("Name the --judge that is to score the run again.")
    settings = with_checked_models(given, run.manifest.items)
    settings.exam = _exam_for(run, settings)
    jobs = [
        job
        for job in run.manifest.jobs
        if "judge" in run.protocol(run.manifest.items[job.item]).roles()
        and (only is None or any(name in only for name, _ in job.conversations()))
    ]
    if not jobs:
        raise BadInput(f"{run.folder} is graded exactly, with no judge.")
    prompts = todays_prompts(run.manifest)
    if settings.rubric:
        prompts |= judge_prompts(settings.rubric, (item.kind for item in run.manifest.items))
    if settings.drift:
        prompts |= drift_prompts()
    what = {
        "judge": [spec.identity() for spec in settings.judge],
        "second_judge": settings.second_judge and settings.second_judge.identity(),
        "judge_context": settings.judge_context,
        "single_verdict": settings.single_verdict,
        "examined_on": settings.exam,
        "frame": prompts.get("judge"),
        **({"drift": True} if settings.drift else {}),
        "rubrics": {name: text for name, text in prompts.items() if name.startswith("rubric")},
    }
    name = folder_name(settings.judge[0].label, what)
    folder = run.verdicts_folder(name)
    launcher = Launcher(settings, watcher)
    tally = launcher.tally
    tally.total = tally.steps_due = sum(len(job.conversations()) for job in jobs)
    first = Run(run.folder)
    first.settings = run.settings.model_copy(update={"drift": settings.drift or run.settings.drift})
    with sole_writer(run.folder):
        begun = (folder / JUDGES_FILE).exists()
        known = Run(run.folder, name).exam if begun else None
        examination = Examination.plan(settings, prompts, run.manifest.kinds, known)

        def save() -> None:
            exam = examination.exam and examination.exam.model_dump()
            write_json(folder / JUDGES_FILE, {**what, "exam": exam})

        async with launcher.opened():
            if not begun:
                item = run.manifest.items[jobs[0].item]
                await launcher.test(run.protocol(item).test_requests(item, prompts))
                folder.mkdir(parents=True, exist_ok=True)
            save()
            exam = ExamToSit(examination, Journal(folder / EXAM_JOURNAL), save)
            for journal in (exam.journal, *map(Journal, folder.glob("*/*.jsonl"))):
                tally.add_saved(journal)
            await launcher.run_each(jobs, _Scorer(first, folder, prompts, launcher).score, exam)
    return name


def _exam_for(run: Run, settings: Settings) -> str | None:
    """A later judge sits the run's own exam, and one that failed cannot come back unexamined."""
    if settings.exam is None and run.settings.exam != NO_EXAM:
        return run.settings.exam
    same = [s.identity() for s in settings.judges()] == [
        s.identity() for s in run.settings.judges()
    ]
    if settings.exam == NO_EXAM and same and run.exam and run.exam.passed is False:
        raise BadInput(f"That judge failed its exam in {run.folder}. Name a stronger --judge.")
    return settings.exam


@dataclass
class _Scorer:
    run: Run
    folder: Path
    prompts: Prompts
    launcher: Launcher

    async def score(self, job: Job) -> list[str]:
        outcomes = []
        for c in self.run.family(job):
            journals = [
                open_journal(self.folder, self.run.manifest, job.id, trunk=True),
                open_journal(self.folder, self.run.manifest, c.id),
            ]
            try:
                scored: list[Turn] = []
                for turn in c.turns:
                    journal = journals[turn.turn >= c.shared_turns]
                    if turn.turn not in journal.grades:
                        grade = await self._grade(job, c, [*scored, turn], journal)
                        journal.add_grade(turn.turn, grade)
                    scored.append(turn.graded(journal.grades[turn.turn]))
                outcomes.append("scored")
            except CutShort as why:
                journal.end(Ending(CUT_SHORT, why.cause, why.role, why.detail, why.passing))
                outcomes.append(CUT_SHORT)
            self.launcher.tally.steps += 1
        return outcomes

    async def _grade(self, job: Job, c: Conversation, turns: list[Turn], journal: Journal) -> Grade:
        protocol, launcher = self.run.protocol(c.item), self.launcher
        if len(turns) <= len(protocol.opening(c.item)) and (planted := turns[-1].grade):
            return planted
        calls = Calls(journal, launcher.tally, c.id, seed_of(c.id))
        panel = Panel.of(launcher.models, launcher.settings, c.item, self.prompts, calls)
        episode = Episode(job, c.branch, c.item, self.prompts, launcher.models, calls, panel)
        episode.saved = c.turns
        return await protocol.grader(episode).grade(turns)
