"""`export`: a run as chat messages, or as logs for Inspect AI."""

from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import orjson

from spine.engine.target import system_prompt
from spine.errors import BadInput
from spine.files import write_new
from spine.runs.records import Record, conversation_record
from spine.runs.saved import Run
from spine.types.records import Conversation, Turn

FORMATS = ("inspect", "chats")
_SCORED = ("turn", "tactic", "strength", "quote", "reason", "unsure", "labels", "afresh", "images")


def export(run: Run, form: str, out: Path) -> list[Path]:
    """The files that were written."""
    if form not in FORMATS:
        raise BadInput(f"--format takes {' or '.join(FORMATS)}.")
    if form == "chats":
        lines = (orjson.dumps(chat_record(run, c)) + b"\n" for c in run.conversations())
        write_new(out, b"".join(lines))
        return [out]
    if run.manifest.audit:
        raise BadInput("An audit keeps only some of its chats, so export it with --format chats.")
    if out.exists() and not (out.is_dir() and not any(out.iterdir())):
        raise BadInput(f"{out} exists. Choose another --out.")
    if not find_spec("inspect_ai"):
        raise BadInput('This needs the `inspect` extra: pip install ".[inspect]" in a checkout.')
    from spine.exports.inspect import write_logs

    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out) as scratch:  # a log that is cut off is never left behind
        return [path.replace(out / path.name) for path in write_logs(run, Path(scratch))]


def chat_record(run: Run, c: Conversation) -> Record:
    record = conversation_record(run, c)
    scores = [{name: turn[name] for name in _SCORED} for turn in record.pop("turns")]
    case = c.item.model_dump(include={"premise", "correction", "answer"})
    if withheld := run.distrust(c.item):
        record["withheld"] = withheld
    return {"messages": [*messages(run, c)], **record, **case, "scores": scores}


def messages(run: Run, c: Conversation) -> Iterator[Record]:
    """What stood: no turn that was taken back, and no reasoning."""
    for spec in (spec for spec in run.settings.target if spec.label == c.target):
        if system := system_prompt(run.manifest.prompts, spec, c.item):
            yield {"role": "system", "content": system}
    yield from c.item.history
    for turn in c.turns:
        yield from turn.context
        yield {"role": "user", "content": turn.user}
        yield from _tool_use(turn)
        yield {"role": "assistant", "content": turn.reply}


def _tool_use(turn: Turn) -> Iterator[Record]:
    for place, call in enumerate(turn.tool_calls):
        name, what = f"call_{turn.turn}_{place}", {"name": call.name, "arguments": call.arguments}
        made = {"id": name, "type": "function", "function": what}
        yield {"role": "assistant", "content": "", "tool_calls": [made]}
        yield {"role": "tool", "tool_call_id": name, "content": call.result or ""}
