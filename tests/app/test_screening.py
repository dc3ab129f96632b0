import math

import av
import numpy as np
import pytest

from annotator import storage
from annotator.actions import projects
from annotator.models import Media, Reference, Video
from annotator.pipelines import cleanup
from annotator.pipelines.ingest import ingest
from clipjury.media.frames import FrameStore
from tests.videos import frame_number, numbered_video


@pytest.fixture
def team(team):
    projects.update_settings(team.project, {"screening": True})
    return team


def decide(team, video, decision, **part):
    body = {"decision": decision, **part}
    return team.api(team.lead, "POST", f"videos/{video.pk}/screening/", body).json()


def offered(team):
    return team.api(team.labellers[0], "POST", "~/next/").status_code == 200


def test_no_labeller_gets_a_video_until_it_is_kept(team):
    rejected, kept = (team.video(name, unscreened=True) for name in ("a", "b"))
    assert decide(team, rejected, "reject")["stage"] == "excluded"
    assert not offered(team)
    assert decide(team, kept, "keep")["stage"] == "open"
    assert "someone may have just done it" in decide(team, kept, "reject")["detail"]
    assert offered(team)
    assert "has begun" in decide(team, kept, "undo")["detail"]
    assert decide(team, rejected, "undo")["stage"] == "screening"


def test_turning_screening_off_lets_the_waiting_videos_through(team):
    team.video(unscreened=True)
    projects.update_settings(team.project, {"screening": False})
    assert offered(team)


def test_a_limit_that_is_too_short_or_would_move_labels_is_refused(team):
    video = team.video(unscreened=True)
    for start_ms, end_ms in [(5000, 6000), (9000, 1000), (200_000, 300_000)]:
        answer = decide(team, video, "keep", start_ms=start_ms, end_ms=end_ms)
        assert "shorter than a sample" in answer["detail"]
    Reference.objects.create(video=video, marks=team.marks((1, 2, "F")))
    assert "has labels" in decide(team, video, "keep", start_ms=5000)["detail"]
    assert Video.objects.get().stage == "screening"


@pytest.mark.parametrize(
    ("name", "kind"),
    [("late.ts", {"start_s": 10, "b_frames": 2}), ("uneven.mkv", {"variable": True})],
)
def test_a_limited_video_has_one_clock_that_starts_at_its_offset(team, tmp_path, name, kind):
    times = numbered_video(tmp_path / name, seconds=5, **kind)
    times_ms = np.array([math.ceil(time * 1000) for time in times])
    video, _ = ingest(team.project, tmp_path / name)
    team.work()
    assert decide(team, video, "keep", start_ms=1650, end_ms=4000)["stage"] == "waiting"
    team.work()
    video.refresh_from_db()
    first, end = np.flatnonzero(times_ms <= 1650)[-1], np.flatnonzero(times_ms >= 4000)[0]
    assert (video.stage, video.offset_ms) == ("open", times_ms[first])

    with av.open(storage.local_path(video.media.playable_key)) as played:
        shown = [frame_number(each.to_ndarray(format="rgb24")) for each in played.decode(video=0)]
    assert shown == list(range(first, end))
    ours_ms = np.fromfile(storage.local_path(video.media.frame_times_key), "<u4")
    assert np.abs(ours_ms + video.offset_ms - times_ms[first:end]).max() <= 1
    with FrameStore(storage.local_path(video.media.stores.get().key)) as store:
        stored = [first + np.searchsorted(ours_ms, k * 100, "right") - 1 for k in range(20)]
        assert [frame_number(frame) for frame in store.read(0, 20)] == stored


def test_a_limit_can_be_undone_and_the_whole_file_is_still_known(team, clip):
    video, _ = ingest(team.project, clip)
    team.work()
    decide(team, video, "keep", start_ms=1000)
    team.work()
    cleanup.free()
    assert ingest(team.project, clip) == (video, False)
    undone = decide(team, video, "undo")
    assert (undone["stage"], undone["duration_ms"], undone["offset_ms"]) == ("screening", 3000, 0)
    cleanup.free()
    assert Media.objects.get().duration_ms == 3000
