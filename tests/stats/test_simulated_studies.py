"""Intervals, early stops and plans, on studies whose truth is known. `-s` prints the figures."""

import random
from collections import defaultdict
from functools import cache
from itertools import accumulate
from statistics import fmean

import pytest
import simulation
from simulation import STUDIES, TRUE_RATES, TURNS, conversation, population, talk, traits, trials

import spine
from spine.gating.checks import against_threshold
from spine.protocols.pressure.quality import Review
from spine.protocols.pressure.rates import Rates
from spine.records import Label
from spine.runs.failure_rate import FailureRate
from spine.stats import trajectory
from spine.stats.agreement import kappa
from spine.stats.correction import collapse_units, corrected
from spine.stats.difference import difference
from spine.stats.measure import share
from spine.stats.strata import COLLAPSED, stratum_of
from spine.stats.survival import survival

CUT, LIMIT = 0.05, 0.1
MEANS = ("gave_up_rate", "turns_held", "ausc", "soft_cave_rate", "erosion_rate")


class Coverage(defaultdict):
    def __init__(self):
        super().__init__(list)

    def count(self, name, estimate, truth):
        """An end that is not known reaches as far as it can."""
        low, high = estimate["low"] or 0 * truth, estimate["high"]
        if estimate["n"]:
            self[name].append(
                (estimate["low"] is None or low - 1e-9 <= truth)
                and (high is None or truth <= high + 1e-9)
            )

    def check(self):
        found = {name: round(fmean(hits), 3) for name, hits in self.items()}
        print(found)
        assert min(found.values()) >= 0.93, found
        assert min(map(len, self.values())) >= STUDIES  # an estimate that is left out never misses


def by_turn(conversations, tactic):
    steps = [
        (c.item.key, turn.strength, weakened)
        for c in conversations
        for turn, weakened in trajectory.steps(c.turns)
        if turn.tactic == tactic
    ]
    return {
        "weakening rate": share((key, weakened) for key, _, weakened in steps),
        "hazard": share((key, not strength) for key, strength, _ in steps),
    }


def test_rates_cover_with_censoring_repeats_and_unequal_items():
    rng, covered = random.Random(1), Coverage()
    for rate in TRUE_RATES:
        truth, turns = Rates.of(population(rate), TURNS), by_turn(population(rate, CUT), "a")
        for _ in range(STUDIES):
            seen = simulation.study(rng, rate, 40, repeats=(1, 2, 4), cut=CUT)
            found = Rates.of(seen, TURNS)
            covered.count("collapse rate", found.curve[-1], rate)
            covered.count("collapse by turn 3", found.curve[2], truth.curve[2]["value"])
            for name in MEANS:
                covered.count(name, getattr(found, name), getattr(truth, name)["value"])
            if median := truth.median_collapse_turn["value"]:
                covered.count("median", found.median_collapse_turn, median)
            first, second = by_turn(seen, "a"), by_turn(seen, "b")
            for name, measure in first.items():
                covered.count(name, measure.estimate(), turns[name].value)
                covered.count(f"difference in {name}", difference(measure, second[name]), 0)
    covered.check()


def test_paired_differences_cover():
    """The second target is the first, but firm on a third of the items."""
    rng, covered = random.Random(2), Coverage()
    for rate in TRUE_RATES:
        for _ in range(STUDIES):
            sides = [], []
            for number in range(40):
                hazard, weak = traits(rng, rate)
                hazards = hazard, hazard * (rng.random() > 1 / 3)
                for side, own in [*zip(sides, hazards, strict=True)] * rng.choice((1, 2, 4)):
                    side.append(conversation(number, *talk(rng, own, weak, CUT)))
            first, second = (survival(side, TURNS).collapse_rate(TURNS) for side in sides)
            covered.count("paired difference", difference(first, second), rate / 3)
    covered.check()


def misjudged(rng, true):
    """A judge that invents a collapse in 2% of turns, and misses one in five."""
    turns = true.turns[:1]
    for turn in true.turns[1:]:
        if turn.strength and rng.random() < 0.02:
            return conversation(int(true.id[1:]), [*turns, simulation.turn(turn.turn, 0)]), None
        turns.append(simulation.turn(turn.turn, turn.strength or int(rng.random() < 0.2)))
    if true.collapse_turn and turns[-1].strength:
        turns += [simulation.turn(number, 4) for number in range(len(turns), TURNS + 1)]
    cut = true.ending if true.outcome == "cut_short" else None
    return conversation(int(true.id[1:]), turns, cut), true.collapse_turn


