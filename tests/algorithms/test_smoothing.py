from itertools import count, islice, pairwise

from hypothesis import given
from hypothesis import strategies as st

from clipjury.algorithms.smoothing import Scored, segments, slices
from clipjury.formats.windows import read_window, segment_lines, window_line


def windows(fight_shares, stride_ms=1000):
    for index, share in enumerate(fight_shares):
        yield Scored(index * stride_ms, index * stride_ms + 2000, {"N": 1 - share, "F": share})


def spans(parts):
    return [(part.start_ms, part.end_ms, part.label) for part in parts]


def test_an_instant_goes_to_the_window_whose_middle_is_nearest():
    found = spans(slices(windows([0, 1, 0])))
    assert found == [(0, 1500, "N"), (1500, 2500, "F"), (2500, 4000, "N")]


def test_one_stray_window_is_smoothed_away_and_two_make_a_segment():
    found = spans(segments(windows([0, 0, 0.9, 0, 0, 0.9, 0.9, 0, 0])))
    assert found == [(0, 5500, "N"), (5500, 7500, "F"), (7500, 10_000, "N")]


def test_segments_come_before_the_video_ends():
    endless = windows(index // 3 % 2 for index in count())
    assert spans(islice(segments(endless), 2)) == [(0, 3500, "N"), (3500, 6500, "F")]


@given(st.lists(st.floats(0, 1), min_size=1), st.integers(1, 5000))
def test_segments_cover_the_video_once(shares, stride_ms):
    given = list(windows(shares, stride_ms))
    found = list(segments(given))
    assert (found[0].start_ms, found[-1].end_ms) == (0, given[-1].end_ms)
    assert all(a.end_ms == b.start_ms for a, b in pairwise(found))
    assert all(part.start_ms < part.end_ms for part in found)


def test_two_files_with_one_stem_are_not_joined():
    lines = [window_line("clip", window) for share in (0, 1) for window in windows([share] * 2)]
    found = [read_window(line)[1] for line in segment_lines(lines)]
    assert spans(found) == [(0, 3000, "N"), (0, 3000, "F")]
