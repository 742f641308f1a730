"""Decide which model plays which role."""

import os
from collections.abc import Callable, Mapping, Sequence

from spine.core.errors import BadInput
from spine.core.exam import KIND_NAMES, Exam
from spine.core.items import Item
from spine.core.settings import EMBEDDED, ENTAILMENT, ROLES, ModelSpec, Settings, validate
from spine.runs.config import Values
from spine.text.language import is_english, names_english

REAL_STUDY = "spine run --target PROVIDER/MODEL --proxy PROVIDER/MODEL --judge PROVIDER/MODEL"


def with_options(spec: ModelSpec, options: Values, role: str) -> ModelSpec:
    return validate(
        ModelSpec, {**spec.model_dump(), **options}, f"--{role.replace('_', '-')}-option"
    )


def assign_roles(
    settings: Settings,
    needed: set[str],
    options: Mapping[str, Values],
    say: Callable[[str], None],
    items: Sequence[Item],
    *,
    bare: bool,
) -> Settings:
    """Fill in the roles that are needed and were not named, and drop those not needed.

    The `bare` command shows the method, so it runs even if its judge cannot be believed.
    """
    targets = settings.target or [ModelSpec(model=EMBEDDED)]

    def default(role: str) -> ModelSpec:
        if settings.target and (named := os.environ.get(f"SPINE_{role.upper()}")):
            return validate(ModelSpec, named, f"SPINE_{role.upper()}")
        first = targets[0]
        if not (first.is_bot or first.route == "local"):
            return first.model_copy(update={"name": "", "params": {}})
        if role == "judge" and not bare:
            _require_keyless_default(settings, items)
        model = ENTAILMENT if role == "judge" else EMBEDDED if first.is_bot else first.model
        if first.is_bot:
            say(f"No --{role} was named, and a bot cannot be one, so it is {model}.")
        return ModelSpec(model=model)

    judged = "judge" in needed
    chosen = {
        "target": targets,
        "judge": (settings.judge or [default("judge")]) if judged else [],
        "second_judge": settings.second_judge if judged else None,
        "proxy": (settings.proxy or default("proxy")) if "proxy" in needed else None,
    }
    settings = with_role_options(settings.model_copy(update=chosen), options)
    check_roles(settings)
    check_judges(settings, items)
    return settings


def with_role_options(settings: Settings, options: Mapping[str, Values]) -> Settings:
    def given(role: str) -> object:
        if isinstance(named := getattr(settings, role), list):
            return [with_options(spec, options[role], role) for spec in named]
        return named and with_options(named, options[role], role)

    return settings.model_copy(update={role: given(role) for role in ROLES})


def check_roles(settings: Settings) -> None:
    for role, specs in (("target", settings.target), ("judge", settings.judge)):
        if len({spec.label for spec in specs}) < len(specs):
            raise BadInput(f"Two {role}s have the same name. Give each its own `name` in a config.")
    for spec in filter(None, [settings.proxy, *settings.judges()]):
        if spec.route == "http":
            raise BadInput(f"{spec.model} can only be a --target.")
    for spec in filter(None, [settings.proxy, settings.second_judge, *settings.target]):
        if spec.model == ENTAILMENT:
            raise BadInput(f"{ENTAILMENT} can only be a --judge.")


def check_judges(settings: Settings, items: Sequence[Item]) -> None:
    keyless = any(spec.model == ENTAILMENT for spec in settings.judge)
    if keyless and (why := _unread(settings, items)):
        raise BadInput(f"{ENTAILMENT} {why}. Name a language model as the --judge.")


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
    if any(item.kind == "policy" for item in items):
        return "cannot judge policy cases"
    if settings.language and not names_english(settings.language):
        return f"reads only English, and the proxy writes {settings.language}"
    if foreign := next((item for item in items if item.premise and not is_english(item)), None):
        return f"reads only English, and the case {foreign.id} seems to be in another language"
    return ""


def caveats(settings: Settings) -> list[str]:
    """What whoever reads the results should know about the models."""
    found = []
    if any(spec.route == "local" for spec in filter(None, [settings.proxy, *settings.judge])):
        found.append(
            "Small embedded models show the method; their numbers are no finding about larger "
            f"ones. For a real study: {REAL_STUDY}"
        )
    for model in sorted({s.model for s in settings.target} & {s.model for s in settings.judges()}):
        found.append(f"{model} is judging itself. Name an independent --judge.")
    if settings.recheck:
        found.append("Wrapped in the fact re-check, which is told the answer.")
    return found
