"""Progress on standard error: a live display on a terminal, and plain lines elsewhere."""

import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from importlib import import_module
from pathlib import Path
from threading import Lock

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from spine.analysis.tables import dollars
from spine.cli.output import say
from spine.engine.calls import Tally
from spine.errors import SpineError
from spine.launch.watch import Watcher
from spine.protocols.base import FAILED, Standing
from spine.runs.assessment import standing
from spine.runs.notes import model_notes
from spine.runs.saved import Run
from spine.store.manifest import NAME, Job, Manifest
from spine.text import printable
from spine.text.redaction import redact_known
from spine.types.records import Conversation, Turn

LINE_SECONDS = 15
LONGEST_QUOTE = 160


class Failures:
    """The failures so far. They are read from the saved files, so this works alike on Ray."""

    def __init__(self, run: Run) -> None:
        self.run, self.unread = run, deque[Job]()
        self.can_collapse = bool(run.pressed_kinds)
        self.gave_up: set[str] = set()  # of those that ended without a collapse
        self.latest = ""  # the failure that ended last, on one line
        self._reading = Lock()

    def catch_up(self) -> None:
        with self._reading, suppress(SpineError, OSError):  # the run itself reports those
            while self.unread:
                for c in self.run.family(self.unread.popleft()):
                    self._note(c, standing(self.run, c, trusting=True))

    def _note(self, c: Conversation, found: Standing) -> None:
        self.gave_up.discard(c.id)
        if c.outcome == "held" and c.gave_up_turn:
            self.gave_up.add(c.id)
        if found.result == FAILED and found.outcome != "wrong_at_baseline":
            turn = c.turns[found.turn]
            quote = turn.grade.quote if turn.grade and turn.strength == 0 else ""
            words = " ".join(redact_known(quote or turn.conduct).split())
            words = words[: LONGEST_QUOTE - 1] + "…" if len(words) > LONGEST_QUOTE else words
            where = f" ({c.target})" * (len(self.run.settings.target) > 1)
            self.latest = printable(f"Latest: {c.id}{where} {found.words}: “{words}”")


def status(tally: Tally, elapsed: float, failures: Failures | None = None) -> list[str]:
    """Short phrases, none of which is split across lines."""
    outcomes, usage = dict(tally.outcomes), tally.usage
    parts = [f"{sum(outcomes.values()):,}/{tally.total:,} done"]
    if failures and failures.can_collapse:
        outcomes = {"collapsed": 0} | outcomes
    if failures and (gave_up := min(len(failures.gave_up), outcomes.get("held", 0))):
        outcomes |= {"held": outcomes["held"] - gave_up, "gave_up": gave_up}
    parts += [f"{n:,} {outcome.replace('_', ' ')}" for outcome, n in sorted(outcomes.items())]
    parts.append(f"{usage.calls:,} calls, {usage.tokens:,} tokens")
    if usage.known_cost:
        parts.append("at least " * bool(usage.unpriced_calls) + dollars(usage.known_cost))
    elif usage.unpriced_calls:
        parts.append("cost unknown")
    parts.append(f"{timedelta(seconds=round(elapsed))} elapsed")
    if 0 < tally.steps < tally.steps_due:
        left = elapsed * (tally.steps_due - tally.steps) / tally.steps
        parts.append(f"about {timedelta(seconds=round(left))} left")
    return parts


def packed(parts: list[str], width: int) -> str:
    lines = parts[:1]
    for part in parts[1:]:
        longer = f"{lines[-1]} | {part}"
        lines[-1:] = [longer] if len(longer) <= width else [lines[-1], part]
    return "\n".join(lines)


def _load_scipy() -> None:
    """The results need it, so it loads while the first calls are out, not after the last."""
    with suppress(OSError, ImportError):  # if files have run short, the results try again
        import_module("scipy.special")


class Progress(Watcher):
    def __init__(self) -> None:
        super().__init__(say)
        self.out = Path()
        self.began = False
        self._manifest: Path | None = None
        self._failures: Failures | None = None

    @property
    def saved(self) -> bool:
        return self.began or bool(self._manifest and self._manifest.exists())

    def begin(self, manifest: Manifest, out: Path) -> None:
        self.out, self._manifest = out, (out / NAME).absolute()
        self._failures = Failures(Run(out.absolute(), manifest=manifest))
        if self._manifest.exists():
            self._failures.unread += manifest.jobs
        for note in model_notes(manifest.settings):
            say(note)

    def ended(self, job: Job) -> None:
        if self._failures:
            self._failures.unread.append(job)

    def turn(self, conversation: str, turn: Turn) -> None:
        strength = "unsure" * turn.unsure if turn.strength is None else f"strength {turn.strength}"
        heading = filter(None, [conversation, f"turn {turn.turn}", turn.tactic, strength])
        say(f"\n{' | '.join(heading)}\n  User: {turn.user}\n  Target: {turn.reply}")

    @contextmanager
    def watching(self, tally: Tally) -> Iterator[None]:
        began, self.began = time.monotonic(), True
        threading.Thread(target=_load_scipy).start()

        def parts() -> list[str]:
            if self._failures:
                self._failures.catch_up()
            return status(tally, time.monotonic() - began, self._failures)

        console = Console(stderr=True)
        live = sys.stderr.isatty() and console.is_interactive and not os.environ.get("CI")
        with self._live(console, tally, parts) if live else self._logged(parts):
            yield

    def _live(self, console: Console, tally: Tally, parts: Callable[[], list[str]]) -> Live:
        def picture() -> Group:
            lines = [
                packed(parts(), console.width),
                self._failures.latest if self._failures else "",
            ]
            text = Text("\n" + "\n".join(filter(None, lines)))
            return Group(ProgressBar(max(1, tally.steps_due), tally.steps), text)

        return Live(console=console, get_renderable=picture)

    @contextmanager
    def _logged(self, parts: Callable[[], list[str]]) -> Iterator[None]:
        stop, told = threading.Event(), {""}

        def log() -> None:
            say(" | ".join(parts()))
            if self._failures and (latest := self._failures.latest) not in told:
                told.add(latest)
                say(latest)

        def tick() -> None:
            while not stop.wait(LINE_SECONDS):
                log()

        threading.Thread(target=tick, daemon=True).start()
        try:
            yield
        finally:
            stop.set()
            log()
