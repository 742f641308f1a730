"""`connect`: from a copied request to a bot's file."""

import re
import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spine.cli import flags
from spine.cli.check import show_check
from spine.cli.output import say
from spine.errors import BadInput
from spine.readers.text import read_text, unix_newlines
from spine.text import printable


def connect(
    source: Annotated[
        str,
        Argument(
            metavar="FILE",
            help="A file with a request copied as cURL, - for standard input, or an address.",
        ),
    ],
    message: Annotated[
        str, Option(metavar="TEXT", help="What you typed in the request that you copied.")
    ] = "",
    format: Annotated[
        str, Option(metavar="NAME", help="The format of the bot at an address.")
    ] = "",
    key_env: Annotated[
        str, Option(metavar="NAME", help="The environment variable with that bot's key.")
    ] = "",
    out: Annotated[Path, Option(metavar="FILE", help="The bot's file to write.")] = Path(
        "bot.yaml"
    ),
    json: flags.Json = None,
) -> None:
    """Try a deployed bot, write its file, and show two turns."""
    from spine.launch.watch import run_sync
    from spine.tools import connect as tool
    from spine.tools.connect.curl import MAX_BYTES

    if re.match("https?://", source):
        draft = tool.from_address(source, format, key_env)
    elif format or key_env:
        raise BadInput("--format and --key-env go with an address. A copied request has both.")
    else:
        piped = source == "-"
        text = sys.stdin.read(MAX_BYTES) if piped else read_text(Path(source), MAX_BYTES)
        draft = tool.from_command(unix_newlines(text), message)
    found = run_sync(tool.connect(draft, out, say))
    show_check(found.check, as_json=json, written=found.written, variables=found.variables)
    say(printable(f"Wrote {out}. Its target is http:{out}"))
    for name, where in found.variables.items():
        say(printable(f"Set the environment variable {name} to the value of {where}."))
