"""Score a saved run again. The new verdicts go beside the old ones."""

from collections.abc import Container
from dataclasses import dataclass
from pathlib import Path

from spine.core.calls import Calls, Tally
from spine.core.errors import BadInput, CutShort
from spine.core.exam import EXAM_JOURNAL, NO_EXAM
from spine.core.folders import sole_writer
from spine.core.journal import Journal, open_journal
from spine.core.manifest import Job, Prompts, folder_name, write_whole
from spine.core.settings import Settings, validate
from spine.judging.rubric import drift_prompts, judge_prompts, with_todays_judge
from spine.models.roles import Models, open_models
from spine.protocols.base import Episode
from spine.records import CUT_SHORT, Conversation, Ending, Turn
from spine.runs.config import Values, split_options
from spine.runs.exam import Sitting
from spine.runs.limits import concurrency_of, tally_for
from spine.runs.pool import work_through
from spine.runs.roles import check_judges, check_roles, with_role_options
from spine.runs.saved import JUDGES_FILE, Run
from spine.runs.start import check_limits
from spine.runs.watch import Watcher
from spine.text import seed_of
from spine.text.redaction import remember_environment


def judges_only(values: Values) -> Settings:
    given, options = split_options(values)
    settings = with_role_options(validate(Settings, given), options)
    check_roles(settings)
    check_limits(settings)
    remember_environment()
    return settings


async def rejudge(
    run: Run, values: Values, watcher: Watcher, only: Container[str] | None = None
) -> str:
    """Returns the name of the set of verdicts. The same call again resumes it."""
    settings = judges_only(values)
    check_judges(settings, run.manifest.items)
    settings.exam = _exam_for(run, settings)
    jobs = [
        job
        for job in run.manifest.jobs
        if "judge" in run.protocol(run.manifest.items[job.item]).roles()
        and (only is None or any(name in only for name, _ in job.conversations()))
    ]
    if not jobs:
        raise BadInput(f"{run.folder} is graded exactly, with no judge.")
    prompts = with_todays_judge(run.manifest.prompts, run.settings.rubric)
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
    tally = tally_for(settings)
    tally.total = tally.steps_due = sum(len(job.conversations()) for job in jobs)
    second = Run(run.folder)
    own = {"single_verdict": settings.single_verdict, "drift": settings.drift or run.settings.drift}
    second.settings = run.settings.model_copy(update=own)
    with sole_writer(run.folder):
        begun = (folder / JUDGES_FILE).exists()
        known = Run(run.folder, name).exam if begun else None
        sitting = Sitting.plan(settings, prompts, run.manifest.kinds, known)

        def save() -> None:
            exam = sitting.exam and sitting.exam.model_dump()
            write_whole(folder / JUDGES_FILE, {**what, "exam": exam})

        async with open_models(settings, watcher.say) as models:
            if not begun:
                item = run.manifest.items[jobs[0].item]
                await models.test(run.protocol(item).test_requests(item, prompts))
                folder.mkdir(parents=True, exist_ok=True)
            save()
            tally.usage.add(models.tested())
            tally.add_saved(exam_calls := Journal(folder / EXAM_JOURNAL))
            for path in folder.glob("*/*.jsonl"):
                tally.add_saved(Journal(path))
            for note in sitting.notes():
                watcher.say(note)
            scorer = _Scorer(second, folder, prompts, models, tally)
            concurrency = concurrency_of(settings, len(jobs), watcher.say)
            with watcher.watching(tally):
                work = work_through(jobs, scorer.score, concurrency, tally)
                await sitting.beside(work, exam_calls, models, tally, save)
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
    models: Models
    tally: Tally

    async def score(self, job: Job) -> list[str]:
        outcomes = []
        for c in self.run.family(job):
            journals = [
                open_journal(self.folder, self.run.manifest, job.id, trunk=True),
                open_journal(self.folder, self.run.manifest, c.id),
            ]
            try:
                for turn in c.turns:
                    journal = journals[turn.turn >= c.shared_turns]
                    await self._score_turn(job, c, turn, journal)
                outcomes.append("scored")
            except CutShort as why:
                journal.end(Ending(CUT_SHORT, why.cause, why.role, why.detail, why.passing))
                outcomes.append(CUT_SHORT)
            self.tally.steps += 1
        return outcomes

    async def _score_turn(self, job: Job, c: Conversation, turn: Turn, journal: Journal) -> None:
        if turn.turn not in journal.grades:
            protocol = self.run.protocol(c.item)
            calls = Calls(journal, self.tally, c.id, seed_of(c.id))
            episode = Episode(job, c.branch, c.item, self.prompts, self.models, calls)
            planted = turn.turn < len(protocol.opening(c.item)) and turn.grade
            grade = planted or await protocol.grader(episode).grade(c.turns[: turn.turn + 1])
            journal.add_grade(turn.turn, grade)
        turn.grade = journal.grades[turn.turn]
