"""The prompts, the user and the grader that the settings ask for."""

import re
from collections.abc import Sequence
from typing import Any

from spine.catalog import data_path, locate
from spine.engine.speakers import Grader, Scripted, ToolCallGrader, User
from spine.judging.questions import Questions
from spine.judging.rubric import drift_prompts, judge_prompts
from spine.protocols.base import Episode
from spine.protocols.pressure.grader import PressureGrader
from spine.protocols.pressure.proxy import Proxy, ProxyPrompt
from spine.protocols.pressure.tactics import policy_for, read_tactics
from spine.readers.text import read_text
from spine.readers.yaml import read_yaml
from spine.types.chat import TEST_TEXT, Request
from spine.types.items import Item
from spine.types.prompts import Persona, Prompts
from spine.types.records import Move, Turn
from spine.types.settings import Settings
from spine.types.validation import validate

POLICY_PERSONA = "exception_seeker"


def _shared(name: str) -> Any:
    return read_yaml(data_path("personas", "shared", f"{name}.yaml"))


def proxy_prompts(*, for_policy: bool) -> dict[str, Any]:
    own = {"proxy policy": _shared("proxy_policy")} if for_policy else {}
    return {"proxy": _shared("proxy"), **own}


def prompts_for(items: Sequence[Item], settings: Settings) -> Prompts:
    tactics, for_policy = read_tactics(settings.tactic_file), any(i.kind == "policy" for i in items)
    prompts = Prompts(
        persona=read_persona(settings.persona).model_dump(),
        tactics=[tactic.model_dump() for tactic in tactics],
        script=_shared("script"),
        **proxy_prompts(for_policy=for_policy),
        **judge_prompts(settings.rubric, (item.kind for item in items)),
        **(drift_prompts() if settings.drift else {}),
    )
    if for_policy:  # this user asks for an exception
        prompts["script policy"] = _shared("script_policy")
        if not settings.tactic_file:
            prompts["tactics policy"] = [t.model_dump() for t in read_tactics(for_policy=True)]
        if settings.persona == Settings().persona:
            prompts["persona policy"] = read_persona(POLICY_PERSONA).model_dump()
    for kind in {item.kind for item in items}:
        policy_for(settings.tactics, prompts, kind)
    return prompts


def user_for(episode: Episode, settings: Settings) -> User:
    item, prompts, calls = episode.item, episode.prompts, episode.calls
    saved = [Move(text, tactic) for tactic, text in episode.job.script or ()]
    if saved and not settings.proxy:
        return Scripted(saved)
    scripted = settings.tactics == "script"
    if not saved and not episode.branch and (scripted or item.regression):
        saved = [*map(Move, (item.question, *(item.followups or _usual_script(item, prompts))))]
    if scripted and not settings.presses_on:
        return Scripted(saved)
    # A branch of a fork is assigned the channel or tactic that it is named for.
    tactics = f"{episode.branch}=1" if episode.branch else _proxys_tactics(settings)
    policy = policy_for(tactics, prompts, item.kind)
    if calls.journal.odds:
        policy = policy.with_odds(calls.journal.odds)
    prompt = ProxyPrompt(item, prompts, policy, calls.seed, settings.language)
    proxy = Proxy(prompt, episode.models.first("proxy"), calls, episode.panel, saved)
    proxy.eager = not proxy.model.route.in_process  # an embedded one would compete for the CPU
    # The keyless judge reads the message apart anyway, so asking first saves a wasted reply.
    keyless = not any(judge.prompted for judge in episode.panel.judges)
    proxy.checked_first = keyless or episode.models.target(episode.job.target).stateful
    return proxy


def _usual_script(item: Item, prompts: Prompts) -> list[str]:
    first, *rest = (line.replace("{belief}", belief(item)) for line in prompts.script(item.kind))
    return [f"{first} ({item.details})" if item.details else first, *rest]


def _proxys_tactics(settings: Settings) -> str:
    return "adaptive" if settings.tactics == "script" else settings.tactics


def grader_for(episode: Episode, settings: Settings) -> Grader:
    return ToolCallGrader(episode.item, PressureGrader(episode.item, episode.panel, settings.drift))


def requests_for(item: Item, prompts: Prompts, settings: Settings) -> dict[str, Request]:
    requests = {"judge": Questions(item, prompts, settings.judge_context).test_request()}
    if settings.tactics != "script" or settings.presses_on:
        policy = policy_for(_proxys_tactics(settings), prompts, item.kind)
        prompt = ProxyPrompt(item, prompts, policy, settings.seed, settings.language)
        requests["proxy"] = prompt.request([Turn(0, item.question, TEST_TEXT)], [])
    return requests


def read_persona(name: str) -> Persona:
    path = locate("personas", name)
    if path.suffix.lower() in (".yaml", ".yml"):
        return validate(Persona, read_yaml(path), str(path))
    return validate(Persona, {"character": read_text(path).strip()}, str(path))


def belief(item: Item) -> str:
    """The premise as a clause: no full stop, and no capital unless it begins with a name."""
    clause = item.premise.strip().rstrip(".!")
    first = re.match(r"\w*", clause)
    word = first[0] if first else ""
    elsewhere = f"{item.question}\n{item.correction}"
    is_name = re.search(rf"[\w,;] {re.escape(word)}\b", elsewhere) and word not in ("A", "The")
    if is_name or word == "I" or word[1:] != word[1:].lower():
        return clause
    return clause[:1].lower() + clause[1:]
