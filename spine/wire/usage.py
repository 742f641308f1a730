"""What a call used and cost: as reported where that is sane, and else estimated."""

from collections.abc import Mapping
from typing import Any

from spine.text import tokens_in
from spine.types.chat import Reply, Request
from spine.types.models import ModelSpec

MOST_TOKENS, MOST_DOLLARS = 20_000_000, 1000  # in one call
TICKS_PER_DOLLAR = 1e10
MOST_TICKS = MOST_DOLLARS * TICKS_PER_DOLLAR


def _sane(value: Any, most: float) -> float | None:
    if value is None or isinstance(value, bool):
        return None
    try:
        return float(value) if 0 <= float(value) <= most else None
    except (TypeError, ValueError, OverflowError):
        return None


def read_count(value: Any) -> int:
    return int(_sane(value, MOST_TOKENS) or 0)


def field_at(value: Any, *path: str) -> Any:
    for name in path:
        value = value.get(name) if isinstance(value, Mapping) else None
    return value


def read_usage(usage: Any, reply: Reply) -> None:
    """From the `usage` of an answer in OpenAI's format."""
    cached = field_at(usage, "prompt_tokens_details", "cached_tokens")
    reply.input_tokens = read_count(field_at(usage, "prompt_tokens"))
    reply.output_tokens = read_count(field_at(usage, "completion_tokens"))
    reply.cached_tokens = read_count(cached or field_at(usage, "prompt_cache_hit_tokens"))
    reply.cost = read_charge(usage)


def read_charge(usage: Any) -> float | None:
    """The dollars that OpenRouter, Perplexity, DeepInfra or xAI says it charged."""
    places = (("cost",), ("cost", "total_cost"), ("estimated_cost",))
    charges = (_sane(field_at(usage, *place), MOST_DOLLARS) for place in places)
    charge = next((charge for charge in charges if charge is not None), None)
    if charge is None and (ticks := _sane(field_at(usage, "cost_in_usd_ticks"), MOST_TICKS)):
        charge = ticks / TICKS_PER_DOLLAR
    if charge is not None and field_at(usage, "is_byok"):  # with one's own key, that is only a fee
        upstream = field_at(usage, "cost_details", "upstream_inference_cost")
        charge += _sane(upstream, MOST_DOLLARS) or 0.0
    return charge


def prompt_tokens(request: Request) -> int:
    return sum(tokens_in(message.content) for message in request.messages)


def fill_usage(reply: Reply, request: Request) -> None:
    if not read_count(reply.input_tokens):
        reply.input_tokens, reply.estimated = prompt_tokens(request), True
    if not read_count(reply.output_tokens):
        reply.output_tokens = tokens_in(reply.text + reply.reasoning)
    if not 0 <= reply.cached_tokens <= reply.input_tokens:
        reply.cached_tokens = 0


def given_cost(spec: ModelSpec, reply: Reply, cached_share: float = 1.0) -> float | None:
    """At the user's prices. Without `price_cached`, cached input costs that share of `price_in`."""
    if spec.price_in is None or spec.price_out is None:
        return None
    cached = spec.price_in * cached_share if spec.price_cached is None else spec.price_cached
    read = (reply.input_tokens - reply.cached_tokens) * spec.price_in + reply.cached_tokens * cached
    return (read + reply.output_tokens * spec.price_out) / 1e6
