"""Some providers show only a summary of a model's reasoning, and only when they are asked."""

import re
from collections.abc import Mapping
from typing import Any

_SUMMARISING = re.compile(r"claude|gemini|gpt-[5-9]|(^|/)o[1-9]\b")


def summarises(model: str) -> bool:
    return bool(_SUMMARISING.search(model))


def ask_for_summary(
    provider: str, name: str, listed: Mapping[str, Any], params: Mapping[str, Any]
) -> dict[str, Any]:
    """What to add to a call to litellm. It never switches reasoning on, or changes its effort:
    that would be another model than the one that the user named."""
    effort, thinking = params.get("reasoning_effort"), params.get("thinking")
    if not listed.get("supports_reasoning") or effort in ("none", "disable"):
        return {}
    if provider in ("openai", "azure") and not isinstance(effort, dict):
        asked = {"summary": "auto"} | ({"effort": effort} if effort else {})
        model = f"{provider}/responses/{name.removeprefix('responses/')}"
        return {"model": model, "reasoning_effort": asked, "store": params.get("store", False)}
    if effort:  # litellm then asks for it
        return {}
    if "claude" in name:
        by_default = listed.get("thinking_always_on") or listed.get("thinking_on_by_default")
        thinking = thinking or ({"type": "adaptive"} if by_default else {})
        adaptive = isinstance(thinking, dict) and thinking.get("type") == "adaptive"
        return {"thinking": {"display": "summarized", **thinking}} if adaptive else {}
    if provider in ("gemini", "vertex_ai") and not thinking and "thinkingConfig" not in params:
        return {"thinking": {"type": "enabled"}}  # without a budget, it only includes thoughts
    return {}
