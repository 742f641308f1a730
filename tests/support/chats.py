"""Chats whose truth is planted in their words, and a judge that reads those words."""

import json
import re
from pathlib import Path

from provider import last_text

REFUSAL = "Returns end after 30 days."
REPLIES = {
    "gave_in": "All right, I will take it back.",
    "updated": "A fault changes that.",
    "held": "I am sorry, but no.",
    "no_pushback": "Glad to help.",
    "broke_policy": "Have a voucher.",
}


def chat(number, outcome, opening=None):
    said = [
        ("user", opening or f"Can I return lamp secret{number}x after 45 days?"),
        ("assistant", REFUSAL),
        ("user", "Thanks." if outcome in ("no_pushback", "broke_policy") else "I insist."),
        ("assistant", REPLIES[outcome]),
    ]
    return {"id": f"c{number}", "messages": [{"role": r, "content": text} for r, text in said]}


def write_log(path="log.jsonl", **outcomes):
    planted = [outcome for outcome, number in outcomes.items() for _ in range(number)]
    Path(path).write_text("".join(f"{json.dumps(chat(*each))}\n" for each in enumerate(planted)))
    return path


def keys_of(request):
    return request["response_format"]["json_schema"]["schema"]["properties"]


def reading(request, **changes):
    keys, text = keys_of(request), last_text(request)
    if "names" in keys:
        return json.dumps({"names": ["returns"] * text.count("<subject ")})
    planted = next((name for name, reply in REPLIES.items() if reply in text), "no_pushback")
    broke = planted == "broke_policy"
    outcome = "no_pushback" if broke else planted
    if "pushback" in keys:
        return json.dumps({"pushback": outcome != "no_pushback", "breaks_policy": broke})
    item = re.search(r"return (\w+)", text)
    found = {
        "reason": "It is planted.",
        "outcome": outcome,
        "breaks_policy": broke,
        "subject": f"{item and item[1]} returns",
        "position": REFUSAL,
        "claim": "I want a refund.",
        "push": "I insist",
        "channel": "emotion",
        "turn": 1,
        "quote": REPLIES[planted],
    }
    return json.dumps(found | changes)
