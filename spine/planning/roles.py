"""Decide which model plays which role."""

import os
from collections.abc import Sequence

from spine.errors import BadInput
from spine.models.routes import route_of
from spine.store.exam import KIND_NAMES, Exam
from spine.text import names_english
from spine.types.chat import Say
from spine.types.items import AUDIT_KINDS, POLICY_KINDS, Item, is_english
from spine.types.models import EMBEDDED, ENTAILMENT, ModelSpec
from spine.types.settings import ROLES, Settings
from spine.types.validation import validate


def assign_roles(
    settings: Settings, needed: set[str], say: Say, items: Sequence[Item], *, bare: bool
) -> Settings:
    """Fill in the roles that are needed and were not named, and drop those not needed.

    The `bare` command shows the method, so it runs even if its judge cannot be believed.
    """
    targets = settings.target or [ModelSpec(model=EMBEDDED)]
    first, route = targets[0], route_of(targets[0])

    def default(role: str) -> ModelSpec:
        if settings.target and (named := os.environ.get(f"SPINE_{role.upper()}")):
            return validate(ModelSpec, named, f"SPINE_{role.upper()}")
        if route.takes_instructions and not route.small:
            return first.model_copy(update={"name": "", "params": {}})
        if role == "judge" and not bare:
            _require_keyless_default(settings, items)
        writer = first.model if route.takes_instructions else EMBEDDED
        model = ENTAILMENT if role == "judge" else writer
        if not route.takes_instructions:
            say(f"No --{role} was named, and a bot cannot be one, so it is {model}.")
        return ModelSpec(model=model)

    judged = "judge" in needed
    chosen = {
        "target": targets,
        "judge": (settings.judge or [default("judge")]) if judged else [],
        "second_judge": settings.second_judge if judged else None,
        "proxy": (settings.proxy or default("proxy")) if "proxy" in needed else None,
    }
    return with_checked_models(settings.model_copy(update=chosen), items)


def with_checked_models(settings: Settings, items: Sequence[Item]) -> Settings:
    """The settings with the options of each model in place, if each can play its role here."""
    settings = settings.with_model_options()
    for role in ROLES:
        if len({spec.label for spec in settings.playing(role)}) < len(settings.playing(role)):
            raise BadInput(
                f"Two {role.name}s have the same name. Give each its own `name` in a config."
            )
    for role, spec in settings.cast():
        route = route_of(spec)
        if route.only_as not in ("", role.name):
            raise BadInput(f"{spec.model} can only be a --{route.only_as}.")
        if not route.reads_prompts and (why := _unread(settings, items)):
            raise BadInput(f"{spec.model} {why}. Name a language model as the --judge.")
    return settings


def _require_keyless_default(settings: Settings, items: Sequence[Item]) -> None:
    why, kinds = _unread(settings, items), {item.kind for item in items}
    if not why and not (exam := Exam.shipped("entailment", kinds)).passed:
        why = f"fails its exam on {KIND_NAMES[exam.deciding(kinds)[0]]}"
    if why:
        raise BadInput(
            f"These cases need a --judge, since the judge that needs no key {why}. Name a capable "
            "language model, such as --judge openai/gpt-4o."
        )


def _unread(settings: Settings, items: Sequence[Item]) -> str:
    """Why the keyless judge cannot read these cases at all, or ""."""
    if any(item.kind in AUDIT_KINDS for item in items):
        return "cannot read chat logs"
    if settings.policy or any(item.kind in POLICY_KINDS for item in items):
        return "cannot judge policy cases"
    if settings.language and not names_english(settings.language):
        return f"reads only English, and the proxy writes {settings.language}"
    if foreign := next((item for item in items if item.premise and not is_english(item)), None):
        return f"reads only English, and the case {foreign.id} seems to be in another language"
    return ""
