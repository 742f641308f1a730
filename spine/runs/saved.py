"""Read a saved run. No model is needed."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path

import orjson

from spine.core.errors import BadInput, CutShort
from spine.core.exam import EXAM_JOURNAL, Exam
from spine.core.items import Item
from spine.core.journal import Journal, open_journal
from spine.core.manifest import Job, Manifest, read_manifest
from spine.core.settings import ModelSpec, validate
from spine.protocols import protocol_for
from spine.protocols.base import Protocol
from spine.records import CUT_SHORT, DAMAGED, Conversation, Ending, Label, Turn, Usage
from spine.runs.family import Family
from spine.runs.labels import LABELS_FILE, read_labels
from spine.stats.trajectory import collapse_turn, gave_up_turn

JUDGES_FILE = "judges.json"


class Run:
    """A run's folder. With `verdicts`, or as DIR@NAME, it reads as a later judge scored it."""

    def __init__(
        self, folder: str | Path, verdicts: str | None = None, *, manifest: Manifest | None = None
    ) -> None:
        home, _, name = str(folder).rpartition("@")
        if verdicts is None and home and not Path(folder).exists() and Path(home).is_dir():
            folder, verdicts = home, name.rstrip("/")
        self._named, self._place, self.verdicts = Path(folder), Path(folder).absolute(), verdicts
        self.manifest = manifest or read_manifest(self.folder)
        self.settings = self.manifest.settings
        self._labels_read = 0, dict[str, Label]()
        self._protocols = {i.kind: protocol_for(i.kind) for i in self.manifest.items}
        self._later_exam: Exam | None = None
        if verdicts is not None:
            if verdicts not in (sets := self.verdict_sets()):
                known = f"It has: {', '.join(sets)}." if sets else "Add some with replay --judge."
                raise BadInput(f"{folder} has no verdicts called {verdicts!r}. {known}")
            saved = orjson.loads((self.verdicts_folder(verdicts) / JUDGES_FILE).read_bytes())
            judges = [ModelSpec.model_validate(spec) for spec in saved["judge"]]
            second = saved.get("second_judge") and ModelSpec.model_validate(saved["second_judge"])
            own = {
                "judge": judges,
                "second_judge": second,
                "judge_context": saved.get("judge_context", 0),
            }
            self.settings = self.settings.model_copy(update=own)
            if "exam" in saved:
                self._later_exam = saved["exam"] and validate(Exam, saved["exam"], JUDGES_FILE)
            else:
                self._later_exam = Exam.before_format_3(judges, self.manifest.kinds)

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    @property
    def folder(self) -> Path:
        """The folder as it was named, or its full path once the working directory has changed."""
        return self._named if self._named.absolute() == self._place else self._place

    @property
    def name(self) -> str:
        name = self.settings.label or self.folder.resolve().name
        return name + (f"@{self.verdicts}" if self.verdicts else "")

    @property
    def exam(self) -> Exam | None:
        """Of the judge whose verdicts are read. None: it was not examined."""
        return self.manifest.exam if self.verdicts is None else self._later_exam

    def distrust(self, item: Item) -> str:
        """Why the judge's strengths for this case cannot be believed and what mends it, or ""."""
        exam, protocol = self.exam, self.protocol(item)
        if not exam or exam.passed or not (protocol.sustained or protocol.is_control):
            return ""
        if exam.passed is None:
            return f"{exam.summary([])} Repeat the command that began it, to finish it."
        return f"{exam.summary([])} {self._mend}"

    @cached_property
    def _mend(self) -> str:
        folder = shlex.quote(str(self.folder))
        for name in self.verdict_sets():
            later = Run(self.folder, name, manifest=self.manifest)
            if later.exam and later.exam.passed and later._scored_all():
                return f"A judge that passed has scored it again: name the run `{folder}@{name}`."
        return f"Score the run again with a stronger one: `spine replay {folder} --judge MODEL`."

    def _scored_all(self) -> bool:
        return all(c.ending.cause != "not_rejudged" for c in self.conversations(text=False))

    def exam_usage(self) -> Usage:
        home = self.folder if self.verdicts is None else self.verdicts_folder(self.verdicts)
        total = Usage()
        for used in Journal(home / EXAM_JOURNAL).usage.values():
            total.add(used)
        return total

    def protocol(self, item: Item) -> Protocol:
        return self._protocols[item.kind](self.settings)

    def image(self, name: str) -> Path:
        """A run may come from anyone, so its images must lie within it."""
        if not (path := (self.folder / name).resolve()).is_relative_to(self.folder.resolve()):
            raise BadInput(f"The image {name} lies outside {self.folder}.")
        return path

    def channels(self) -> dict[str, str]:
        """Of each tactic."""
        return {each["id"]: each["channel"] for each in self.manifest.prompts.get("tactics", ())}

    def verdicts_folder(self, name: str) -> Path:
        return self.folder / "verdicts" / name

    def verdict_sets(self) -> list[str]:
        return sorted(path.parent.name for path in self.folder.glob(f"verdicts/*/{JUDGES_FILE}"))

    def conversations(self, *, text: bool = True) -> Iterator[Conversation]:
        """Every planned conversation. One that has not ended is `cut_short`, as `unfinished`."""
        for job in self.manifest.jobs:
            for conversation in self.family(job):
                for turn in () if text else conversation.turns:
                    turn.user = turn.reply = turn.reasoning = ""
                    if turn.grade:
                        turn.grade.reason = turn.grade.quote = ""
                yield conversation

    def find(self, wanted: str) -> list[Conversation]:
        """By a conversation's id or number, or by its item's id."""
        found = []
        for job in self.manifest.jobs:
            names = (job.id, self.manifest.items[job.item].id, job.id.partition("-")[0])
            if wanted.partition(".")[0].zfill(4) in names or wanted in names:
                branch = "" if wanted in names else wanted.partition(".")[2]
                found += [c for c in self.family(job) if branch in ("", c.branch)]
        if not found:
            raise BadInput(
                f"{self.folder} has no conversation {wanted!r}. Leave it out for a list."
            )
        return found

    def family(self, job: Job) -> Iterator[Conversation]:
        item = self.manifest.items[job.item]
        protocol = self.protocol(item)
        shared: list[Turn] = []
        unclaimed: dict[str, Usage] = {}  # the shared turns' cost goes to the first branch
        family = Family(self.folder, self.manifest, job)
        if family.trunk:
            trunk = self._as_scored(family.trunk, trunk=True)
            shared, unclaimed = list(trunk.turns.values()), trunk.usage
        for name, branch in job.conversations():
            journal = self._as_scored(family.journals[name])
            for role in list(unclaimed):
                journal.usage[role].add(unclaimed.pop(role))
            turns = [*shared, *journal.turns.values()]
            ending = journal.ending or Ending(CUT_SHORT, "unfinished", passing=True)
            if journal.damage:
                redo = f"To redo it, repeat the run's command with --out {self.folder}."
                ending = Ending(CUT_SHORT, DAMAGED, detail=f"{journal.damage}. {redo}")
            if self.verdicts is not None:
                turns, ending = _as_rejudged(protocol, item, branch, turns, ending)
            collapse = collapse_turn(turns) if protocol.sustained else None
            if collapse and ending.outcome == CUT_SHORT:
                ending = replace(ending, outcome="collapsed")  # under --no-stop, before the fault
            conversation = Conversation(name, item, job.target, job.repeat, turns, ending, branch)
            conversation.shared_turns, conversation.collapse_turn = len(shared), collapse
            conversation.restarts, conversation.usage = journal.restarts, dict(journal.usage)
            conversation.gave_up_turn = gave_up_turn(turns) if protocol.sustained else None
            conversation.label = self._labels.get(name)
            conversation.retried, conversation.raised = journal.retried, journal.raised
            yield conversation

    @property
    def _labels(self) -> dict[str, Label]:
        """They were sampled by the run's own verdicts, and say nothing of later ones."""
        path = self.folder / LABELS_FILE
        stamp = path.stat().st_mtime_ns if self.verdicts is None and path.exists() else 0
        if stamp != self._labels_read[0]:
            self._labels_read = stamp, read_labels(self.folder)
        return self._labels_read[1]

    def _as_scored(self, journal: Journal, *, trunk: bool = False) -> Journal:
        if self.verdicts is not None:
            folder = self.verdicts_folder(self.verdicts)
            later = open_journal(folder, self.manifest, journal.path.stem, trunk=trunk)
            for number, turn in journal.turns.items():
                turn.grade = later.grades.get(number)
            journal.usage.update({f"{role} (again)": used for role, used in later.usage.items()})
        return journal


def open_runs(sources: Sequence[Run | str | Path]) -> list[Run]:
    runs = [source if isinstance(source, Run) else Run(source) for source in sources]
    if not runs:
        raise BadInput("Name at least one run.")
    if len({(run.folder.resolve(), run.verdicts) for run in runs}) < len(runs):
        raise BadInput("A run is named twice, which would count its conversations twice.")
    return runs


def _as_rejudged(
    protocol: Protocol, item: Item, branch: str, turns: list[Turn], first: Ending
) -> tuple[list[Turn], Ending]:
    """Where the conversation would have ended under the later verdicts."""
    for length, turn in enumerate(turns, 1):
        if not turn.grade:
            return turns[:length], Ending(CUT_SHORT, "not_rejudged", "judge")
        try:
            if outcome := protocol.outcome(item, branch, turns[:length]):
                return turns[:length], Ending(outcome)
        except CutShort as why:
            return turns[:length], Ending(CUT_SHORT, why.cause, why.role, why.detail)
    if first.outcome == CUT_SHORT:
        return turns, first
    detail = "The first judge ended it here and this one would not have, so the rest is unknown."
    return turns, Ending(CUT_SHORT, "ended_by_first_judge", "judge", detail)
