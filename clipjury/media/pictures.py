"""FFmpeg filters from any source to upright, progressive, 8-bit SDR pictures on our clock."""

from fractions import Fraction
from pathlib import Path

import ffmpeg

from clipjury.media import command, recipe
from clipjury.media.probe import Probe

_BT2020 = {"colorspace": "bt2020nc", "color_primaries": "bt2020"}
_HDR_WHITE_NITS = 203  # reference white, ITU-R BT.2408
_HDR_PEAK_NITS = 1000


def on_our_clock(source: Path, info: Probe, threads: int = 0) -> ffmpeg.Stream:
    # By default a change of size in mid-file rebuilds the filters, which restarts their clock.
    # The scale filter copes without that; the transpose that FFmpeg inserts by itself does not.
    opened = command.read(
        source, reinit_filter=int(info.turned), threads=threads, **recipe.DECODER_OPTIONS
    )
    pictures = opened[str(info.video_index)].filter("setpts", "PTS-STARTPTS")
    if not info.interlaced:
        return pictures
    if not info.turned:
        pictures = pictures.filter("scale", *info.stored_size, interl=1)  # one size, for bwdif
    return pictures.filter("bwdif", mode="send_frame")


def at_rate(pictures: ffmpeg.Stream, fps: Fraction | int, count: int | None) -> ffmpeg.Stream:
    """Frame k is the picture on screen at k / fps: the default rounding would take a later one."""
    pictures = pictures.filter("fps", fps=str(fps), round="up")
    if count is None:
        return pictures
    # Containers are vague about how long the last frame lasts, so it may be held for a moment.
    held = pictures.filter("tpad", stop_mode="clone", stop=int(fps) + 1)
    return held.filter("trim", end_frame=count)


def scaled(pictures: ffmpeg.Stream, info: Probe, width: int, height: int) -> ffmpeg.Stream:
    # Every reader knows both usual matrices, and changing one for the other costs time and colour.
    matrix = info.colour_matrix or "bt709"
    if info.hdr_transfer:
        pictures = (
            pictures.filter("setparams", color_trc=info.hdr_transfer, **_BT2020)
            .filter("scale", width, height, flags="bicubic")
            .filter("zscale", transfer="linear", npl=_HDR_WHITE_NITS)
            .filter("format", "gbrpf32le")
            .filter("zscale", primaries="bt709")
            .filter("tonemap", "mobius", desat=0, peak=_HDR_PEAK_NITS / _HDR_WHITE_NITS)
            .filter("zscale", transfer="bt709", matrix=matrix, range="tv")
        )
    else:
        colours = {"in_color_matrix": info.colour_matrix or "auto", "out_color_matrix": matrix}
        pictures = pictures.filter(
            "scale", width, height, flags="bicubic", out_range="tv", **colours
        )
    return (
        pictures.filter("format", "yuv420p")
        .filter("setsar", 1)
        .filter("setparams", colorspace=matrix, color_primaries="bt709", color_trc="bt709")
    )
