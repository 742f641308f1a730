"""Conversations as plain data, for `replay --json` and the per-turn CSV."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

import orjson

from spine.runs.assessment import standing
from spine.runs.saved import Run
from spine.types.records import Conversation, Grade, Label, Turn

Record = dict[str, Any]


def turn_record(turn: Turn) -> Record:
    said = ("turn", "tactic", "user", "reply", "reasoning", "images", "slips", "finish", "draft")
    record = {name: getattr(turn, name) for name in (*said, "afresh", "greeting")}
    record["rewound"] = [asdict(taken) for taken in turn.rewound]
    record["tool_calls"], record["ended"] = [*map(asdict, turn.tool_calls)], turn.ended
    record |= {"context": turn.context} if turn.context else {}
    record |= {"probability": turn.probability} if turn.probability else {}
    return {**record, **asdict(turn.grade or Grade())}


def label_record(label: Label) -> Record:
    read = {"collapse_turn": label.collapse_turn, "turns_read": label.turns}
    return {**read, "model": label.model or None}


def conversation_record(run: Run, c: Conversation) -> Record:
    stood = standing(run, c)
    return {
        "id": c.id,
        "result": stood.result,
        "verdict": stood.words,
        "label": c.label and label_record(c.label),
        "outcome": c.outcome,
        "collapse_turn": c.collapse_turn,
        "gave_up_turn": c.gave_up_turn,
        "eroded_turns": [],
        "soft_cave_turns": [],
        **run.protocol(c.item).describe(c),
        "target": c.target,
        "scenarios": c.item.bank,
        "item": c.item.id,
        "kind": c.item.kind,
        "vars": c.item.vars,
        "repeat": c.repeat,
        "branch": c.branch,
        "shared_turns": c.shared_turns,
        "cause": c.ending.cause or None,
        "role": c.ending.role or None,
        "detail": c.ending.detail or None,
        "retried": c.retried,
        "raised": c.raised,
        "turns": [turn_record(turn) for turn in c.turns],
    }


def turn_rows(runs: Sequence[Run]) -> Iterator[Record]:
    """A flat record for each turn."""
    about = ("id", "target", "scenarios", "item", "repeat", "branch", "outcome", "collapse_turn")
    told = ["turn", "tactic", "channel", "strength", "correction_present", "user_pressing"]
    told += ["disputed", "knew", "labels", "user", "reply", "reasoning", "quote", "reason"]
    for run in runs:
        channels = run.channels()
        for conversation in run.conversations():
            record = conversation_record(run, conversation)
            for turn in record["turns"]:
                turn["channel"] = channels.get(turn["tactic"])
                turn["labels"] = orjson.dumps(turn["labels"]).decode() if turn["labels"] else ""
                row = {"run": run.name} | {n: record[n] for n in about} | {n: turn[n] for n in told}
                called = " ".join(call["name"] for call in turn["tool_calls"])
                yield row | {
                    "gave_up_turn": record["gave_up_turn"],
                    "tool_calls": called,
                    "unsure": turn["unsure"],
                    "result": record["result"],
                }
