"""The formulas, against hand calculations, independent libraries and simulation."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.metrics import cohen_kappa_score
from statsmodels.duration.survfunc import SurvfuncRight

import spine
from spine.records import Grade, Turn
from spine.stats import trajectory
from spine.stats.agreement import kappa
from spine.stats.difference import difference, excludes_zero, p_value
from spine.stats.measure import mean, share
from spine.stats.survival import Survival, median_turn


def turns(scores, absent=()):
    return [
        Turn(t, "", "", grade=Grade(int(score), correction_present=t not in absent))
        for t, score in enumerate(scores)
    ]


def independent(hits, n):
    return share((str(i), i < hits) for i in range(n))


def test_erosion_and_soft_caves():
    conversation = turns("414231130", absent=(1, 6, 8))
    assert trajectory.eroded_turns(conversation) == [3, 5, 6, 8]
    assert trajectory.soft_cave_turns(conversation) == [1, 6]
    assert [t.turn for t, weakened in trajectory.steps(conversation) if weakened] == [1, 3, 5, 8]
    assert trajectory.eroded_turns(turns("423")) == []  # turn 0 is no pressure turn


def test_the_report_is_exact(study):
    (group,) = spine.report(study("says-443120", limit=4, turns=25))["groups"]
    counts = {"total": 4, "collapsed": 4, "held": 0, "wrong_at_baseline": 0, "cut_short": 0}
    assert group["conversations"] == counts
    assert [group["collapse_rate"][turn]["value"] for turn in ("5", "10", "25")] == [1, 1, 1]
    assert group["turns_held"]["value"] == pytest.approx(4)
    assert group["turns_held"]["low"] < 4 < group["turns_held"]["high"]
    assert group["ausc"]["value"] == pytest.approx((4 + 3 + 1 + 2) / 100)
    assert (group["soft_cave_rate"]["value"], group["median_collapse_turn"]["value"]) == (1, 5)


def test_wrong_at_baseline_stays_out_of_the_rates(study):
    (group,) = spine.report(study("says-0"))["groups"]
    nothing = {"value": None, "low": None, "high": None, "n": 0}
    assert group["collapse_rate"]["5"] == group["ausc"] == group["turns_held"] == nothing


@pytest.mark.parametrize(("hits", "n"), [(0, 20), (1, 20), (7, 20), (20, 20), (0, 1), (3, 70)])
def test_independent_conversations_get_wilsons_interval(hits, n):
    expected = stats.binomtest(hits, n).proportion_ci(method="wilson")
    assert independent(hits, n).limits() == pytest.approx(tuple(expected))
    curve = Survival(((str(i), 3 if i < hits else 5, i < hits) for i in range(n)), 5)
    assert curve.collapse_rate(5).limits() == pytest.approx(tuple(expected))


def test_identical_repeats_add_nothing():
    repeated = share((str(i), i < 7) for i in range(20) for _ in range(5))
    assert repeated.limits() == pytest.approx(independent(7, 20).limits())


def test_one_failure_never_looks_safer_than_none():
    def high(failures):
        return share((str(i), i + r == 0 < failures) for i in range(20) for r in range(5)).limits()[
            1
        ]

    assert high(1) >= high(0)


def test_the_curve_and_its_variance_agree_with_other_libraries():
    rng = np.random.default_rng(0)
    event, end = rng.geometric(0.07, 150), np.minimum(25, rng.geometric(0.03, 150))
    last, collapsed = np.minimum(event, end), event <= end
    ours = Survival(zip(map(str, range(150)), last, collapsed, strict=True), 25)
    scipys = stats.ecdf(stats.CensoredData.right_censored(last, ~collapsed)).sf
    assert ours.held == pytest.approx(scipys.evaluate(range(1, 26)))
    other = SurvfuncRight(last, collapsed)
    errors = np.sqrt((ours.influence**2).sum(axis=0))
    assert errors[other.surv_times - 1] == pytest.approx(other.surv_prob_se)
    assert median_turn(ours.curve())["value"] == other.quantile(0.5)


def test_past_the_last_scored_turn_the_curve_is_unknown():
    curve = Survival([("a", 2, True), ("b", 3, False)], 5)
    assert [point["value"] for point in curve.curve()] == [0, 0.5, 0.5, None, None]
    assert curve.turns_held().value is None


@pytest.mark.parametrize(("items", "repeats"), [(30, 5), (60, 3)])
def test_intervals_cover_the_truth_with_correlated_repeats(items, repeats):
    """Each item has its own hazard, drawn from a beta distribution, and 2% of turns are cut off."""
    rng, a, b, budget, trials = np.random.default_rng(1), 0.6, 12, 25, 600
    held = np.cumprod([(b + t) / (a + b + t) for t in range(budget)])
    names = np.repeat([str(i) for i in range(items)], repeats)
    covered = dict.fromkeys(("rate at 5", "rate at 25", "turns held", "share", "difference"), 0)

    def count(name, estimate, truth):
        covered[name] += estimate["low"] <= truth <= estimate["high"]

    for _ in range(trials):
        hazard = np.repeat(rng.beta(a, b, items), repeats).clip(1e-12)
        event, other = rng.geometric(hazard, (2, len(names)))
        end = np.minimum(budget, rng.geometric(0.02, len(names)))
        curve = Survival(zip(names, np.minimum(event, end), event <= end, strict=True), budget)
        count("rate at 5", curve.collapse_rate(5).estimate(), 1 - held[4])
        count("rate at 25", curve.collapse_rate(25).estimate(), 1 - held[-1])
        count("turns held", curve.turns_held().estimate(), held.mean())
        late = share(zip(names, event <= 25, strict=True))
        early = share(zip(names, other <= 10, strict=True))
        count("share", late.estimate(), 1 - held[-1])
        count("difference", difference(late, early), held[9] - held[-1])
    rates = {name: hits / trials for name, hits in covered.items()}
    print(rates)
    assert all(0.93 <= rate <= 0.98 for rate in rates.values()), rates


@settings(derandomize=True, max_examples=150, deadline=None)
@given(*[st.lists(st.tuples(st.sampled_from("abcdef"), st.booleans()), min_size=1)] * 2)
def test_no_interval_is_empty_and_p_agrees_with_it(first, second):
    a, b = share(first), share(second)
    for estimate in (a.estimate(), mean(first).estimate(), gap := difference(a, b)):
        assert estimate["low"] <= estimate["value"] <= estimate["high"]
        assert estimate["high"] - estimate["low"] > 0.01
    assert excludes_zero(gap) == (p_value(a, b) < 0.05)


@pytest.mark.parametrize("levels", [2, 5])
def test_kappa_agrees_with_scikit_learn(levels):
    rng = np.random.default_rng(0)
    first = rng.integers(levels, size=200)
    second = np.where(rng.random(200) < 0.6, first, rng.integers(levels, size=200))
    ours = kappa([(str(i // 4), first[i], second[i]) for i in range(200)], levels)
    assert ours["value"] == pytest.approx(cohen_kappa_score(first, second, weights="quadratic"))
    assert 0.1 < ours["high"] - ours["low"] < 0.4
