import pytest
from hypothesis import given
from hypothesis import strategies as st

from clipjury.algorithms.windows import Sampling, first_frames, sample_count
from clipjury.errors import ClipjuryError
from clipjury.formats.table import read_table


def test_the_papers_example_table_gives_its_samples(shared_data):
    rows = read_table(shared_data / "paper/table-1.csv").rows
    assert [sample_count(row.end_ms - row.start_ms, Sampling()) for row in rows] == [
        60,
        18,
        1,
        4,
        3,
    ]


def test_the_first_sample_starts_on_the_first_frame_inside_the_instance():
    assert first_frames(1001, 4001, Sampling()) == [11, 21]
    assert first_frames(1000, 2999, Sampling()) == []


def test_past_the_cap_samples_are_spread_from_the_first_to_the_last_possible():
    assert first_frames(0, 12_000, Sampling(max_samples=4)) == [0, 33, 67, 100]


@given(
    st.integers(0, 9999),
    st.integers(1, 60_000),
    st.builds(
        Sampling,
        fps=st.integers(1, 30),
        stride_frames=st.integers(1, 20),
        max_samples=st.integers(1, 30),
    ),
)
def test_every_frame_of_every_sample_is_inside_its_instance(start_ms, length_ms, sampling):
    firsts = first_frames(start_ms, start_ms + length_ms, sampling)
    assert len(set(firsts)) == sample_count(length_ms, sampling)
    for first in firsts:
        assert start_ms * sampling.fps <= first * 1000
        assert (first + sampling.sample_frames - 1) * 1000 < (start_ms + length_ms) * sampling.fps


@pytest.mark.parametrize("settings", [{"fps": 0}, {"sample_ms": 2050}, {"size": 223}])
def test_settings_that_give_no_whole_frames_are_refused(settings):
    with pytest.raises(ClipjuryError):
        Sampling(**settings)
