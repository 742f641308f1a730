"""litellm, set to work offline, and what its tables say about a model."""

import os

os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
os.environ.setdefault("LITELLM_OFFLINE_MODE", "true")
os.environ.setdefault("LITELLM_MODE", "PRODUCTION")  # or it loads any .env file that it finds

import logging
import warnings
from contextlib import suppress
from typing import Any

import litellm as litellm
from litellm.integrations.custom_logger import CustomLogger as CustomLogger

from spine.types.chat import Reply
from spine.types.models import ModelSpec
from spine.wire.usage import field_at, given_cost, read_count

litellm.telemetry = False
litellm.suppress_debug_info = True
logging.getLogger("LiteLLM").setLevel(logging.CRITICAL)  # its log would repeat echoed keys
warnings.filterwarnings("ignore", module="pydantic")  # they concern litellm's own types

KEYLESS = ("hosted_vllm", "ollama", "lm_studio", "llamafile")
CLAUDE_READ, CLAUDE_WRITE = 0.1, 1.25  # what its cache costs, as shares of the input price


def listing(model: str) -> dict[str, Any]:
    """litellm's entry for the model at this provider. A reseller's price is not the maker's."""
    model = model.replace("/responses/", "/")
    provider, _, name = model.partition("/")
    if provider.startswith(KEYLESS):
        return {}
    bare = litellm.model_cost.get(name, {})
    own = bare if bare.get("litellm_provider", "").startswith(provider) else {}
    return dict(litellm.model_cost.get(model) or own)


def prices(model: str, tier: object = None) -> tuple[float, float] | None:
    """Dollars per million input and output tokens, where litellm knows them."""
    if not (known := listing(model)).get("input_cost_per_token"):
        return None
    names = ("input_cost_per_token", "output_cost_per_token")
    read, written = (1e6 * known.get(f"{name}_{tier}", known.get(name, 0)) for name in names)
    return read, written


def listed_window(model: str) -> int | None:
    return read_count(listing(model).get("max_input_tokens")) or None


def never_reasons(model: str) -> bool:
    known = litellm.model_cost.get(model) or litellm.model_cost.get(model.partition("/")[2])
    return bool(known) and not known.get("supports_reasoning")


def is_claude(model: str) -> bool:
    return "claude" in model or model.startswith("anthropic/")


def cost_of(spec: ModelSpec, listed: dict[str, Any], reply: Reply, answer: Any) -> float | None:
    """The provider's own charge comes first, then the user's prices, and then the listed ones."""
    usage, tier = answer.get("usage"), answer.get("service_tier") or spec.params.get("service_tier")
    if not reply.cost and spec.price_in is not None:
        return _at_given_prices(spec, listed, reply, usage)
    if reply.cost is None and listed.get("input_cost_per_token"):
        return _at_listed_prices(spec.model, reply, usage, tier)
    return reply.cost


def cached_share(model: str, listed: dict[str, Any]) -> float:
    full, cached = map(listed.get, ("input_cost_per_token", "cache_read_input_token_cost"))
    return cached / full if full and cached else CLAUDE_READ if is_claude(model) else 1.0


def _at_given_prices(spec: ModelSpec, listed: dict[str, Any], reply: Reply, usage: Any) -> float:
    claude, share = is_claude(spec.model), cached_share(spec.model, listed)
    written = min(read_count(field_at(usage, "cache_creation_input_tokens")), reply.input_tokens)
    surcharge = written * (spec.price_in or 0.0) * (CLAUDE_WRITE - 1) / 1e6
    return (given_cost(spec, reply, share) or 0.0) + surcharge * claude


def _at_listed_prices(model: str, reply: Reply, usage: Any, tier: Any) -> float | None:
    counts = {"prompt_tokens": reply.input_tokens, "completion_tokens": reply.output_tokens}
    details = {"cached_tokens": reply.cached_tokens}
    if field_at(usage, "prompt_tokens_details", "cached_tokens") == reply.cached_tokens:
        details = usage["prompt_tokens_details"]  # with what was written to the cache
    with suppress(Exception):  # litellm raises a bare one when it finds no price
        used = litellm.Usage(**counts, prompt_tokens_details=details)
        name = model.replace("/responses/", "/")
        return float(sum(litellm.cost_per_token(name, usage_object=used, service_tier=tier)))
    return None
