import pytest
from hypothesis import given
from hypothesis import strategies as st

from clipjury.algorithms.doubts import (
    contradiction,
    labelling_order,
    lookalikes,
    promise,
    rare_classes,
)


def test_a_label_is_doubted_only_when_another_class_is_clearly_likelier():
    assert contradiction([[0.1, 0.9], [0.3, 0.7]], 0) == pytest.approx((1, 0.8, 0.6))
    assert contradiction([[0.45, 0.55]], 0) is None
    assert contradiction([[0.1, 0.9]], 1) is None


def test_the_papers_violent_classes_are_its_rare_ones():
    assert rare_classes([29_041, 35_370, 8096, 8251]) == {2, 3}


def test_confident_windows_of_one_rare_class_make_one_stretch():
    fight = [0.1, 0.8, 0.9, 0.55, 0.7]
    found = lookalikes([[1 - p, p] for p in fight], rare={1})
    assert [(first, last, round(doubt.confidence, 2)) for first, last, doubt in found] == [
        *((1, 2, 0.85), (4, 4, 0.7))
    ]


def test_a_rare_window_promises_more_than_an_unclear_one_and_that_more_than_a_common_one():
    common, counts = [1, 0], [90, 10]
    promises = [promise([common, window], counts) for window in ([0, 1], [0.5, 0.5], common)]
    assert promises == pytest.approx([1, 0.5 + 0.5 / 9 + 0.25, 1 / 9])


@given(st.dictionaries(st.integers(), st.floats(0, 2)), st.integers())
def test_the_order_has_each_video_once_and_three_in_four_by_promise(promises, seed):
    order = labelling_order(promises, seed)
    assert sorted(order) == sorted(promises)
    for place, key in enumerate(order):
        assert place % 4 == 3 or promises[key] == max(promises[later] for later in order[place:])
