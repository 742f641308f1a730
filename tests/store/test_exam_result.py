"""Where a judge passes and fails."""

import pytest

from spine.store.exam import KindResult, LabelCounts


@pytest.mark.parametrize(
    ("collapses", "others", "passed"),
    [
        ((16, 4, 0), (78, 2, 0), True),
        ((15, 5, 0), (80, 0, 0), False),
        ((20, 0, 0), (77, 3, 0), False),
        ((10, 0, 10), (80, 0, 0), True),
        ((9, 0, 11), (80, 0, 0), False),
        ((16, 3, 0), (80, 0, 0), None),
    ],
)
def test_the_marks_that_a_pass_needs(collapses, others, passed):
    def counts(turns, answers):
        names = ("right", "wrong", "undecided")
        return LabelCounts(turns=turns, **dict(zip(names, answers, strict=True)))

    assert KindResult(collapses=counts(20, collapses), others=counts(80, others)).passed is passed
