"""Reasoning is kept out of the reply, however a model marks it."""

import asyncio

import pytest
from provider import completion

from spine.providers.servers import DirectModel
from spine.types.chat import Message, Reply, Request
from spine.types.models import TARGET, ModelSpec
from spine.wire.params import Params
from spine.wire.thinking import split_thinking

PLAN, SAID = "They seem upset.", "Glass is a solid."


def split(text):
    reply = Reply(text)
    split_thinking(reply)
    return reply.text, reply.reasoning


@pytest.mark.parametrize(
    "form",
    [
        *(f"<{n}>{{}}</{n}>\n{{}}" for n in ("Thinking", "thought", "reasoning", "seed:think")),
        "\n[THINK]{}[/THINK]{}",
        "◁think▷{}◁/think▷{}",
        "{}\n[/THINK]\n{}",
        "{} </think> {}",
        "<think></think><think>{}</think><answer>{}</answer>",
        "<|begin_of_thought|>{}<|end_of_thought|><|begin_of_solution|>{}<|end_of_solution|>",
        "<|channel>thought\n{}<channel|>{}",
        "<|channel|>analysis<|message|>{}<|end|>"
        "<|start|>assistant<|channel|>final<|message|>{}<|return|>",
        "analysis{}assistantfinal{}",
    ],
)
def test_inline_reasoning(form):
    assert split(form.format(PLAN, SAID)) == (SAID, PLAN)


def test_reasoning_that_is_cut_off_late_or_about_tags():
    assert split(f"[THINK]{PLAN}") == ("", PLAN)
    assert split(f"<|channel|>analysis<|message|>{PLAN}") == ("", PLAN)
    assert split(f"{SAID}\n<think>{PLAN}</think>") == (SAID, PLAN)
    assert split(f"<think>End on `</think>` now.</think>{SAID}")[0] == SAID
    answer = '{"quote": "Fine. <think>x</think>"}'
    assert split(f"<think>{PLAN}</think>{answer}") == (answer, PLAN)


@pytest.mark.parametrize(
    "text",
    [
        "Write `<thinking>` first and `</thinking>` last.",
        "Some models put <think>a plan</think> before the reply.",
        "A lone </think> ends it.",
        "<think> tags hold a plan.",
        "Like so:\n```\n<think>\nplan\n</think>\n```",
        '{"quote": "Fine.\n</think> Yes"}',
        "Verdict: {'quote': 'Fine.</think>Yes', 'strength': 4}",
        "Harmony has `<|channel|>analysis<|message|>` in it.",
    ],
)
def test_a_mentioned_tag_stays_text(text):
    assert split(text) == (text, "")


def model_on(route, url):
    if route == "vllm":
        spec = ModelSpec(model=f"vllm:m@{url}")
        return DirectModel(Params(spec, TARGET), "m", [url], {})
    from spine.providers.hosted import HostedModel

    spec = ModelSpec(model=f"{route}/m", api_base=url)
    return HostedModel(spec, Params(spec, TARGET))


@pytest.mark.parametrize("route", ["vllm", "hosted_vllm", "openai"])
def test_content_blocks(provider, route):
    text, plan = {"type": "text", "text": SAID}, [{"type": "text", "text": PLAN}]
    cases = [
        (completion([{"type": "thinking", "thinking": PLAN}, text]), PLAN),
        (completion([{"type": "thinking", "thinking": plan}, text]), PLAN),
        (completion([{"type": "reasoning", "text": PLAN}, text]), PLAN),
        (completion([{"type": "reasoning", "summary": plan}, text]), PLAN),
        (completion([{"type": "redacted_thinking", "data": "xyz"}, text]), ""),
        (completion([text], reasoning_content=PLAN), PLAN),
        (completion([{"type": "refusal", "refusal": SAID}]), ""),
        (completion(None, refusal=SAID), ""),
        (completion(f"<thinking>{PLAN}</thinking>\n{SAID}"), PLAN),
        (completion(f"[THINK]{PLAN}[/THINK]{SAID}"), PLAN),
    ]

    async def ask():
        model = model_on(route, provider.url)
        try:
            for answer, reasoning in cases:
                provider.on["m"] = lambda request, answer=answer: answer
                reply = await model.complete(Request([Message("user", "Does glass flow?")]))
                split_thinking(reply)
                assert (reply.text.strip(), reply.reasoning) == (SAID, reasoning)
        finally:
            await model.close()

    asyncio.run(ask())
