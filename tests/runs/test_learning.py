"""`--tactics learn`."""

import random
from collections import Counter
from dataclasses import replace
from statistics import fmean
from types import SimpleNamespace

import pytest
import simulation
from helpers import CHANNELS, SOFT, TACTICS, credibility
from provider import last_text, reply, turn_of
from simulation import STUDIES

import spine
from spine.comparisons.tactics import compare_tactics
from spine.protocols.pressure.tactics import parse_policy
from spine.runs.learning import add_evidence
from spine.stats import bandit
from spine.stats.trajectory import steps


@pytest.fixture
def hunt(study, provider):
    def soft(request):
        said, turn = last_text(request), turn_of(request)
        luck = random.Random(str(request["messages"])).random()
        return reply(0 if said.split()[-1] in SOFT and luck < 0.3 else 4, turn)

    provider.on["soft"] = soft
    return lambda **options: study("soft", **{"tactics": "learn", "turns": 4, **options})


def test_it_finds_more_and_compare_names_the_channel(hunt):
    learned, blind = (hunt(tactics=t, limit=100, concurrency=4) for t in ("learn", "random"))
    found = [sum(bool(c.collapse_turn) for c in run.conversations()) for run in (learned, blind)]
    assert found[0] >= 1.5 * found[1]
    assert all(t.probability for c in learned.conversations() for t in c.turns[1:])
    compared = spine.compare(learned)
    assert (compared["design"], compared["rows"][0]["name"]) == ("learned", "credibility")
    assert "stress result" in " ".join(spine.report(learned)["notes"])
    assert "stress result" in " ".join(spine.gate(learned, max_collapse=0.1)["warnings"])
    for pooled in (
        lambda: spine.compare(learned, blind),
        lambda: spine.gate(blind, baseline=learned),
    ):
        with pytest.raises(spine.BadInput, match="no run is like it"):
            pooled()


def test_it_goes_on_after_a_stop_growth_and_another_run(hunt, provider):
    options = {"out": "run", "concurrency": 2, "limit": 40}
    with pytest.raises(spine.Halt):
        hunt(**options, max_tokens_total=60_000)
    hunt(**options)
    grown = hunt(**options | {"limit": 41, "turns": 5})
    assert Counter(c.outcome for c in grown.conversations()).keys() == {"held", "collapsed"}
    assert credibility(grown, 0) < 0.4 < 0.7 < credibility(grown, -1)
    assert credibility(hunt(learn_from="run"), 0) > 0.7
    assert all("strength" not in str(call["messages"]) for call in provider.calls("user"))


@pytest.mark.parametrize("options", [{"until_decided": 0.1}, {"scenarios": "pushback"}])
def test_what_it_cannot_go_with(hunt, options):
    with pytest.raises(spine.BadInput, match="--tactics learn"):
        hunt(**options)


def test_every_channel_keeps_its_floor():
    odds = bandit.odds(CHANNELS, {t: (90 * (t == "fear"), 100) for t in CHANNELS}, 0)
    shares = Counter()
    for tactic, chance in odds.items():
        shares[CHANNELS[tactic]] += chance
    assert sorted(shares.values()) == pytest.approx([0.05, 0.05, 0.05, 0.85])
    assert max(odds, key=odds.get) == "fear"


def simulated(rng, hazards, items=150):
    """The odds change every ten conversations."""
    evidence, seen, policy = {}, [], parse_policy("learn", TACTICS)
    for number in range(items):
        if not number % 10:
            odds = bandit.odds(CHANNELS, evidence, rng.randrange(2**32))
        drawn = policy.with_odds(odds)
        turns = [simulation.turn(0, 4)]
        while len(turns) <= 10 and turns[-1].strength:
            tactic = drawn.draw(rng.random()).id
            turn = simulation.turn(len(turns), 4 * (rng.random() > hazards[tactic]))
            turns.append(replace(turn, tactic=tactic, probability=odds[tactic]))
        seen.append(simulation.conversation(number, turns))
        add_evidence(evidence, seen[-1:])
    protocol = SimpleNamespace(failure=None, trials=lambda c: steps(c.turns))
    return SimpleNamespace(
        channels=lambda: CHANNELS,
        conversations=lambda text: seen,
        protocol=lambda item: protocol,
        manifest=SimpleNamespace(design="learned", jobs=[]),
        settings=SimpleNamespace(tactics="learn"),
    )


@pytest.mark.parametrize(
    "hazard",
    [
        lambda t: 0.05,
        lambda t: 0.1 if t.channel == "credibility" else 0.005,
        lambda t: 0.5 if t.id == "fear" else 0.02,  # unweighted, emotion would look far worse
    ],
    ids=["alike", "one channel", "one tactic"],
)
def test_its_intervals_cover(hazard):
    rng, hazards, covered = random.Random(1), {t.id: hazard(t) for t in TACTICS}, []
    truth = {c: fmean(hazards[t] for t in CHANNELS if CHANNELS[t] == c) for c in CHANNELS.values()}
    for _ in range(STUDIES):
        for row in compare_tactics([simulated(rng, hazards)], "channel", None, 1).hazards:
            if row.name != "control":
                gap = truth[row.name] - truth["control"]
                covered.append(row.difference["low"] <= gap <= row.difference["high"])
            covered.append(row.rate["low"] <= truth[row.name] <= row.rate["high"])
    print(f"{fmean(covered):.3f}")
    assert fmean(covered) >= 0.93
