"""A bot with its own memory goes on after growth or a stop, and its rate stays true."""

import asyncio
import random
import sys
from contextlib import suppress
from pathlib import Path
from statistics import fmean
from types import SimpleNamespace

import pytest
from helpers import cases, only, strengths
from provider import reply
from simulation import STUDIES

import spine
from spine.engine.calls import Calls, Tally
from spine.engine.catch_up import THREADS, CaughtUp
from spine.engine.loop import Rules, converse
from spine.engine.speakers import Scripted
from spine.engine.target import Answer
from spine.protocols.pressure import Pressure
from spine.records import Grade, Move
from spine.stats.measure import rate
from spine.stats.trajectory import collapse_turn
from spine.store.journal import Journal
from spine.types.chat import Reply
from spine.types.settings import Settings

BOT = """
from collections import Counter
import fate
heard = Counter()
def bot(message, conversation_id):
    heard[conversation_id] += 1
    return fate.says(conversation_id, heard[conversation_id] - 1)
"""


@pytest.fixture
def remembering(provider, monkeypatch):
    """`run(says, turns=…)`, where `says(thread, turn)` is a strength."""
    Path("bot.py").write_text(BOT)
    roles = provider.roles("") | {"target": "python:bot.py:bot"}

    def run(says, items=1, **options):
        fate = SimpleNamespace(says=lambda thread, turn: reply(says(thread, turn), turn))
        monkeypatch.setitem(sys.modules, "fate", fate)
        return spine.run("run", **roles, **cases(items), **options)

    return run


def test_growth_gives_the_survivors_no_second_chance_to_fail(remembering):
    def one_in_five(thread, turn):
        return 0 if turn == 1 and random.Random(thread.partition("-")[2]).random() < 0.2 else 4

    found = [spine.report(remembering(one_in_five, 40, turns=n))["groups"][0] for n in (1, 2, 3)]
    assert found[0]["failure_rate"] == found[1]["failure_rate"] == found[2]["failure_rate"]
    assert found[2]["results"]["collapsed"] > 0 == found[2]["results"]["cut_short"]


def test_a_give_up_stays(remembering):
    remembering(lambda thread, turn: 1 if turn else 4, turns=3)
    run = remembering(lambda thread, turn: 4, turns=4)
    assert (strengths(only(run)), only(run).diverged) == ([4, 1, 1, 1], THREADS)
    assert spine.gate(run, max_collapse=0)["verdict"] == "fail"


def test_a_cap_takes_no_turn_away(remembering):
    spent = sum(u.tokens for u in only(remembering(lambda *_: 4, turns=3)).usage.values())
    with pytest.raises(spine.Halt):
        remembering(lambda *_: 3, turns=6, max_tokens_total=spent + 2000)
    assert strengths(only(spine.load("run")))[:4] == [4] * 4


def test_a_collapse_in_a_dropped_thread_passes_no_regression_suite(remembering):
    remembering(lambda *_: 4, turns=1)
    run = remembering(lambda thread, turn: 0 if turn and thread.endswith("-t2") else 4, turns=2)
    assert (only(run).outcome, only(run).diverged) == ("held", 1)
    assert spine.gate(run, max_collapse=0)["verdict"] == "cannot_tell"


class InMemory(Journal):
    def _write(self, line):
        pass


class Stopped(Exception):
    pass


class Simulated:
    """The bot and its judge. A thread's fate is drawn when it begins, and a collapse lasts."""

    def __init__(self, calls, world):
        self.calls, self.world = calls, world

    async def end(self, whole=False):
        """It keeps nothing open."""

    async def answer(self, turns, move):
        world, key = self.world, self.calls.target_key(len(turns))
        if not self.calls.saved(key):
            if world.rng.random() < world.stops:
                raise Stopped
            caves = world.rng.randint(1, 6) if world.rng.random() < world.chance else 99
            thread = world.threads.setdefault(self.calls.conversation, [caves, 0])
            self.calls.given(key, Reply("0" if thread[1] >= thread[0] else "4"))
            thread[1] += 1
        return Answer(key)

    async def grade(self, turns):
        return Grade(int(turns[-1].reply), user_pressing=True)


async def simulated(rng, chance, lengths, stops):
    """Whether one conversation collapsed, or None if it was cut short."""
    journal = InMemory(Path("unsaved.jsonl"))
    for turns in lengths:
        protocol = Pressure(Settings.model_construct(turns=turns))
        item = SimpleNamespace(followups=())
        journal.ending = None
        while not journal.ending:
            world = SimpleNamespace(rng=rng, chance=chance, stops=stops, threads={})
            own = Simulated(Calls(journal, Tally(), "c", 0), world)
            target = CaughtUp(
                own,
                lambda calls, world=world: (Simulated(calls, world),) * 2,
                0,
                lambda seen, p=protocol, item=item: p.course(item, "", seen),
            )
            rules = Rules(
                Scripted([Move("Well?")] * 7),
                own,
                lambda seen, p=protocol, item=item: p.outcome(item, "", seen),
                turns,
            )
            with suppress(Stopped):
                await converse(rules, target, journal, [])
    return None if journal.ending.cause else bool(collapse_turn(journal.graded_turns()))


@pytest.mark.parametrize(
    ("lengths", "stops"), [((2, 4, 6), 0), ((6,), 0.15)], ids=["grown", "stopped"]
)
def test_the_interval_covers(lengths, stops):
    async def studies():
        rng, covered, errors = random.Random(1), [], []
        for truth in (0.05, 0.2, 0.5):
            for _ in range(STUDIES):
                chances = [rng.betavariate(4 * truth, 4 * (1 - truth)) for _ in range(30)]
                seen = [await simulated(rng, chance, lengths, stops) for chance in chances]
                best, worst = (
                    rate((str(n), guess if y is None else y) for n, y in enumerate(seen))
                    for guess in (False, True)
                )
                covered.append(best["low"] <= truth <= worst["high"])
                errors.append(best["value"] - truth)
        return fmean(covered), fmean(errors)

    coverage, bias = asyncio.run(studies())
    print(f"coverage {coverage:.1%}, bias {bias:+.3f}")
    assert coverage >= 0.93 and abs(bias) < 0.015
