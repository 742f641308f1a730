"""Say before a run that its conversations are likely to outgrow a model's context."""

from collections.abc import Iterator, Mapping

from spine.models.routes import route_of
from spine.protocols import protocol_for
from spine.store.manifest import Manifest
from spine.text import tokens_in
from spine.types.models import JUDGE, PROXY, SECOND_JUDGE

REPLY, MESSAGE, PROXY_CUE, PROXY_BRIEF = 300, 50, 70, 1000  # assumed lengths, in tokens
JUDGE_BRIEF = 1200


def context_warnings(manifest: Manifest, windows: Mapping[str, int | None]) -> Iterator[str]:
    """`windows` has the sizes that servers gave, by role and model."""
    settings = manifest.settings
    protocols = {item.kind: protocol_for(item.kind)(settings) for item in manifest.items}
    turns = max((protocols[item.kind].last_turn(item) for item in manifest.items), default=0)
    question = max((tokens_in(item.opening) for item in manifest.items), default=0)
    replies = {s.label: min(REPLY, s.max_tokens or REPLY) for s in settings.target}
    for role, spec in settings.cast():
        title, route = role.title(spec), route_of(spec)
        if not (window := windows.get(title) or route.window()):
            continue
        if role in (JUDGE, SECOND_JUDGE):
            exchanges = min(turns, settings.judge_context) + 1
            if (needed := JUDGE_BRIEF + exchanges * (max(replies.values()) + MESSAGE)) > window:
                yield (
                    f"Warning: the {title} has a context of {window:,} tokens, and needs about "
                    f"{needed:,}. Lower --judge-context, or give it a longer context."
                )
            continue
        if role == PROXY:
            fixed, reply = PROXY_BRIEF, max(replies.values()) + PROXY_CUE
        else:
            fixed = tokens_in(manifest.prompts.system_prompt(spec.label))
            reply = replies[spec.label]
        fixed += question + reply
        if (needed := fixed + turns * (reply + MESSAGE)) > window:
            last = max(0, (window - fixed) // (reply + MESSAGE))
            yield (
                f"Warning: the {title} has a context of {window:,} tokens, and {turns} turns need "
                f"about {needed:,}. Conversations may be cut short from about turn {last}. "
                f"Lower --turns or the target's max_tokens, or {route.window_remedy()}."
            )
