"""The journals of one job: a conversation, or several branches and the trunk that they share."""

from functools import partial
from pathlib import Path

from spine.files import with_spare
from spine.store.journal import Journal, open_journal
from spine.store.manifest import Job, Manifest


class Family:
    """A conversation is damaged if a turn is missing from it, or its shared turns are damaged."""

    def __init__(self, folder: Path, manifest: Manifest, job: Job) -> None:
        self.folder, self.manifest = folder, manifest
        read = partial(open_journal, folder, manifest)
        # The branches first: while a run goes on, they must not be newer than their trunk.
        self.journals = {name: read(name) for name, _ in job.conversations()}
        self.trunk = None if job.branch_after is None else read(job.id, trunk=True)
        if self.trunk:
            _require_turns(self.trunk, 0)
        for journal in self.journals.values():
            if self.trunk and self.trunk.damage:
                journal.discard(self.trunk.damage)
            _require_turns(journal, len(self.trunk.turns) if self.trunk else 0)

    def restart_damaged(self) -> None:
        """The trunk comes last, so that after a kill its damage still marks the branches."""
        for journal in filter(None, [*self.journals.values(), self.trunk]):
            if journal.damage:
                drop_verdicts(self.folder, self.manifest, journal)
                journal.restart()


def drop_verdicts(folder: Path, manifest: Manifest, journal: Journal) -> None:
    """When a conversation begins again, later judges' verdicts are on replies that are gone."""
    place = journal.path.relative_to(folder)
    home = folder / "verdicts"
    for verdicts in with_spare(lambda: [*home.iterdir()]) if home.is_dir() else ():
        if (verdicts / place).exists():
            trunk = place.parent.name == "trunks"
            open_journal(verdicts, manifest, place.stem, trunk=trunk).restart()


def _require_turns(journal: Journal, first: int) -> None:
    if any(number != due for due, number in enumerate(journal.turns, first)):
        journal.discard(f"{journal.name} lacks a turn")
