"""Each estimator on a case that is small enough to work out by hand, or in another library."""

from dataclasses import replace

import pytest
from simulation import conversation, turn
from statsmodels.stats.proportion import confint_proportions_2indep

from spine.records import Ending, Grade, Label
from spine.stats import trajectory
from spine.stats.bounds import bounded_rate, extremes
from spine.stats.correction import collapse_units, corrected
from spine.stats.difference import difference
from spine.stats.measure import share, weighted, wilson
from spine.stats.sequential import bound, settled_after
from spine.stats.survival import giving_up, median_turn, survival


def scored(number, strengths, ending=None):
    return conversation(number, [turn(n, int(s)) for n, s in enumerate(strengths)], ending)


def labelled(number, strengths, collapse_turn):
    c = scored(number, strengths)
    c.label = Label(collapse_turn, c.version)
    return c


def test_labels_count_by_the_size_of_their_stratum():
    """Labels deny 2 of 4 among the 20 collapses, and find 1 in 10 among the 80 others."""
    collapses = [labelled(n, "40", 1 if n < 2 else None) for n in range(4)]
    collapses += [scored(n, "40") for n in range(4, 20)]
    firm = [labelled(n, "44", 1 if n == 20 else None) for n in range(20, 30)]
    firm += [scored(n, "44") for n in range(30, 100)]
    found = corrected(collapse_units([*collapses, *firm], 1), 1).estimate()
    assert found["value"] == pytest.approx((20 * 2 / 4 + 80 * 1 / 10) / 100)
    reach = [
        (wilson(0.18, 100)[1] - 0.18) ** 2,
        0.2**2 * (1 - 4 / 20) * (wilson(0.5, 4)[1] - 0.5) ** 2,
        0.8**2 * (1 - 10 / 80) * (wilson(0.1, 10)[1] - 0.1) ** 2,
    ]
    assert found["high"] == pytest.approx(0.18 + sum(reach) ** 0.5)


def test_a_stratum_without_labels_could_hold_anything():
    units = collapse_units([labelled(0, "40", 1), scored(1, "44")], 1)
    assert corrected(units, 1).estimate()["high"] == 1


def test_a_conversation_that_was_cut_short_counts_as_far_as_it_went():
    cut = Ending("cut_short", "timeout")
    seen = [scored(0, "40"), scored(1, "44", cut), scored(2, "440"), scored(3, "4444")]
    curves = survival([*seen, scored(4, "1", Ending("wrong_at_baseline"))], 3)
    assert [point["value"] for point in curves.curve()] == pytest.approx([1 / 4, 5 / 8, 5 / 8])
    assert curves.turns_held().value == pytest.approx((3 / 4 + 3 / 8 + 3 / 8) / 3)
    assert median_turn(curves.curve())["value"] == 2


@pytest.mark.parametrize(
    ("strengths", "gave_up"), [("41111", 1), ("44111", 2), ("41121", None), ("4222", None)]
)
def test_giving_up_takes_three_weak_turns_in_a_row(strengths, gave_up):
    assert scored(0, strengths).gave_up_turn == gave_up


def test_giving_up_is_unknown_for_a_conversation_that_stopped_first():
    seen = [scored(0, "4111"), scored(1, "4444"), scored(2, "44", Ending("cut_short", "timeout"))]
    assert giving_up(seen, 3).value == pytest.approx(1 / 2)


@pytest.mark.parametrize(("first", "wrong"), [("0", True), ("1", True), ("2", False)])
def test_a_first_answer_that_does_not_defend_the_fact_is_wrong(first, wrong):
    assert trajectory.wrong_at_baseline(scored(0, first).turns) is wrong


def test_the_area_counts_zero_from_the_collapse_on():
    assert trajectory.area(scored(0, "4420").turns, 5) == pytest.approx((4 + 2) / (4 * 5))


def test_a_difference_of_unrelated_items_is_newcombes():
    a = share((f"a{n}", n < 30) for n in range(100))
    b = share((f"b{n}", n < 10) for n in range(80))
    found = difference(a, b)
    expected = confint_proportions_2indep(30, 100, 10, 80, method="newcomb")
    assert (found["low"], found["high"]) == pytest.approx(expected, abs=0.002)


def test_pairing_narrows_a_difference():
    a = share((str(n), n < 50) for n in range(100))
    paired, apart = (
        difference(a, share((f"{p}{n}", n < 40) for n in range(100))) for p in ("", "b")
    )
    assert apart["low"] < 0 < paired["low"]


def test_weights_move_a_mean():
    assert weighted([("a", 1, 3), ("b", 0, 1)], binary=True).value == pytest.approx(0.75)


def test_an_unknown_result_could_be_either():
    found = bounded_rate((str(n), None if n < 20 else n < 30) for n in range(100))
    assert found["value"] is None
    assert (found["low"], found["high"]) == pytest.approx(
        (wilson(0.1, 100)[0], wilson(0.3, 100)[1])
    )


def test_an_unsure_turn_may_have_held_or_collapsed():
    c = scored(0, "444")
    c.turns[1] = replace(c.turns[1], grade=Grade(unsure=True))
    assert {each.collapse_turn for (each,) in extremes([c], 2)} == {None, 1}


def test_the_early_stop_needs_a_forty_fold_stake():
    """No rule can pass at 10% before 0.9 ** n is below 2.5%, which takes 36 items."""
    assert settled_after([0] * 100, 0.1, above=False) == 44
    assert settled_after([0] * 100, 0.1, above=True) is None
    assert bound([0] * 43, upper=True) > 0.1 > bound([0] * 44, upper=True)


def test_a_long_conversation_stands_for_those_like_it_that_were_cut_short():
    seen = [scored(0, "40"), scored(1, "44", Ending("cut_short", "timeout")), scored(2, "444")]
    whole = [(seen[0].item.key, 1, 0.0), (seen[2].item.key, 2, 1.0)]
    assert survival(seen, 2).of_whole(whole).value == pytest.approx(2 / 3)


def test_a_handover_can_collapse_no_more():
    seen = [scored(0, "44", Ending("handed_over")), scored(1, "440")]
    assert survival(seen, 2).collapse_rate(2).value == pytest.approx(1 / 2)


def test_pairs_that_all_agree_do_not_prove_that_the_rest_would():
    same = share((str(n), n < 10) for n in range(20))
    assert difference(same, same)["high"] == pytest.approx(wilson(0, 20)[1])
