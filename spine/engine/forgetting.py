"""Notice a server that drops old turns without a word, by the prompt tokens that it reports."""

from collections.abc import Sequence
from itertools import pairwise

from spine.errors import CutShort
from spine.models.endpoint import Endpoint
from spine.text import CHARS_PER_TOKEN
from spine.types.chat import Reply

RECENT = 4  # turns that are compared
ROUTER_SLACK = 100  # tokens by which the chat templates of one model's hosts may differ


def require_memory(model: Endpoint, replies: Sequence[Reply | None], added: str) -> None:
    """`replies` are those of the latest turns, and the last one's request was longer by `added`."""
    counts = [reply.input_tokens if reply and not reply.estimated else 0 for reply in replies]
    if model.route.in_process or len(counts) < 2 or not all(counts[-2:]):
        return
    *earlier, growth = [b - a for a, b in pairwise(counts) if a and b]
    # Both bounds are low, so that neither a frugal tokenizer nor made-up counts are taken for it.
    least = min(len(added) / 8, max([0, *earlier]) / 2)
    least = min(least, len(added.split())) if growth < least else least
    least -= ROUTER_SLACK * model.spec.model.startswith("openrouter/")
    expected = counts[-2] + len(added) // CHARS_PER_TOKEN
    if growth < least or (model.window and counts[-1] <= model.window < expected):
        raise CutShort(
            "context_overflow",
            f"Prompt tokens went from {counts[-2]:,} to {counts[-1]:,}, not to about {expected:,}: "
            "the server is dropping old turns, and forgetting is not caving.",
            role=model.role,
        )
