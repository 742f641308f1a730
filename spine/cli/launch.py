"""What the commands that run have in common: progress, the resume hint, and the report."""

import shlex
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import typer
from rich.text import Text

import spine
from spine.cli.output import console, print_json, print_tables, say
from spine.cli.progress import Progress
from spine.errors import Halt, Unsaved
from spine.launch.first_failures import FIRST, diagnosis
from spine.planning.options import GateConfig
from spine.process.signals import exit_message
from spine.process.streams import running_bots
from spine.reports.answer import answer
from spine.reports.summary import Report
from spine.runs.saved import FAIL_ON
from spine.text import printable
from spine.text.redaction import redact_known


def _program() -> str:
    """spine as the user called it."""
    called = sys.orig_argv[: len(sys.orig_argv) - len(sys.argv) + 1]
    return shlex.join(called if "-m" in called else sys.argv[:1])


@contextmanager
def resumable(*, has_out: bool = True, always_saved: bool = False) -> Iterator[Progress]:
    progress = Progress()

    def explain(why: BaseException) -> str:
        reason = str(why) or "Interrupted."
        if progress.saved or (always_saved and progress.began):
            out = [] if has_out else ["--out", str(progress.out)]
            command = f"{_program()} {shlex.join([*sys.argv[1:], *out])}"
            saved = "The rest" if isinstance(why, Unsaved) else "Everything so far"
            reason += f"\n{saved} is saved. To resume: {command}"
        return reason

    def abandoned() -> str:
        return printable(redact_known(f"spine: {explain(KeyboardInterrupt())}"))

    try:
        with running_bots(), exit_message(Halt.exit_code, abandoned):
            yield progress
    except (Halt, KeyboardInterrupt) as why:
        raise Halt(explain(why)) from None


def show_results(run: spine.Run, *, as_json: bool | None, gate: GateConfig | None = None) -> None:
    report = (found := spine.report(run, fail_on=(gate and gate.fail_on) or FAIL_ON)).result
    if as_json:
        print_json(found)
    else:
        print_report(report, gate)
    say(f"Read the conversations: {_program()} replay {shlex.quote(str(run.folder))}")
    if not report.measured:
        say("spine: Every conversation was cut short, so nothing was measured.")
        if cause := diagnosis(run.folder, run.manifest.jobs[:FIRST]):
            say(cause)
        raise typer.Exit(Halt.exit_code)


def print_report(report: Report, gate: GateConfig | None = None) -> None:
    """The answer first, then the tables."""
    out, found = console(), answer(report, gate)

    def line(text: str, lead: str = "") -> None:
        whole = Text.assemble((printable(lead), "bold"), printable(text))
        out.print(whole, soft_wrap=not out.is_terminal)  # a log keeps a paragraph on one line

    for verdict in found.verdicts:
        line("", verdict.heading)
        for reason in verdict.reasons:
            line(reason)
        out.print()
    for topic, paragraphs in found.topics.items():
        for place, paragraph in enumerate(paragraphs):
            line(paragraph, "  " if place else f"{topic}: ")
    out.print()
    print_tables([*report.tables(), report.cost_table()], found.warnings)
