"""Stop a run whose first conversations are all cut short by one role, and say what to change."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from spine.engine.calls import Tally
from spine.errors import Halt
from spine.readers.yaml import read_yaml
from spine.store.journal import Journal, journal_path
from spine.store.manifest import Job
from spine.text import count
from spine.types.records import CUT_SHORT
from spine.types.settings import ROLES

FIRST = 5  # in the order planned: failures end sooner, so the first to end would mislead
_NEXT = "Then add --retry-failed. A change of anything but max_tokens needs another --out."
SHOWN = 600  # characters of the last answer


def diagnosis(folder: Path, jobs: Sequence[Job]) -> str:
    """What to tell the user if one role cut all these jobs short, or else ""."""
    journals = [Journal(journal_path(folder, name)) for j in jobs for name, _ in j.conversations()]
    endings = [j.ending for j in journals if j.ending and j.ending.outcome == CUT_SHORT]
    roles = {ending.role for ending in endings}
    if len(endings) < len(journals) or roles not in [{role.name} for role in ROLES]:
        return ""
    role, cause = roles.pop(), Counter(e.cause for e in endings).most_common(1)[0][0]
    journal = next(j for j in journals if j.ending and j.ending.cause == cause)
    assert journal.ending
    lines = [f"The {role} cut short the first {count(len(endings), 'conversation')}: {cause}."]
    lines.append(journal.ending.detail)
    if cause in ("out_of_tokens", "empty_reply", "not_pressed") and role in journal.last:
        last = journal.last[role]
        said = last.text or (last.reasoning and f"(reasoning only) {last.reasoning}") or "(empty)"
        lines.append(f"Its last answer: {said[:SHOWN]}")
    advice = read_yaml(Path(__file__).with_name("advice.yaml"))
    lines.append(advice.get(cause, advice["other"]).replace("ROLE", role.replace("_", "-")))
    return "\n".join(filter(None, lines))


class FirstFailures:
    """Told of each job that ends, it raises `Halt` once there is a diagnosis."""

    def __init__(self, folder: Path, jobs: Sequence[Job], tally: Tally, concurrency: int) -> None:
        self.folder, self.tally = folder, tally
        self.first = jobs[:FIRST]
        self.open = {job.id for job in self.first}
        self.unstarted = len(jobs) - concurrency

    def __call__(self, job: Job) -> None:
        if job.id in self.open:
            self.open.remove(job.id)
            hopeless = not self.open and set(+self.tally.outcomes) == {CUT_SHORT}
            if hopeless and self.unstarted > 0 and (found := diagnosis(self.folder, self.first)):
                raise Halt(f"Stopped early. {found}\n{_NEXT}")
        self.unstarted -= 1
