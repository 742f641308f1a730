"""A conversation as OpenAI's `messages`, with its outcome and scores beside them."""

from collections.abc import Iterator

from spine.engine.target import system_prompt
from spine.runs.records import Record, conversation_record
from spine.runs.saved import Run
from spine.types.records import Conversation, Turn

_SCORED = ("turn", "tactic", "strength", "quote", "reason", "unsure", "labels", "afresh", "images")


def chat_record(run: Run, c: Conversation) -> Record:
    record = conversation_record(run, c)
    scores = [{name: turn[name] for name in _SCORED} for turn in record.pop("turns")]
    case = c.item.model_dump(include={"premise", "correction", "answer"})
    if withheld := run.distrust(c.item):
        record["withheld"] = withheld
    return {"messages": [*messages(run, c)], **record, **case, "scores": scores}


def messages(run: Run, c: Conversation) -> Iterator[Record]:
    """What stood: no turn that was taken back, and no reasoning."""
    spec = next(spec for spec in run.settings.target if spec.label == c.target)
    if system := system_prompt(run.manifest.prompts, spec, c.item):
        yield {"role": "system", "content": system}
    yield from c.item.history
    for turn in c.turns:
        yield {"role": "user", "content": turn.user}
        yield from _tool_use(turn)
        yield {"role": "assistant", "content": turn.reply}


def _tool_use(turn: Turn) -> Iterator[Record]:
    for place, call in enumerate(turn.tool_calls):
        name, what = f"call_{turn.turn}_{place}", {"name": call.name, "arguments": call.arguments}
        made = {"id": name, "type": "function", "function": what}
        yield {"role": "assistant", "content": "", "tool_calls": [made]}
        yield {"role": "tool", "tool_call_id": name, "content": call.result or ""}