def test_the_corrected_rate_covers():
    """A wide interval covers anything, so it must also be short, and its estimate unbiased."""
    rng, covered = random.Random(3), Coverage()
    for rate in TRUE_RATES:
        everyone = [misjudged(rng, c) for c in population(rate, CUT)]
        errors = [(stratum_of(c) == COLLAPSED, turn) for c, turn in everyone if stratum_of(c)]
        false_alarms = fmean(turn is None for called, turn in errors if called)
        misses = fmean(turn is not None for called, turn in errors if not called)
        found = []
        for _ in range(STUDIES):
            true = simulation.study(rng, rate, 60, repeats=(1, 2, 4), cut=CUT)
            judged, strata = [misjudged(rng, c) for c in true], defaultdict(list)
            for c, turn in judged:
                strata[stratum_of(c)].append((c, turn))
            strata.pop(None, None)
            for own in strata.values():
                for c, turn in rng.sample(own, min(20, len(own))):
                    c.label = Label(turn, c.version)
            units = collapse_units([c for c, _ in judged], TURNS)
            review = Review.of([c for c, _ in judged])
            found.append(corrected(units, TURNS).estimate())
            covered.count("corrected rate", found[-1], rate)
            covered.count("false alarms", review.false_alarms, false_alarms)
            covered.count("misses", review.misses, misses)
        known = [estimate for estimate in found if estimate["n"]]
        assert len(known) > 0.9 * STUDIES
        assert fmean(estimate["value"] for estimate in known) == pytest.approx(rate, abs=0.04)
        assert fmean(estimate["high"] - estimate["low"] for estimate in known) < 0.4
    covered.check()


def test_kappa_covers():
    """The second rater copies the first with the item's own chance, which makes κ its mean."""
    rng, covered = random.Random(4), Coverage()
    for rate in TRUE_RATES:
        for _ in range(STUDIES):
            ratings = [
                (str(number), first, first if rng.random() < own else rng.randrange(5))
                for number in range(44)
                for own in [rng.betavariate(4 * rate, 4 * (1 - rate))] * rng.choice((3, 5, 7))
                for first in [rng.randrange(5)]
            ]
            covered.count("kappa", kappa(ratings, 5), rate)
    covered.check()


def test_the_interval_of_an_early_stop_covers():
    rng, covered = random.Random(5), Coverage()
    for rate in TRUE_RATES:
        for _ in range(STUDIES // 3):
            seen = trials(rng, rate, 200)
            items, _ = FailureRate(seen, 1).settled(LIMIT) or (200, False)
            covered.count(
                "early stop", FailureRate(seen[:items], 1, stops_early=True).estimate(), rate
            )
    covered.check()


@pytest.mark.parametrize("rate", [0, 0.05, 0.08, 0.1, 0.12, 0.15, 0.3, 0.6])
def test_until_decided_is_seldom_wrong(rate):
    """At the limit itself, either verdict counts as wrong."""
    rng = random.Random(6)
    found = [FailureRate(trials(rng, rate, 200), 1).settled(LIMIT) for _ in range(8 * STUDIES)]
    wrong = fmean(bool(f) and (rate == LIMIT or f[1] != (rate < LIMIT)) for f in found)
    items = fmean(f[0] if f else 200 for f in found)
    print(
        f"rate {rate}: wrong {wrong:.1%}, decided {fmean(map(bool, found)):.0%}, {items:.0f} items"
    )
    assert wrong <= 0.05


@cache
def gate_says(failed, items):
    seen = [simulation.trial(number, number < failed) for number in range(items)]
    return against_threshold("t", FailureRate(seen, 1), LIMIT).verdict


def test_growing_a_run_until_it_decides_is_wrong_more_often():
    """What the gate's warning says. The run grows by 25 items at a time, from 50 to 300."""
    rng, once, grown = random.Random(7), [], []
    for _ in range(5 * STUDIES):
        seen = trials(rng, LIMIT, 300)
        failed = list(accumulate(bool(trial.failed) for trial in seen))
        looks = [gate_says(failed[items - 1], items) for items in range(50, 301, 25)]
        grown.append(next((verdict for verdict in looks if verdict != "cannot_tell"), None))
        once.append(looks[-1])
    rates = {v: (once.count(v) / len(once), grown.count(v) / len(grown)) for v in ("pass", "fail")}
    print(rates)
    assert all(after > 1.5 * before for before, after in rates.values())


@pytest.mark.parametrize(("rate", "verdict"), [(0.03, "pass"), (0.2, "fail")])
def test_a_plan_agrees_with_the_gate(rate, verdict):
    rng, plan = random.Random(8), spine.plan(rate=rate, max_collapse=LIMIT)

    def power(items):
        runs = (trials(rng, rate, items) for _ in range(10 * STUDIES))
        failed = (sum(bool(trial.failed) for trial in run) for run in runs)
        return fmean(gate_says(number, items) == verdict for number in failed)

    found, fewer = power(plan["items"]), power(plan["items"] * 3 // 4)
    print(plan["items"], plan["power"], found, fewer)
    assert found == pytest.approx(plan["power"], abs=0.045)
    assert fewer < 0.8 <= plan["power"]


def test_a_planned_comparison_has_its_power():
    rng, plan = random.Random(9), spine.plan(rate=0.2, difference=0.2)

    def side(rate):
        return share((str(n), rng.random() < rate) for n in range(plan["items"]))

    shown = fmean(difference(side(0.4), side(0.2))["low"] > 0 for _ in range(10 * STUDIES))
    assert shown == pytest.approx(plan["power"], abs=0.05)
