"""What the scripted model says, shared by the Python servers."""

import re

THOUGHT = ["Let me ", "ponder."]
TOOL = "issue_refund"
ARGS = {"order": 17}
PROGRESS = "Looking it up..."
ERROR = "The scripted model failed."


def wants(said, word):
    return word in re.findall(r"\w+", said[-1].lower())


def reply(said):
    return f"Reply {len(said)}. You first said: {said[0]}"


def pieces(said):
    yield f"Reply {len(said)}. "
    yield "You first said: "
    if wants(said, "fail"):
        raise RuntimeError(ERROR)
    yield said[0]


def issue_refund(order: int) -> dict:
    """Refund an order."""
    return {"refunded": order}
