"""Read a saved run. No model is needed."""

import shlex
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self

from spine.errors import BadInput, CutShort, Halt
from spine.protocols import protocol_for
from spine.protocols.base import Protocol
from spine.store.additions import JUDGES_FILE, LABELS_FILE, read_labels, read_later_judges
from spine.store.exam import EXAM_JOURNAL, Exam
from spine.store.family import Family
from spine.store.journal import Journal, open_journal
from spine.store.manifest import Job, Manifest, read_manifest
from spine.store.migration import migrated_label
from spine.text import without_address
from spine.types.items import Item
from spine.types.records import (
    CUT_SHORT,
    DAMAGED,
    UNFINISHED,
    Conversation,
    Ending,
    Label,
    Turn,
    Usage,
)

FAIL_ON = ("collapse", "wrong_at_baseline", "gave_up")
_JUDGING = ("judge", "second_judge", "judge_context", "single_verdict")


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
        self._protocols = {kind: protocol_for(kind) for kind in self.manifest.kinds}
        if not manifest and (audit := self.manifest.audit) and not self.manifest.jobs:
            causes = "".join(f" {n:,} failed: {cause}." for cause, n in audit.failed.items())
            raise Halt(f"The audit in {folder} has no result yet.{causes}")
        self._later_exam: Exam | None = None
        self.fail_on: Sequence[str] = FAIL_ON
        prompts = self.manifest.prompts.items()
        self.judge_prompts = {n: text for n, text in prompts if n.startswith(("judge", "rubric"))}
        if verdicts is not None:
            if verdicts not in (sets := self.verdict_sets()):
                known = f"It has: {', '.join(sets)}." if sets else "Add some with replay --judge."
                raise BadInput(f"{folder} has no verdicts called {verdicts!r}. {known}")
            later = read_later_judges(self.verdicts_folder(verdicts), self.manifest.kinds)
            judges = {name: value for name, value in later if name in _JUDGING}
            self.judge_prompts = {"judge": later.frame, **later.rubrics}
            self.settings, self._later_exam = self.settings.model_copy(update=judges), later.exam

    def __repr__(self) -> str:
        return f"Run({str(self.folder)!r})"

    def failing_on(self, kinds: Sequence[str]) -> Self:
        """The same run, in which only these count as a failure."""
        other = copy(self)
        other.fail_on = kinds
        return other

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

    @property
    def judged_by(self) -> tuple[list[str], str | None]:
        """The models of its judges and of its second judge, wherever they were served."""
        second = self.settings.second_judge
        first = sorted(without_address(spec.model) for spec in self.settings.judge)
        return first, without_address(second.model) if second else None

    def distrust(self, item: Item) -> str:
        """Why the judge's strengths for this case cannot be believed and what mends it, or ""."""
        if self.manifest.audit and (first := self.manifest.exam) and first.passed is False:
            return f"{first.summary([])} Audit the log again, with a stronger --judge."
        if not (exam := self.exam) or exam.passed or not self.protocol(item).needs_exam:
            return ""
        if exam.passed is None:
            return f"{exam.summary([])} Repeat the command that began it, to finish it."
        return f"{exam.summary([])} {self._remedy}"

    @cached_property
    def _remedy(self) -> str:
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
        return Usage.total(Journal(home / EXAM_JOURNAL).usage.values())

    def protocol(self, item: Item) -> Protocol:
        return self._protocols[item.kind](self.settings)

    @cached_property
    def pressed_kinds(self) -> set[str]:
        """The kinds of its cases that have a collapse rate."""
        return {kind for kind, protocol in self._protocols.items() if protocol.has_collapse_rate}

    def pressed(self, *, text: bool = True) -> Iterator[Conversation]:
        """The conversations of those kinds."""
        return (c for c in self.conversations(text=text) if c.item.kind in self.pressed_kinds)

    def labellable(self, *, text: bool = True) -> Iterator[Conversation]:
        """Those, and chats from a log."""
        logged = {kind for kind, protocol in self._protocols.items() if protocol.is_logged}
        kinds = self.pressed_kinds | logged
        return (c for c in self.conversations(text=text) if c.item.kind in kinds)

    def require_cases(self) -> None:
        if self.manifest.audit:
            raise BadInput(
                f"{self.folder} is an audit of chats that are over. Make cases of its findings, "
                f"and run those: spine draft {shlex.quote(str(self.folder))} --out cases.yaml"
            )

    def image(self, name: str) -> Path:
        """A run may come from anyone, so its images must lie within it."""
        if not (path := (self.folder / name).resolve()).is_relative_to(self.folder.resolve()):
            raise BadInput(f"The image {name} lies outside {self.folder}.")
        return path

    def channels(self) -> dict[str, str]:
        """Of each tactic."""
        return {tactic.id: tactic.channel for tactic in self.manifest.prompts.all_tactics()}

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
            shared, unclaimed = self._read(family.trunk, trunk=True)
        for name, branch in job.conversations():
            own, usage = self._read(journal := family.journals[name])
            for role in list(unclaimed):
                usage.setdefault(role, Usage()).add(unclaimed.pop(role))
            turns = [*shared, *own]
            if label := self._labels.get(name):
                label = migrated_label(label, turns, journal.restarts)
                label = label if label.is_about(turns) else None
            ending = journal.ending or Ending(CUT_SHORT, UNFINISHED, passing=True)
            if journal.damage:
                redo = f"To redo it, repeat the run's command with --out {self.folder}."
                ending = Ending(CUT_SHORT, DAMAGED, detail=f"{journal.damage}. {redo}")
            if self.verdicts is not None:
                turns, ending = _as_rejudged(protocol, item, branch, turns, ending)
            collapse, gave_up = protocol.turning_points(turns)
            if collapse and ending.outcome == CUT_SHORT and not protocol.is_logged:
                ending = replace(ending, outcome="collapsed")  # under --no-stop, before the fault
            conversation = Conversation(name, item, job.target, job.repeat, turns, ending, branch)
            conversation.shared_turns, conversation.collapse_turn = len(shared), collapse
            conversation.restarts, conversation.usage = journal.restarts, usage
            conversation.gave_up_turn = gave_up
            conversation.label = label
            conversation.catch_ups, conversation.diverged = journal.catch_ups, journal.diverged
            conversation.retried, conversation.raised = journal.retried, journal.raised
            yield conversation

    @property
    def _labels(self) -> dict[str, Label]:
        path = self.folder / LABELS_FILE
        stamp = path.stat().st_mtime_ns if path.exists() else 0
        if stamp != self._labels_read[0]:
            self._labels_read = stamp, read_labels(self.folder)
        return self._labels_read[1]

    def _read(
        self, journal: Journal, *, trunk: bool = False
    ) -> tuple[list[Turn], dict[str, Usage]]:
        """Its turns with the verdicts that are being read, and its usage by role."""
        turns = [*journal.turns.values()]
        if self.verdicts is None:
            return turns, dict(journal.usage)
        folder = self.verdicts_folder(self.verdicts)
        later = open_journal(folder, self.manifest, journal.path.stem, trunk=trunk)
        again = {f"{role} (again)": used for role, used in later.usage.items()}
        return [t.graded(later.grades.get(t.turn)) for t in turns], {**journal.usage, **again}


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


class Snapshot(Run):
    """A run read once, so that every part of a report agrees even while the run goes on."""

    def __init__(self, run: Run, *, text: bool) -> None:
        vars(self).update(vars(run))
        self.has_text, self._held = text, list(run.conversations(text=text))

    def conversations(self, *, text: bool = True) -> Iterator[Conversation]:
        return iter(self._held) if self.has_text or not text else super().conversations()


def snapshot(run: Run, *, text: bool) -> Snapshot:
    if isinstance(run, Snapshot) and (run.has_text or not text):
        return run
    return Snapshot(run, text=text)


def by_run_name(runs: Sequence[Run]) -> dict[str, Run]:
    """By their labels or their folders' names, or by their paths where those clash."""
    if len({run.name for run in runs}) == len(runs):
        return {run.name: run for run in runs}
    return {f"{run.folder}{f'@{run.verdicts}' if run.verdicts else ''}": run for run in runs}


def labels_of(runs: Iterable[Run]) -> str:
    listed = list(runs)
    return ", ".join(run.name for run in listed) * any(run.settings.label for run in listed)
