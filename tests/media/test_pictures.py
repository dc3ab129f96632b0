"""Awkward files come out upright, in natural colour, in store and browser alike."""

from bisect import bisect_right

import av
import numpy as np
import pytest
from PIL import Image

from clipjury.errors import ClipjuryError
from clipjury.media.frames import stream_frames
from clipjury.media.probe import probe
from tests.media.making import FAST_H264, ffmpeg, prepare

# Displayed size, displayed frames, and how the browser gets it.
AWKWARD = {
    "bbb_176x144_128kbps_15fps_h263.3gp": ((176, 144), 15, "transcode"),
    "bbb_2500ms.ts": ((1920, 1080), 58, "transcode"),
    "bbb_800x640_768kbps_30fps_avc_2b_firstpts_10_sec.mp4": ((1137, 640), 120, "transcode"),
    "bbb_960x540_60fps_vp8.webm": ((960, 540), 60, "transcode"),
    "bear-vp9-odd-dimensions.webm": ((161, 121), 30, "transcode"),
    "dolbyVision-hdr.MOV": ((720, 1280), 4, "transcode"),
    "h265_with_metadata_track.mp4": ((1080, 1920), 3, "transcode"),
    "hlg10-color-test.mp4": ((1920, 1080), 9, "transcode"),
    "iibbibb_editlist_videoonly.mp4": ((704, 576), 12, "transcode"),
    "long_1080p_lowbitrate.mp4": ((1920, 1080), 10883, "original"),
    "long_180p_av1.mp4": ((320, 180), 21766, "transcode"),
    "sample.avi": ((960, 400), 96, "transcode"),
    "sample.flv": ((1080, 720), 30, "remux"),
    "sample.mkv": ((1080, 720), 30, "remux"),
    "sample_12_5fps_720p_1s.mp4": ((1280, 720), 13, "original"),
    "sample_android_slow_motion.mp4": ((1280, 720), 7, "original"),
    "sample_fragmented.mp4": ((1080, 720), 30, "remux"),
    "sample_portrait.mp4": ((720, 1080), 30, "original"),
    "sample_with_increasing_timestamps_320w_240h_5s.mp4": ((320, 240), 300, "original"),
}
RED, GREEN, BLUE, GREY = (200, 40, 40), (40, 180, 60), (40, 60, 200), (128, 128, 128)


def coarse(picture):
    return np.asarray(Image.fromarray(picture).resize((8, 8), Image.Resampling.BOX), float)


def test_only_the_sound_file_is_refused(shared_data):
    others = {path.name for path in (shared_data / "awkward-media").glob("*.*")} - set(AWKWARD)
    assert others == {"sample_audio_only.mp4"}
    with pytest.raises(ClipjuryError, match="only sound"):
        probe(shared_data / "awkward-media" / others.pop())


@pytest.mark.parametrize("name", AWKWARD)
def test_chromium_shows_what_the_store_holds(shared_data, tmp_path, show, name):
    size, frame_count, route = AWKWARD[name]
    source = shared_data / "awkward-media" / name
    prepared = prepare(source, tmp_path, fps=1 if name.startswith("long") else 10)
    assert (prepared.info.width, prepared.info.height) == size
    assert (len(prepared.times_ms), prepared.route) == (frame_count, route)

    stored = prepared.stored()
    last_ms = (len(stored) - 1) * (1000 if name.startswith("long") else 100)
    index = bisect_right(prepared.times_ms, last_ms) - 1
    (width, height), shown = show(prepared, [index])
    assert width / height == pytest.approx(size[0] / size[1], rel=0.01)
    for (time_ms, picture), at, frame in zip(shown, (0, index), stored[[0, -1]], strict=True):
        assert time_ms == pytest.approx(prepared.times_ms[at] - 0.5, abs=0.501)
        assert np.abs(coarse(picture) - coarse(frame)).mean() < 5
    if not name.startswith("long"):
        assert np.array_equal(list(stream_frames(source, 10, 64)), stored)


