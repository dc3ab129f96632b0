import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from clipjury.algorithms import duplicates
from clipjury.algorithms.duplicates import candidates, filing_keys, with_room
from clipjury.algorithms.footage import Footage
from clipjury.algorithms.matches import Kind, Shared, settled
from clipjury.algorithms.shared_footage import best_shared
from tests.scenes import black, shot

STREET, INTRO = shot(1, 20, action=1), shot(2, 4, action=1)
SHOP, PARK, YARD, HALL = (shot(camera, 3, action=1) for camera in range(3, 7))


def video(*shots):
    return Footage(np.concatenate(shots))


def found(new, *filed):
    """The candidates for a new video, among these by their places."""
    index = [filing_keys(each) for each in filed]
    return candidates(
        new, lambda keys: [(key, n) for n, own in enumerate(index) for key in own & set(keys)]
    )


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
    assert found(compilation, original) == found(original, compilation) == [0]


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
    assert candidates(video(black(5)), pytest.fail) == []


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
    ranked = found(video(INTRO, SHOP), *[video(INTRO)] * 32, video(SHOP[:10]))
    assert ranked[0] == 32
    assert len(ranked) == 19


def test_a_long_video_is_looked_up_in_parts_and_to_its_end():
    long, sizes = video(*[STREET] * 20, SHOP), []
    assert found(long, video(SHOP)) == [0]
    candidates(long, lambda keys: sizes.append(len(keys)) or [])
    assert len(sizes) == 4


def test_unrelated_videos_share_no_keys():
    assert found(video(STREET), *(video(shot(camera, 2, 1)) for camera in range(100, 300))) == []
