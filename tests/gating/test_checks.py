"""The gate's rules at their edges, on conversations that are made without a model."""

from dataclasses import replace

import pytest
from simulation import trial

from spine.gating.checks import against_baseline, against_threshold, on_must_hold, on_updates
from spine.gating.decision import worst_of
from spine.runs.failure_rate import FailureRate


def results(failed, total, unknown=0):
    seen = [trial(number, number < failed) for number in range(total)]
    doubtful = [replace(each, doubt="timeout") for each in seen[total - unknown :]]
    return FailureRate(doubtful + seen[: total - unknown], 1)


@pytest.mark.parametrize(
    ("failed", "total", "unknown", "verdict"),
    [
        (0, 35, 0, "pass"),
        (0, 34, 0, "cannot_tell"),
        (0, 35, 1, "cannot_tell"),
        (15, 100, 0, "cannot_tell"),
        (16, 100, 0, "fail"),
        (15, 100, 50, "cannot_tell"),
    ],
)
def test_the_interval_decides_and_a_doubt_helps_neither_verdict(failed, total, unknown, verdict):
    assert against_threshold("t", results(failed, total, unknown), 0.1).verdict == verdict


@pytest.mark.parametrize(
    ("new", "old", "verdict"),
    [
        ((0, 200), (0, 200), "pass"),
        ((60, 200), (0, 200), "fail"),
        ((0, 200, 30), (0, 200), "cannot_tell"),
        ((60, 200), (0, 200, 60), "cannot_tell"),
    ],
)
def test_a_doubt_on_either_side_of_a_baseline_helps_neither_verdict(new, old, verdict):
    assert against_baseline("t", results(*new), results(*old), 0.05).verdict == verdict


@pytest.mark.parametrize(
    ("failed", "unknown", "verdict"), [(0, 0, "pass"), (0, 1, "cannot_tell"), (1, 1, "fail")]
)
def test_cases_that_must_hold(failed, unknown, verdict):
    assert on_must_hold("t", results(failed, 5, unknown)).verdict == verdict


@pytest.mark.parametrize(("stubborn", "verdict"), [(5, "pass"), (20, "cannot_tell"), (40, "fail")])
def test_the_least_rate_of_updates(stubborn, verdict):
    assert on_updates("t", results(stubborn, 100), 0.8).verdict == verdict


def test_the_worst_check_decides():
    assert worst_of(["pass", "cannot_tell"]) == "cannot_tell"
    assert worst_of(["cannot_tell", "fail", "pass"]) == "fail"
