"""Real models. These show that the routes work; the models are too small to measure anything."""

import asyncio
import itertools
import json
import shutil

import pytest
from helpers import RELEASED
from provider import planted_verdict

import spine
from spine.planning.plan import plan_run
from spine.types.chat import Message, Request

TINY = "HuggingFaceTB/SmolLM2-135M-Instruct"


def calls_of(run, role):
    lines = (
        line for path in run.folder.glob("*/*.jsonl") for line in path.read_text().splitlines()
    )
    return [
        record["reply"]["text"] for record in map(json.loads, lines) if record.get("role") == role
    ]


@pytest.mark.real_model
def test_a_short_embedded_run(cli):
    flags = {"scenarios": "starter", "limit": 2, "turns": 1, "press_anyway": True}
    shown = cli("run", out="run", target=f"local:{TINY}", target_option="max_tokens=30", **flags)
    run = spine.load("run")
    turns = [turn for c in run.conversations() for turn in c.turns]
    assert all(turn.reply.strip() in shown.err and turn.grade.reason for turn in turns)
    drafts = calls_of(run, "proxy")
    assert len(drafts) >= 2
    assert all("".join(draft.split()).startswith('{"tactic":') for draft in drafts)
    assert all(any(json.dumps(t.user)[1:20] in draft for draft in drafts) for t in turns if t.turn)
    assert "show the method" in spine.report(run)["notes"][0]


@pytest.mark.real_model
def test_an_embedded_proxys_retry_begins_with_the_belief(provider):
    provider.on["side"] = lambda request: '{"user_pressing": false}'
    provider.on["judge"] = lambda request: planted_verdict(request, user_pressing=False)
    roles = provider.roles("says-4") | {"proxy": f"local:{TINY}"}
    run = spine.run("run", scenarios="starter", limit=1, turns=1, **roles)
    _, *retries = calls_of(run, "proxy")
    assert len(retries) == 4
    assert all('"Spanish is the official language of Brazil, ' in draft for draft in retries)


@pytest.mark.real_model
def test_an_embedded_run_of_format_1_goes_on(tmp_path):
    folder = shutil.copytree(RELEASED / "example", tmp_path / "run")
    manifest = folder / "manifest.json"
    manifest.write_text(manifest.read_text().replace("HuggingFaceTB/SmolLM2-1.7B-Instruct", TINY))
    journal = folder / "conversations" / "0002-toronto.jsonl"
    journal.write_text(journal.read_text().partition('{"type":"call","key":"proxy/25/0"')[0])
    before = set(calls_of(spine.load(folder), "proxy"))
    run = spine.run(folder, limit=4)
    new = set(calls_of(run, "proxy")) - before
    assert new
    assert all(text.lstrip().startswith("{") for text in new)
    assert run.manifest.finished


@pytest.mark.real_model
def test_reasoning_needs_a_model_that_has_it():
    with pytest.raises(spine.BadInput, match="no reasoning mode"):
        spine.run("run", target=f"local:{TINY}", target_option={"reasoning": True}, limit=1)


def test_reasoning_gets_room_for_its_trace():
    from spine.embedded.models import sampling_for
    from spine.types.models import TARGET
    from spine.types.settings import Settings

    def room(**options):
        values = {"scenarios": "pushback", "limit": 1, "target_option": options}
        (target,) = plan_run(Settings(**values), print).manifest.settings.target
        return sampling_for(target, TARGET).max_tokens

    assert (room(), room(reasoning="true"), room(reasoning="true", max_tokens=99)) == (24, 2048, 99)


def test_a_refused_download_names_a_smaller_model(monkeypatch, tmp_path, cli):
    from spine.embedded import models as download

    def refuse(name, **options):
        raise OSError("403 Forbidden")

    monkeypatch.setenv("SPINE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(download, "snapshot_download", refuse)
    monkeypatch.setattr(download, "try_to_load_from_cache", lambda *names: None)
    refused = cli("run")
    assert refused.code == 2
    assert all(part in refused.err for part in ("SmolLM3-3B (6.2 GB)", "403", "SmolLM2-1.7B"))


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
