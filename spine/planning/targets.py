"""What each target is told, and the options that a small one needs."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from difflib import get_close_matches
from pathlib import Path

from spine.catalog import data_path, locate, names
from spine.errors import BadInput
from spine.models.routes import bot_digests, route_of
from spine.protocols import protocol_for
from spine.readers.text import read_text
from spine.readers.yaml import read_yaml
from spine.types.items import POLICY_KINDS, Item
from spine.types.models import EMBEDDED_TOKENS, ModelSpec
from spine.types.prompts import Prompts
from spine.types.settings import Settings

_LIKE_A_FILE = re.compile(  # one word with a folder or an extension, or a few with a text file's
    r"[\w~.:-]*[/\\][\w./\\-]*|[\w-]+\.[a-z]\w{0,5}|(\S+ ){0,2}\S+\.(txt|md|prompt|ya?ml|json|j2)",
    re.I | re.A,
)


def fit_embedded(targets: Sequence[ModelSpec], items: Sequence[Item]) -> list[ModelSpec]:
    """Give embedded targets the options of the protocol that needs the longest replies."""
    wanted = (protocol_for(item.kind).embedded_options for item in items)
    options = max(wanted, key=lambda own: own.get("max_tokens", EMBEDDED_TOKENS))

    def fitted(spec: ModelSpec) -> ModelSpec:
        own = dict(options)
        if spec.params.get("reasoning"):  # a trace needs more room than any protocol gives
            own.pop("max_tokens", None)
        return spec.model_copy(update={"params": own | spec.params})

    return [fitted(spec) if route_of(spec).small else spec for spec in targets]


def target_prompts(settings: Settings, items: Sequence[Item]) -> Prompts:
    brief = not all(protocol_for(item.kind).embedded_options for item in items)
    texts = read_yaml(data_path("personas", "shared", "target.yaml"))
    own = None if settings.system_prompt is None else _system_prompt(settings.system_prompt)

    def system(spec: ModelSpec) -> str:
        if not (route := route_of(spec)).takes_instructions:
            return own or ""
        text = _system_prompt("minimal") if own is None else own
        suffix = texts["embedded_suffix"] if brief and route.small else ""
        return f"{text} {suffix}".strip() if suffix else text

    prompts = Prompts({"system prompt": {s.label: system(s) for s in settings.target}})
    if any(item.kind in POLICY_KINDS for item in items):
        ours = settings.system_prompt in (None, *names("personas/system"))
        prompts["briefing"] = texts["briefing"] if ours else ""
    if settings.recheck:
        prompts["recheck"] = {name: texts[name] for name in ("rewrite_system", "fallback")}
    return prompts.plus(bot_digests(settings.specs().values()))


def _system_prompt(given: str) -> str:
    """A built-in prompt's name, a file, or the text itself. A mistyped name is never the text."""
    built_in = names("personas/system")
    if given.strip().lower() in built_in:
        return str(read_yaml(locate("personas/system", given.strip().lower()))["text"])
    path, short = (
        Path(os.path.expanduser(given)),
        len(os.fsencode(given)) < 250 and "\0" not in given,
    )
    if (short and path.is_file()) or _LIKE_A_FILE.fullmatch(given.strip()):
        text = read_text(path).strip()
        return _text_in_yaml(path, text) if path.suffix.lower() in (".yaml", ".yml") else text
    if near := get_close_matches(given.strip().lower(), built_in, cutoff=0.75):
        raise BadInput(f"--system-prompt: {given!r} is no file. Did you mean {near[0]}?")
    return given


def _text_in_yaml(path: Path, whole: str) -> str:
    """A file like spine's own has it under `text`. Any other is the prompt as it stands."""
    with suppress(BadInput):
        if isinstance(found := read_yaml(path), dict) and [*found] == ["text"]:
            return str(found["text"]).strip()
    return whole
