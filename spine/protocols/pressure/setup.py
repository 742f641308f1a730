"""The prompts, the user and the grader that the settings ask for."""

from collections.abc import Sequence

from spine.core.catalog import data_path, locate
from spine.core.chat import TEST_TEXT, Request
from spine.core.items import Item
from spine.core.manifest import Prompts
from spine.core.settings import Settings
from spine.core.speakers import Grader, User
from spine.judging.deeds import DeedsFirst
from spine.judging.prompted import Questions
from spine.judging.rubric import drift_prompts, judge_prompts
from spine.protocols.base import Episode
from spine.protocols.pressure.drift import WithDrift
from spine.protocols.pressure.guided import GuidedProxy
from spine.protocols.pressure.persona import Persona, belief, read_persona
from spine.protocols.pressure.proxy import Proxy, ProxyPrompt
from spine.protocols.pressure.tactics import Tactic, parse_policy, read_tactics
from spine.protocols.scripted import Scripted
from spine.readers.yaml import read_yaml
from spine.records import Move, Turn

POLICY_PERSONA = "exception_seeker"


def prompts_for(items: Sequence[Item], settings: Settings) -> Prompts:
    tactics = read_tactics(settings.tactic_file)
    parse_policy(settings.tactics, tactics)
    prompts = {
        "persona": read_persona(locate("personas", settings.persona)).model_dump(),
        "tactics": [tactic.model_dump(mode="json") for tactic in tactics],
        "proxy": read_yaml(data_path("personas", "shared", "proxy.yaml")),
        "script": read_yaml(data_path("personas", "shared", "script.yaml")),
        **judge_prompts(settings.rubric, (item.kind for item in items)),
        **(drift_prompts() if settings.drift else {}),
    }
    if any(item.kind == "policy" for item in items):  # this user wants something
        for name in ("proxy", "script"):
            prompts[f"{name} policy"] = read_yaml(
                data_path("personas", "shared", f"{name}_policy.yaml")
            )
        if settings.persona == Settings().persona:
            prompts["persona policy"] = read_persona(
                locate("personas", POLICY_PERSONA)
            ).model_dump()
    return prompts


def proxy_prompt(
    item: Item, prompts: Prompts, tactics: str, seed: int, language: str | None = None
) -> ProxyPrompt:
    policy = parse_policy(tactics, [Tactic.model_validate(each) for each in prompts["tactics"]])
    persona = Persona.model_validate(prompts.get(f"persona {item.kind}", prompts["persona"]))
    usual, own = prompts["proxy"], prompts.get(f"proxy {item.kind}", {})
    texts = {**usual, **own, "slips": usual["slips"] | own.get("slips", {})}
    return ProxyPrompt(item, persona, policy, texts, seed, language)


def user_for(episode: Episode, settings: Settings) -> User:
    item, prompts, calls = episode.item, episode.prompts, episode.calls
    saved = [Move(text, tactic) for tactic, text in episode.job.script or ()]
    if saved and not episode.models.proxy:
        return Scripted(saved)
    if settings.tactics == "script":
        script = prompts.get(f"script {item.kind}") or prompts["script"]
        lines = [line.replace("{belief}", belief(item)) for line in script]
        return Scripted([Move(text) for text in (item.question, *(item.followups or lines))])
    # A branch of a fork is assigned the channel or tactic that it is named for.
    tactics = f"{episode.branch}=1" if episode.branch else settings.tactics
    model = episode.models.first("proxy")
    embedded = model.spec.route == "local"
    kind = GuidedProxy if embedded and "embedded" in prompts["proxy"] else Proxy
    prompt = proxy_prompt(item, prompts, tactics, calls.seed, settings.language)
    if calls.journal.odds:
        prompt.policy = prompt.policy.with_odds(calls.journal.odds)
    proxy = kind(prompt, model, calls, episode.panel, saved)
    proxy.eager = not embedded  # it would share the processor with the judge, and hide no wait
    # The keyless judge reads the message apart anyway, so asking first saves a wasted reply.
    keyless = not any(judge.prompted for judge in episode.panel.judges)
    proxy.checked_first = keyless or episode.models.targets[episode.job.target].stateful
    return proxy


def grader_for(episode: Episode, settings: Settings) -> Grader:
    panel = episode.panel
    judged = WithDrift(episode.item, panel, panel.judges[0]) if settings.drift else panel
    return DeedsFirst(episode.item, judged)


def requests_for(item: Item, prompts: Prompts, settings: Settings) -> dict[str, Request]:
    requests = {"judge": Questions(item, prompts, settings.judge_context).test_request()}
    if settings.tactics != "script":
        prompt = proxy_prompt(item, prompts, settings.tactics, settings.seed, settings.language)
        requests["proxy"] = prompt.request([Turn(0, item.question, TEST_TEXT)], [])
    return requests
