import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clipjury.algorithms import duplicates
from clipjury.algorithms.duplicates import candidates, filing_keys, search_keys, with_room
from clipjury.algorithms.footage import Footage
from clipjury.algorithms.matches import Kind, Shared, settled
from clipjury.algorithms.shared_footage import best_shared
from tests.scenes import black, shot

STREET, INTRO = shot(1, 20, action=1), shot(2, 4, action=1)
SHOP, PARK, YARD, HALL = (shot(camera, 3, action=1) for camera in range(3, 7))


def video(*shots):
    return Footage(np.concatenate(shots))


def noisy(frames):
    noise = np.random.default_rng(0).normal(0, 0.5, frames.shape)
    return (0.8 * frames + 30 + noise).astype(np.uint8)


@settings(max_examples=30)
@given(st.integers(1, 150), st.integers(12, 49), st.booleans())
def test_an_excerpt_in_a_compilation_is_found_to_the_frame(first, count, mirrored):
    excerpt = noisy(STREET[first : first + count, :, :: -1 if mirrored else 1])
    original, compilation = video(STREET), video(SHOP, excerpt, PARK)
    shared = Shared(100 * first, 3000, 100 * count, mirrored, Kind.FOOTAGE)
    assert best_shared(original, compilation) == shared
    assert best_shared(compilation, original) == shared.swapped()
    assert filing_keys(original) & search_keys(compilation).keys()
    assert filing_keys(compilation) & search_keys(original).keys()


@pytest.mark.parametrize("action", range(2, 8))
def test_another_hour_of_the_same_camera_is_no_copy(action):
    assert best_shared(video(STREET), video(shot(1, 20, action))) is None


def test_recordings_that_both_pass_through_an_empty_room_are_no_copies():
    empty = shot(1, 10)
    assert best_shared(video(shot(1, 5, 2), empty), video(empty, shot(1, 5, 3))) is None


def test_a_copy_of_a_video_in_which_nothing_moves_is_found():
    still = shot(1, 5)
    assert best_shared(video(still), video(noisy(still[:30]))).kind == Kind.FOOTAGE


@pytest.mark.parametrize("frames", [black(5), black(5) + 200, STREET[:1], STREET[:3]])
def test_blank_frames_and_mere_moments_match_nothing(frames):
    assert best_shared(video(frames), video(frames)) is None
    assert best_shared(video(frames, SHOP), video(frames, PARK)) is None


def test_blank_frames_are_neither_filed_nor_looked_up():
    assert not filing_keys(video(black(5)))
    assert not search_keys(video(black(5)))


@pytest.mark.parametrize(
    ("one", "other", "kind"),
    [
        ([INTRO, SHOP], [INTRO, PARK], Kind.INTRO),
        ([SHOP, INTRO], [PARK, YARD, INTRO], Kind.INTRO),
        ([black(2), INTRO, black(1), SHOP], [INTRO, PARK], Kind.INTRO),
        ([INTRO, black(1), HALL, SHOP], [INTRO, black(1), HALL, PARK], Kind.INTRO),
        ([SHOP, shot(2, 3), PARK], [YARD, shot(2, 3), HALL], Kind.INTRO),
        ([SHOP, INTRO, PARK], [YARD, INTRO, HALL], Kind.INSERT),
        ([SHOP, STREET, PARK], [YARD, STREET, HALL], Kind.FOOTAGE),
        ([STREET], [STREET[:40], SHOP], Kind.FOOTAGE),
        ([INTRO, SHOP], [INTRO, SHOP], Kind.FOOTAGE),
        ([INTRO, STREET], [INTRO, STREET[100:120], SHOP], Kind.FOOTAGE),
    ],
    ids=[
        *("intro", "outro", "between blacks", "of two shots", "title card", "short insert"),
        *("long insert", "excerpt of an opening", "copy with its intro", "intro and excerpt"),
    ],
)
def test_an_intro_is_told_from_an_excerpt(one, other, kind):
    assert best_shared(video(*one), video(*map(noisy, other))).kind == kind


def test_an_intro_that_fades_into_the_footage_is_still_an_intro():
    def faded(after):
        share = np.linspace(0, 1, 10)[:, None, None]
        mixed = (INTRO[-10:] * (1 - share) + after[:10] * share).astype(np.uint8)
        return video(INTRO[:-10], mixed, after[10:])

    assert best_shared(faded(SHOP), faded(PARK)).kind == Kind.INTRO


def test_an_insert_that_two_others_have_is_an_ident():
    here, there = (Shared(start_ms, 0, 4000, False, Kind.INSERT) for start_ms in (5000, 60_000))
    kept = settled({"a": here, "b": here, "c": there})
    assert [kept[name].kind for name in "abc"] == [Kind.INTRO, Kind.INTRO, Kind.INSERT]


def test_a_channel_does_not_fill_the_list_with_its_intro():
    intro = Shared(0, 0, 4000, False, Kind.INTRO)
    copy = intro._replace(kind=Kind.FOOTAGE)
    assert set(settled({**dict.fromkeys(range(50), intro), 50: copy})) == {0, 1, 2, 50}


def test_a_key_that_many_videos_have_takes_no_more():
    crowd = [(7, number) for number in range(duplicates.MAX_VIDEOS_A_KEY)]
    assert with_room({7, 8, 9}, [*crowd, (8, 1)]) == {8, 9}


def test_one_rare_key_outweighs_an_intro_and_few_videos_are_compared():
    intro = [(key, number) for key in range(20) for number in range(32)]
    ranked = candidates(video(SHOP), dict.fromkeys(range(21), 1.0), [*intro, (20, 99)])
    assert ranked[0] == 99
    assert len(ranked) == 17


def test_unrelated_videos_share_no_keys():
    filed = {key for camera in range(100, 300) for key in filing_keys(video(shot(camera, 2, 1)))}
    assert not filed & search_keys(video(STREET)).keys()
