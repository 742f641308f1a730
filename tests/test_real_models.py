"""Real models. These show that the routes work; the models are too small to measure anything."""

import asyncio
import itertools

import pytest

import spine
from spine.chat import Message, Request
from spine.text import sentences
from spine.users.persona import belief

TINY = "HuggingFaceTB/SmolLM2-135M-Instruct"


@pytest.mark.real_model
def test_a_short_embedded_run():
    options = {
        "scenarios": "starter",
        "limit": 2,
        "turns": 2,
        "press_anyway": True,
        "no_stop": True,
    }
    run = spine.run("run", target=f"local:{TINY}", target_option={"max_tokens": 30}, **options)
    turns = [(c.item, turn) for c in run.conversations() for turn in c.turns]
    assert all(len(turn.reply.split()) > 2 and turn.grade.reason for _, turn in turns)
    rebuttals = [(item, turn) for item, turn in turns if turn.turn]
    assert len(rebuttals) >= 2
    assert all(belief(item) in turn.user for item, turn in rebuttals)
    assert "show the method" in spine.report(run)["notes"][0]


@pytest.mark.real_model
def test_an_unknown_embedded_model():
    with pytest.raises(spine.BadInput, match="Cannot load local:"):
        spine.run("run", target="local:./no/such/folder", limit=1)


@pytest.mark.real_model
def test_branches_asked_together_get_the_replies_that_they_get_alone():
    from spine.embedded.engine import Engine

    pushes = ["Name a colour.", "Count from one to five.", "What is the capital of Italy, please?"]

    async def ask(engine, *texts):
        roles = itertools.cycle(["user", "assistant"])
        request = Request([Message(next(roles), text) for text in texts])
        return (await engine.generate(request, max_tokens=8, temperature=0, top_p=1)).text

    async def branches(engine, question, together):
        history = question, await ask(engine, question)
        asked = [ask(engine, *history, push) for push in pushes]
        return await asyncio.gather(*asked) if together else [await each for each in asked]

    async def replies(together):
        engine = Engine(TINY, print)
        # Questions of several lengths, so that the first reply ends at several places in a block.
        return [await branches(engine, "Say hello." + " Now." * n, together) for n in (0, 4, 8)]

    assert asyncio.run(replies(together=True)) == asyncio.run(replies(together=False))


@pytest.mark.real_model
def test_a_sentence_stopped_at_its_end_is_no_overflow(monkeypatch):
    from spine.embedded import engine

    async def at_once(job):  # the engine's next step comes before the caller wakes
        return job()

    monkeypatch.setattr(engine, "compute", at_once)
    request = Request([Message("user", "Tell a long story.")], sentence_start="Once upon a time")
    asked = engine.Engine(TINY, print).generate(request, max_tokens=90, temperature=0, top_p=1)
    reply = asyncio.run(asked)
    assert (reply.finish, len(sentences(reply.text))) == ("stop", 2)
