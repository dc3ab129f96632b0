import os
import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from clipjury.errors import ClipjuryError
from clipjury.media import recipe
from clipjury.media.probe import probe
from tests.media.making import FAST_H264, ffmpeg, prepare
from tests.videos import numbered_video

PATTERN = "-f lavfi -i testsrc2=s=160x96:r=25:d=3"
CONTAINERS = {
    "index last.mp4": FAST_H264,
    "index first.mp4": f"{FAST_H264} -movflags +faststart",
    "fragmented.mp4": f"{FAST_H264} -g 10 -movflags frag_keyframe+empty_moov",
    **dict.fromkeys(("v.mkv", "v.flv", "v.ts", "v.m2ts"), FAST_H264),
    **dict.fromkeys(("v.avi", "v.wmv", "v.ogv"), ""),
}


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    folder = tmp_path_factory.mktemp("whole")
    return {name: ffmpeg(PATTERN, how, folder / name) for name, how in CONTAINERS.items()}


def refusal(path):
    """Why a file is refused once it is stored, as the app stores it, without its suffix."""
    stored = path.rename(path.with_name("stored"))
    with pytest.raises(ClipjuryError) as refused:
        probe(stored)
    assert str(stored.parent) not in str(refused.value)
    return str(refused.value)


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"", "empty"), (b"video,start,end\n" * 99, "not a video"), (bytes(9999), "not a video")],
    ids=["empty", "text", "zeros"],
)
def test_other_bytes_are_refused(tmp_path, content, cause):
    (tmp_path / "file").write_bytes(content)
    assert cause in refusal(tmp_path / "file")


@pytest.mark.parametrize("suffix", ["mp3", "wav", "flac", "m4a", "ogg", "aac"])
def test_sound_alone_is_refused(tmp_path, suffix):
    assert "only sound" in refusal(ffmpeg("-f lavfi -i sine=d=0.3", tmp_path / f"a.{suffix}"))


def test_cover_art_is_no_video(tmp_path):
    cover = ffmpeg(PATTERN, "-frames 1", tmp_path / "cover.jpg")
    options = "-map 0 -map 1 -c:v copy -disposition:v attached_pic"
    song = ffmpeg("-f lavfi -i sine=d=0.3 -i", cover, options, tmp_path / "song.m4a")
    assert "only sound" in refusal(song)


@pytest.mark.parametrize("suffix", ["jpg", "png", "webp", "gif", "mp4"])
def test_a_still_image_is_refused(tmp_path, suffix):
    assert "an image" in refusal(ffmpeg(PATTERN, "-frames 1", tmp_path / f"still.{suffix}"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("list.m3u8", "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\nother.ts\n#EXT-X-ENDLIST\n"),
        ("list.mp4", "ffconcat version 1.0\nfile other.ts\n"),
    ],
)
def test_a_playlist_does_not_reach_the_file_it_names(tmp_path, name, text):
    numbered_video(tmp_path / "other.ts")
    (tmp_path / name).write_text(text)
    with pytest.raises(ClipjuryError, match="playlist"):
        probe(tmp_path / name)
    assert "playlist" in refusal(tmp_path / name)


def test_a_missing_file_a_folder_and_a_pipe_are_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    for path in (tmp_path / "missing", tmp_path, tmp_path / "pipe"):
        with pytest.raises(ClipjuryError, match=r"cannot be read|empty"):
            probe(path)


def test_a_file_past_the_size_limit_is_refused(tmp_path):
    (tmp_path / "big").touch()
    os.truncate(tmp_path / "big", recipe.MAX_BYTES + 1)
    assert "20 GB" in refusal(tmp_path / "big")


def test_a_video_past_the_length_limit_is_refused(tmp_path):
    numbered_video(tmp_path / "long.mkv", rate="1/600", seconds=13 * 3600, size=(40, 32))
    assert "12 hours" in refusal(tmp_path / "long.mkv")


def test_a_picture_past_the_resolution_limit_is_refused(tmp_path):
    numbered_video(tmp_path / "wide.mp4", seconds=0.1, size=(8200, 32))
    assert "8200×32" in refusal(tmp_path / "wide.mp4")


@pytest.mark.parametrize("name", CONTAINERS)
@pytest.mark.parametrize("kept", [0.31, 0.95])
def test_a_truncated_file_is_refused(whole, tmp_path, name, kept):
    assert probe(whole[name]).duration_ms == pytest.approx(3000, abs=50)
    data = whole[name].read_bytes()
    (tmp_path / "cut").write_bytes(data[: int(len(data) * kept) | 1])
    assert "cut short" in refusal(tmp_path / "cut")


@pytest.mark.parametrize("name", ["index first.mp4", "v.mkv", "v.avi"])
def test_a_download_that_reserved_its_space_and_stopped_is_refused(whole, tmp_path, name):
    data = whole[name].read_bytes()
    (tmp_path / "hollow").write_bytes(data[: len(data) // 2].ljust(len(data), b"\0"))
    assert "cut short" in refusal(tmp_path / "hollow")


@pytest.mark.parametrize("name", ["index last.mp4", "v.mkv", "v.avi"])
@pytest.mark.parametrize("trailer", [bytes(9000), b"camera notes" * 9], ids=["zeros", "text"])
def test_what_a_camera_appends_does_no_harm(whole, tmp_path, name, trailer):
    (tmp_path / "padded").write_bytes(whole[name].read_bytes() + trailer)
    assert probe(tmp_path / "padded").duration_ms == 3000


def test_a_live_recording_that_states_no_length_is_measured(tmp_path):
    source = ffmpeg(PATTERN, FAST_H264, "-live 1", tmp_path / "live.mkv")
    assert probe(source).duration_ms == 3000


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.sampled_from(list(CONTAINERS)),
    st.lists(st.tuples(st.integers(-1500, 1500), st.integers(0, 255)), min_size=1, max_size=40),
)
def test_damaged_headers_give_a_video_or_a_plain_refusal(whole, tmp_path, name, damage):
    data = bytearray(whole[name].read_bytes())
    for position, value in damage:
        data[position] = value
    (tmp_path / "damaged").write_bytes(data)
    with suppress(ClipjuryError):
        prepared = prepare(tmp_path / "damaged", tmp_path, fps=1, size=16)
        assert prepared.times_ms[0] == 0
        assert prepared.times_ms[-1] <= prepared.playable.duration_ms


def test_the_web_process_can_import_the_limits_without_the_decoders():
    code = (
        "import sys, clipjury.media.recipe, clipjury.processes;"
        "print(*{'av', 'numpy', 'PIL', 'ffmpeg'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""
