"""The browser, the frame times, the filmstrip and the store name the same frame at any time."""

from bisect import bisect_right
from fractions import Fraction
from math import ceil

import av
import numpy as np
import pytest

from clipjury.media.frames import stream_frames
from tests.media.making import FAST_H264, ffmpeg, prepare
from tests.videos import frame_number, numbered_video


def assert_one_clock(prepared, times, show, first_number=0, fps=10):
    def on_screen(seconds):
        return first_number + bisect_right(times, seconds) - 1

    assert prepared.times_ms == [ceil(time * 1000) for time in times]
    count = ceil(Fraction(prepared.playable.duration_ms * fps, 1000))
    assert prepared.frames.frame_count == count
    stored = [frame_number(frame) for frame in prepared.stored()]
    assert stored == [on_screen(Fraction(k, fps)) for k in range(count)]
    strip = prepared.frames.filmstrip
    assert 5 <= strip.count <= 600
    assert [frame_number(tile) for tile in prepared.tiles()] == [
        on_screen(Fraction(start_ms, 1000))
        for start_ms in range(0, prepared.playable.duration_ms, strip.interval_ms)
    ]
    indices = [len(times) - 1, 1, len(times) // 2, 2, len(times) - 2]
    for index, (time_ms, picture) in zip([0, *indices], show(prepared, indices)[1], strict=True):
        assert frame_number(picture) == first_number + index
        assert time_ms == pytest.approx(float(times[index] * 1000), abs=0.002)


@pytest.mark.parametrize("variable", [False, True], ids=["steady", "variable"])
@pytest.mark.parametrize(
    ("suffix", "options", "route"),
    [
        ("mp4", {}, "original"),
        ("mp4", {"b_frames": 2}, "original"),
        ("mp4", {"b_frames": 2, "start_s": 10}, "remux"),
        ("mov", {}, "remux"),
        ("ts", {"b_frames": 2, "start_s": 1.4}, "remux"),
        ("flv", {"b_frames": 2}, "remux"),
        ("mkv", {"b_frames": 2, "start_s": 50_000}, "remux"),
        ("avi", {}, "transcode"),
        ("webm", {}, "transcode"),
        ("3gp", {}, "transcode"),
        ("wmv", {}, "transcode"),
    ],
    ids=str,
)
def test_every_container_keeps_one_clock(tmp_path, show, suffix, options, route, variable):
    named = tmp_path / f"video.{suffix}"
    times = numbered_video(named, size=(160, 96), variable=variable, **options)
    prepared = prepare(named.rename(tmp_path / "stored-without-suffix"), tmp_path)
    if not (variable and options.get("b_frames")):  # whose MP4 may misstate its length
        assert prepared.route == route
    assert_one_clock(prepared, times, show)


@pytest.mark.parametrize(
    ("rate", "duration_ms", "fps"),
    [("10", 3000, 10), ("24000/1001", 3003, 30), ("60", 3000, 7), ("2", 3000, 10)],
)
def test_the_video_ends_with_its_last_frame(tmp_path, show, rate, duration_ms, fps):
    times = numbered_video(tmp_path / "video.mp4", rate=rate)
    prepared = prepare(tmp_path / "video.mp4", tmp_path, fps)
    assert prepared.playable.duration_ms == duration_ms
    assert prepared.info.frame_rate == pytest.approx(Fraction(rate))
    assert_one_clock(prepared, times, show, fps=fps)


@pytest.mark.parametrize(
    ("codec", "suffix"), [("libx264", "mp4"), ("mpeg4", "mp4"), ("mpeg4", "mkv")]
)
def test_a_last_frame_that_is_held_keeps_its_length(tmp_path, show, codec, suffix):
    times = numbered_video(tmp_path / "steady.mp4", rate=25, seconds=1, codec=codec)
    hold = "-c copy -bsf:v setts=duration='if(eq(N,24),3/TB,DURATION)'"
    source = ffmpeg("-i", tmp_path / "steady.mp4", hold, tmp_path / f"held.{suffix}")
    prepared = prepare(source, tmp_path)
    assert prepared.playable.duration_ms == 3960
    assert_one_clock(prepared, times, show)
    assert np.array_equal(list(stream_frames(source, 10, 64)), prepared.stored())


def test_the_clock_holds_after_an_hour(tmp_path, show):
    times = numbered_video(tmp_path / "video.ts", rate="3000/1001", seconds=3700, size=(40, 32))
    assert_one_clock(prepare(tmp_path / "video.ts", tmp_path, 2, 20), times, show, fps=2)


def test_frames_that_an_edit_list_hides_are_not_counted(tmp_path, show):
    times = numbered_video(tmp_path / "whole.mp4", rate=25, b_frames=2)
    cut = ffmpeg("-ss 0.4 -i", tmp_path / "whole.mp4", "-c copy", tmp_path / "cut.mp4")
    assert_one_clock(prepare(cut, tmp_path), times[:-10], show, first_number=10)


def test_a_recording_that_starts_between_key_frames_starts_at_the_next(tmp_path, show):
    source = tmp_path / "video.ts"
    times = numbered_video(source, rate=25)
    with av.open(source) as container:
        positions = [packet.pos for packet in container.demux(video=0)]
    source.write_bytes(source.read_bytes()[positions[12] :])
    assert_one_clock(prepare(source, tmp_path), times[:-30], show, first_number=30)


@pytest.mark.parametrize("second_start_s", [0, 5000], ids=["back", "forward"])
def test_joined_recordings_run_on_across_a_jump_and_a_new_size(tmp_path, show, second_start_s):
    first, second = tmp_path / "first.ts", tmp_path / "second.ts"
    numbered_video(first, rate=25, seconds=2, start_s=1)
    numbered_video(
        second, rate=25, seconds=2, size=(160, 120), start_s=second_start_s, first_number=50
    )
    first.write_bytes(first.read_bytes() + second.read_bytes())
    assert_one_clock(prepare(first, tmp_path), [Fraction(n, 25) for n in range(100)], show)


def test_h264_in_avi_is_shown_in_display_order(tmp_path, show):
    times = numbered_video(tmp_path / "video.mp4", rate=25)
    source = ffmpeg("-i", tmp_path / "video.mp4", FAST_H264, "-bf 2", tmp_path / "video.avi")
    assert_one_clock(prepare(source, tmp_path), times, show)


@pytest.mark.parametrize("sound_delay_s", [-0.6, 0.6], ids=["sound first", "picture first"])
@pytest.mark.parametrize(
    ("suffix", "codecs"),
    [
        ("mp4", "-c:v copy -c:a aac"),
        ("ts", "-c:v copy -c:a aac"),
        ("mkv", "-c:v copy -c:a pcm_s16le"),
        ("ts", "-c:v mpeg2video -c:a mp2"),
        ("mkv", "-c:v mpeg4 -c:a pcm_s16le"),
    ],
)
def test_sound_moves_with_the_picture(tmp_path, show, suffix, codecs, sound_delay_s):
    times = numbered_video(tmp_path / "silent.mp4", rate=25, b_frames=2)
    beep_s = 1.5 - sound_delay_s
    source = ffmpeg(
        f"-itsoffset {max(0, -sound_delay_s)} -i",
        tmp_path / "silent.mp4",
        f"-itsoffset {max(0, sound_delay_s)} -f lavfi -i",
        f"aevalsrc='gte(t,{beep_s})*sin(3000*t)':d=2.4 -fps_mode passthrough {codecs}",
        tmp_path / f"video.{suffix}",
    )
    prepared = prepare(source, tmp_path)
    assert prepared.info.has_audio
    assert_one_clock(prepared, times, show)
    with av.open(prepared.served) as container:
        loud = next(f for f in container.decode(audio=0) if f.to_ndarray().max() > 0.3)
        assert loud.time == pytest.approx(1.5, abs=0.06)


def test_a_new_file_streams_on_the_same_clock(tmp_path):
    times = numbered_video(tmp_path / "video.mkv", variable=True, start_s=3)
    streamed = [frame_number(frame) for frame in stream_frames(tmp_path / "video.mkv", 10, 32)]
    assert streamed == [bisect_right(times, Fraction(k, 10)) - 1 for k in range(30)]
