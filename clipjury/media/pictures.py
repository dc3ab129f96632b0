"""FFmpeg filters from any source to upright, progressive BT.709 pictures on our clock."""

from fractions import Fraction
from pathlib import Path

import ffmpeg

from clipjury.media import command, recipe
from clipjury.media.probe import Probe

_BT2020 = {"colorspace": "bt2020nc", "color_primaries": "bt2020"}
_BT709 = {"colorspace": "bt709", "color_primaries": "bt709", "color_trc": "bt709"}


def on_our_clock(source: Path, info: Probe) -> ffmpeg.Stream:
    # By default a change of size in mid-file rebuilds the filters, which restarts their clock.
    # The scale filter copes without that; the transpose that FFmpeg inserts by itself does not.
    opened = command.read(source, reinit_filter=int(info.turned), **recipe.DECODER_OPTIONS)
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
    if info.hdr_transfer:
        pictures = (
            pictures.filter("setparams", color_trc=info.hdr_transfer, **_BT2020)
            .filter("scale", width, height, flags="bicubic")
            .filter("zscale", transfer="linear", npl=203)  # HDR reference white, ITU-R BT.2408
            .filter("format", "gbrpf32le")
            .filter("zscale", primaries="bt709")
            .filter("tonemap", "mobius", desat=0, peak=1000 / 203)
            .filter("zscale", transfer="bt709", matrix="bt709", range="tv")
        )
    else:
        pictures = pictures.filter(
            "scale",
            width,
            height,
            flags="bicubic",
            in_color_matrix=info.colour_matrix,
            out_color_matrix="bt709",
            out_range="tv",
        )
    return pictures.filter("format", "yuv420p").filter("setsar", 1).filter("setparams", **_BT709)
