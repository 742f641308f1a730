"""`export`: a run in the formats of other tools."""

from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

from spine.errors import BadInput
from spine.exports.chats import chat_record
from spine.files.outputs import write_new
from spine.runs.saved import Run

FORMATS = ("inspect", "chats")


def export(run: Run, form: str, out: Path) -> list[Path]:
    """The files that were written."""
    if form not in FORMATS:
        raise BadInput(f"--format takes {' or '.join(FORMATS)}.")
    if form == "chats":
        lines = (orjson.dumps(chat_record(run, c)) + b"\n" for c in run.conversations())
        write_new(out, b"".join(lines))
        return [out]
    if out.exists() and not (out.is_dir() and not any(out.iterdir())):
        raise BadInput(f"{out} exists. Choose another --out.")
    if not find_spec("inspect_ai"):
        raise BadInput('This needs the `inspect` extra: pip install ".[inspect]" in a checkout.')
    from spine.exports.inspect import write_logs

    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out) as scratch:  # a log that is cut off is never left behind
        return [path.replace(out / path.name) for path in write_logs(run, Path(scratch))]
