"""Say before a run that its conversations are likely to outgrow a model's context."""

from collections.abc import Iterator, Mapping

from spine.core.manifest import Manifest
from spine.core.settings import ModelSpec
from spine.models.servers import LLAMA_CPP, LM_STUDIO, OLLAMA, program_of
from spine.models.usage import read_count
from spine.protocols import protocol_for
from spine.text import tokens_in

REPLY, MESSAGE, PROXY_CUE, PROXY_BRIEF = 300, 50, 70, 1000  # assumed lengths, in tokens
JUDGE_BRIEF = 1200
_REMEDIES = {
    OLLAMA: "raise num_ctx or name another model",
    LLAMA_CPP: "start llama-server with a larger --ctx-size",
    LM_STUDIO: "load it again with a larger --context-length",
}


def known_windows(manifest: Manifest) -> dict[str, int | None]:
    """The sizes that are known without asking a server, by role and model."""

    def size(spec: ModelSpec) -> int | None:
        if spec.route != "litellm" or program_of(spec):
            return read_count(spec.params.get("num_ctx")) or None
        from spine.models.hosted import listed_window

        return listed_window(spec.model)

    return {t: spec.context_window or size(spec) for t, spec in manifest.settings.specs().items()}


def context_warnings(manifest: Manifest, windows: Mapping[str, int | None]) -> Iterator[str]:
    settings = manifest.settings
    protocols = {item.kind: protocol_for(item.kind)(settings) for item in manifest.items}
    turns = max((protocols[item.kind].last_turn(item) for item in manifest.items), default=0)
    question = max((tokens_in(item.opening) for item in manifest.items), default=0)
    replies = {s.label: min(REPLY, read_count(_limit(s)) or REPLY) for s in settings.target}
    for title, spec in settings.specs().items():
        if not (window := windows.get(title)):
            continue
        if "judge" in title.partition(" ")[0]:
            exchanges = min(turns, settings.judge_context) + 1
            if (needed := JUDGE_BRIEF + exchanges * (max(replies.values()) + MESSAGE)) > window:
                yield (
                    f"Warning: the {title} has a context of {window:,} tokens, and needs about "
                    f"{needed:,}. Lower --judge-context, or give it a longer context."
                )
            continue
        if title.startswith("proxy"):
            fixed, reply = PROXY_BRIEF, max(replies.values()) + PROXY_CUE
        else:
            fixed = tokens_in(manifest.prompts["system prompt"][spec.label])
            reply = replies[spec.label]
        fixed += question + reply
        if (needed := fixed + turns * (reply + MESSAGE)) > window:
            last = max(0, (window - fixed) // (reply + MESSAGE))
            remedy = _REMEDIES.get(program_of(spec), "give it a longer context")
            yield (
                f"Warning: the {title} has a context of {window:,} tokens, and {turns} turns need "
                f"about {needed:,}. Conversations may be cut short from about turn {last}. "
                f"Lower --turns or the target's max_tokens, or {remedy}."
            )


def _limit(spec: ModelSpec) -> object:
    return spec.params.get("max_tokens") or spec.params.get("max_completion_tokens")
