from pathlib import Path

import av
import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from clipjury.errors import ClipjuryError
from clipjury.media import command
from clipjury.media.frames import FrameStore, stream_frames
from clipjury.media.prepare import make_frames, make_playable
from clipjury.media.probe import probe
from clipjury.processes import Cancelled
from tests.media.making import ffmpeg, ignore, prepare
from tests.videos import frame_number, numbered_video


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    folder = tmp_path_factory.mktemp("store")
    numbered_video(folder / "video.mp4", rate=30, seconds=8)
    with FrameStore(prepare(folder / "video.mp4", folder, size=36).frames.store) as store:
        yield store


@pytest.fixture
def source(tmp_path):
    numbered_video(tmp_path / "video.avi")
    return tmp_path / "video.avi"


def running_ffmpegs():
    return [process for process in psutil.Process().children() if "ffmpeg" in process.name()]


@given(st.integers(0, 59), st.integers(1, 21), st.integers(1, 4))
def test_any_range_is_read_exactly_in_any_order(store, first_frame, count, step):
    frames = store.read(first_frame, count, step)
    assert (frames.dtype, frames.shape[1:]) == (np.uint8, (36, 36, 3))
    wanted = range(first_frame, first_frame + count, step)
    assert [frame_number(frame) for frame in frames] == [3 * k for k in wanted]


def test_all_frames_come_in_order(store):
    assert len(store) == 80
    assert [frame_number(frame) for frame in store.frames()] == list(range(0, 240, 3))


@pytest.mark.parametrize(("first_frame", "count"), [(-1, 5), (61, 20), (0, 0)])
def test_a_range_outside_the_store_is_an_error(store, first_frame, count):
    with pytest.raises(IndexError, match="has 80"):
        store.read(first_frame, count)


def test_a_missing_store_is_named(tmp_path):
    with pytest.raises(ClipjuryError, match=r"gone\.mp4"):
        FrameStore(tmp_path / "gone.mp4")


def test_the_store_stays_close_to_a_plain_bicubic_resize(shared_data, tmp_path):
    clip = min((shared_data / "fights" / "clips").iterdir())
    resize = "-vf fps=10:round=up,scale=224:224:flags=bicubic -pix_fmt rgb24 -f rawvideo"
    exact = np.fromfile(ffmpeg("-i", clip, resize, tmp_path / "exact"), np.uint8)
    stored = prepare(clip, tmp_path, size=224).stored().ravel()
    psnr_db = 10 * np.log10(255**2 / np.mean((stored - exact.astype(float)) ** 2))
    assert psnr_db > 35


def test_a_stream_that_is_dropped_stops_ffmpeg(tmp_path):
    noise = "-f lavfi -i color=s=64x64:r=1:d=3000,noise=alls=99:allf=t -c:v mpeg4"
    frames = stream_frames(ffmpeg(noise, tmp_path / "long.avi"), 10, 224)
    assert next(frames).shape == (224, 224, 3)
    assert running_ffmpegs()
    frames.close()
    assert not running_ffmpegs()


def test_progress_is_reported_until_it_raises_and_that_stops_ffmpeg(source):
    fractions = []

    def cancel_once_moving(fraction):
        fractions.append(fraction)
        if fraction:
            raise Cancelled

    endless = command.read(source, stream_loop=-1, re=None).output("-", f="null")
    with pytest.raises(Cancelled):
        command.run(endless, 1_000_000, cancel_once_moving)
    assert fractions[0] == 0 < fractions[-1] < 1
    assert not running_ffmpegs()


def test_only_what_was_asked_for_is_left_in_the_folder(source, tmp_path):
    folder = tmp_path / "-odd: 'name' 100%d"
    folder.mkdir()
    source = source.rename(tmp_path / "-i concat:a|b %d.avi")
    fractions = []
    frames = make_frames(source, probe(source), 3003, folder, 10, 32, False, fractions.append)
    assert frames.filmstrip is None
    assert list(folder.iterdir()) == [frames.store]
    assert (fractions[0], fractions[-1]) == (0, 1)


@pytest.mark.parametrize(
    "name", ["playable.mp4", "frame-times.bin", "frames.mp4", "tiles.rgb", "filmstrip.jpg"]
)
def test_a_full_disk_is_said_plainly(source, tmp_path, name):
    if not Path("/dev/full").exists():
        pytest.skip("needs Linux's /dev/full")
    (tmp_path / name).symlink_to("/dev/full")
    with pytest.raises(ClipjuryError, match="disk is full"):
        prepare(source, tmp_path)


def test_a_video_whose_second_half_cannot_be_decoded_gets_no_store(tmp_path):
    source = tmp_path / "video.mp4"
    numbered_video(source, seconds=8)
    data = bytearray(source.read_bytes())
    with av.open(source) as container:
        for packet in list(container.demux(video=0))[120:-1]:
            data[packet.pos : packet.pos + packet.size] = b"\xff" * packet.size
    source.write_bytes(data)
    with pytest.raises(ClipjuryError, match="damaged"):
        prepare(source, tmp_path)


def test_a_copy_does_not_carry_where_it_was_filmed(source, tmp_path):
    tagged = ffmpeg("-i", source, "-c copy -metadata location=+12.3+045.6/", tmp_path / "v.mp4")
    with av.open(make_playable(tagged, probe(tagged), tmp_path, ignore).video) as copy:
        assert "location" not in copy.metadata


def test_the_number_of_threads_changes_no_byte_of_a_store(tmp_path):
    source = tmp_path / "source.mp4"
    numbered_video(source, rate="30", seconds=2)
    stores = {
        make_frames(
            source, probe(source), 2000, tmp_path, 10, 64, False, print, n
        ).store.read_bytes()
        for n in (0, 1, 3)
    }
    assert len(stores) == 1