@pytest.fixture
def quarters(tmp_path):
    """FFmpeg's arguments for half a second of a picture with four coloured quarters."""
    picture = Image.fromarray(np.uint8([[RED, GREEN], [BLUE, GREY]]))
    picture.resize((128, 72), Image.Resampling.NEAREST).save(tmp_path / "quarters.png")
    return "-loop 1 -t 0.5 -i", tmp_path / "quarters.png"


def everywhere(prepared, show):
    """The colours of the quarters in the store, the filmstrip and the browser."""
    pictures = (prepared.stored()[0], prepared.tiles()[0], show(prepared, [])[1][0][1])
    return np.array([coarse(picture)[1::5, 1::5].reshape(4, 3) for picture in pictures])


@pytest.mark.parametrize(
    ("turn", "size", "colours", "route"),
    [
        ("-display_rotation 90", (72, 128), [GREEN, GREY, RED, BLUE], "original"),
        ("-display_rotation -90", (72, 128), [BLUE, RED, GREY, GREEN], "original"),
        ("-display_rotation 180", (128, 72), [GREY, BLUE, GREEN, RED], "original"),
        ("-display_hflip", (128, 72), [GREEN, RED, GREY, BLUE], "transcode"),
        ("-display_vflip", (128, 72), [BLUE, GREY, RED, GREEN], "transcode"),
    ],
)
def test_a_turned_video_comes_out_upright(tmp_path, quarters, show, turn, size, colours, route):
    tags = "-pix_fmt yuv420p -colorspace smpte170m"
    flat = ffmpeg(*quarters, FAST_H264, tags, tmp_path / "flat.mp4")
    prepared = prepare(ffmpeg(turn, "-i", flat, "-c copy", tmp_path / "turned.mp4"), tmp_path)
    assert ((prepared.info.width, prepared.info.height), prepared.route) == (size, route)
    assert show(prepared, [])[0] == size
    assert np.abs(everywhere(prepared, show) - colours).max() < 16


@pytest.mark.parametrize(
    "encoding",
    [
        "-vf scale=out_color_matrix=bt709,format=yuv444p",
        "-vf scale=out_color_matrix=bt601:out_range=pc,format=yuv422p",
        "-vf scale=1280:720:out_color_matrix=bt709,format=yuv444p,setparams=colorspace=unknown",
        "-c:v png",
    ],
    ids=["BT.709", "full-range BT.601", "untagged HD", "RGB"],
)
def test_colours_survive(tmp_path, quarters, show, encoding):
    prepared = prepare(ffmpeg(*quarters, encoding, tmp_path / "video.mov"), tmp_path)
    assert np.abs(everywhere(prepared, show) - [RED, GREEN, BLUE, GREY]).max() < 10


@pytest.mark.parametrize("transfer", ["smpte2084", "arib-std-b67"])
def test_hdr_is_not_washed_out(tmp_path, quarters, show, transfer):
    to_hdr = (
        "format=gbrp,setparams=color_trc=bt709:color_primaries=bt709,"
        f"zscale=t={transfer}:p=bt2020:m=bt2020nc:r=tv:npl=203,format=yuv420p10le"
    )
    source = ffmpeg(*quarters, "-vf", to_hdr, FAST_H264, "-crf 10", tmp_path / "hdr.mp4")
    colours = everywhere(prepare(source, tmp_path), show)
    assert np.abs(colours - [RED, GREEN, BLUE, GREY]).max() < 20


def test_interlaced_motion_has_no_comb(tmp_path):
    source = ffmpeg(
        "-f lavfi -i color=s=64x64:r=50:d=1,geq=lum='if(lt(X,N+8),235,16)':cb=128:cr=128",
        f"-vf interlace=lowpass=off {FAST_H264} -crf 5 -flags +ildct",
        tmp_path / "fields.mp4",
    )
    prepared = prepare(source, tmp_path)

    def comb(picture):
        return np.abs(np.diff(picture[8:-8, :, 1].astype(int), axis=0)).max()

    def middle(path):
        with av.open(path) as container:
            return [f.to_ndarray(format="rgb24") for f in container.decode(video=0)][10]

    assert comb(middle(source)) > 200
    assert comb(middle(prepared.served)) < 60
    assert comb(prepared.stored()[4]) < 60
    assert prepared.times_ms == list(range(0, 1000, 40))
