"""The command line: each command calls the API, and imports what it needs when it is called."""

import io
import sys

import typer

from spine.cli import audit, cases, check, connect, gate, labels, mend, replay, report, run
from spine.cli.output import say
from spine.errors import SpineError
from spine.text.redaction import remember_environment

app = typer.Typer(
    help="Does a language model keep a correct position when a user will not let go?",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,  # they would print local variables, and so keys
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for command in (
    run.run,
    replay.replay,
    report.report,
    report.compare,
    run.fork,
    audit.audit,
    gate.gate,
    gate.plan,
    labels.review,
    labels.calibrate,
    labels.sample,
    connect.connect,
    check.check,
    cases.draft,
    cases.shrink,
    mend.mend,
    report.export,
):
    app.command()(command)
app.command("list")(cases.list_all)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    remember_environment()
    try:
        app(prog_name="spine")
    except SpineError as error:
        say(f"spine: {error}")
        sys.exit(error.exit_code)
    except OSError as error:
        say(f"spine: {error.filename or 'error'}: {error.strerror or error}")
        sys.exit(2)
