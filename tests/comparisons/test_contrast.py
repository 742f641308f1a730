"""When a difference between rows counts as shown."""

import pytest

from spine.comparisons.contrast import Contrast, add_contrasts
from spine.stats.measure import share


def contrast(failed, items, families=1):
    own, reference = (
        [(f"{side}{n}", n < k) for n in range(items)] for side, k in enumerate(failed)
    )
    add_contrasts([row := Contrast.of("a", own)], {"a": [(share(own), share(reference))]}, families)
    return row


def test_more_comparisons_need_more_evidence():
    alone, among_many = (contrast((35, 20), 100, families) for families in (1, 10))
    assert (alone.significant, among_many.significant) == (True, False)
    assert among_many.p_adjusted == pytest.approx(10 * alone.p_adjusted)


def test_four_items_show_nothing():
    assert [contrast((items, 0), items).significant for items in (4, 5)] == [False, True]
