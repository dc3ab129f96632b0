import pytest
from hypothesis import given
from hypothesis import strategies as st

from clipjury.algorithms.segments import Mark, clip, normalise, reach_edges, stretches
from clipjury.errors import ClipjuryError
from tests.algorithms.ballots import ballots_within, by_millisecond, seconds


def test_marks_of_one_class_join_where_they_touch_or_overlap():
    marks = seconds((5, 6, "N"), (2, 5, "F"), (0, 2, "F"), (3, 4, "F"), (7, 8, "N"))
    assert normalise(marks) == seconds((0, 5, "F"), (5, 6, "N"), (7, 8, "N"))


def test_overlapping_classes_are_refused_with_their_times():
    with pytest.raises(ClipjuryError, match=r"1\.0 s to 9\.0 s and 4\.5 s to 5\.0 s"):
        normalise(seconds((1, 9, "F"), (2, 3, "F"), (4.5, 5, "N")))


@pytest.mark.parametrize("times", [(-1, 5), (5, 5), (6, 5)])
def test_a_mark_that_is_no_stretch_of_the_video_is_refused(times):
    with pytest.raises(ClipjuryError, match="must start at 0 or later"):
        normalise([Mark(*times, "F")])


def test_clipping_cuts_and_drops():
    clipped = clip(seconds((0, 1, "F"), (1, 3, "N"), (4, 9, "F")), 1000, 5000)
    assert clipped == seconds((1, 3, "N"), (4, 5, "F"))


@pytest.mark.parametrize(
    ("marks", "duration_ms", "counted"),
    [
        ([(0.25, 1.75, "F")], 2000, [(0, 2, "F")]),
        ([(0.251, 1.749, "F")], 2000, [(0.251, 1.749, "F")]),
        ([(0.1, 0.2, "N"), (0.2, 1, "F")], 2000, [(0, 0.2, "N"), (0.2, 1, "F")]),
        ([(1, 1.9, "F"), (2, 3, "N")], 2000, [(1, 2, "F")]),
        ([(0.1, 1.9, "F")], None, [(0.1, 1.9, "F")]),
    ],
)
def test_outer_marks_reach_the_edges_of_a_video_of_known_length(marks, duration_ms, counted):
    assert reach_edges(seconds(*marks), duration_ms) == seconds(*counted)


@given(st.lists(ballots_within(40), max_size=4), st.integers(0, 50))
def test_stretches_give_every_ballots_choice_at_every_millisecond(ballots, end_ms):
    swept = [
        choices for start, end, choices in stretches(ballots, end_ms) for _ in range(start, end)
    ]
    lanes = [by_millisecond(marks, end_ms) for marks in ballots]
    assert swept == [tuple(lane[ms] for lane in lanes) for ms in range(end_ms)]
