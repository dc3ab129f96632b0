"""Videos whose every frame shows its own index, for tests of time."""

from fractions import Fraction
from itertools import accumulate, cycle, islice
from pathlib import Path

import av
import ffmpeg
import numpy as np

from clipjury.media import command

# One bit a cell, row by row, lowest first.
ROWS, COLUMNS = 4, 5
BITS = 1 << np.arange(ROWS * COLUMNS).reshape(ROWS, COLUMNS)
CODECS = {".webm": "libvpx", ".avi": "mpeg4", ".3gp": "mpeg4", ".mpg": "mpeg2video", ".wmv": "wmv2"}
ENCODER_OPTIONS = {
    "libx264": {"preset": "ultrafast", "crf": "24"},
    "libvpx": {"deadline": "realtime", "cpu-used": "8"},
}


def numbered_video(
    path,
    *,
    rate="30000/1001",
    seconds=3,
    size=(320, 180),
    variable=False,
    codec=None,
    b_frames=0,
    start_s=0,
    first_number=0,
):
    """Write a video in the container that the suffix names (MP4 if none); return its frame times.

    The times are exact Fractions of a second from the first frame, as the container keeps them.
    `variable` holds frames for 1 to 7 periods, `start_s` starts the container's clock late, and
    `first_number` makes otherwise equal videos differ. For an hour, use a size like (40, 32).
    """
    path, rate = Path(path), Fraction(rate)
    codec = codec or CODECS.get(path.suffix, "libx264")
    periods = round(seconds * rate)
    holds = cycle((1, 1, 3, 2, 1, 7, 1, 2) if variable else (1,))
    starts = [n for n in accumulate(islice(holds, periods), initial=0) if n < periods]
    width, height = size
    cells = BITS[np.arange(height) * ROWS // height][:, np.arange(width) * COLUMNS // width]
    planes = np.full((height * 3 // 2, width), 128, np.uint8)
    with av.open(path, "w", format=None if path.suffix else "mp4") as container:
        stream = container.add_stream(codec, rate, ENCODER_OPTIONS.get(codec, {}))
        stream.width, stream.height, stream.pix_fmt = width, height, "yuv420p"
        stream.codec_context.max_b_frames = b_frames
        stream.codec_context.gop_size = 30
        stream.codec_context.thread_count = 1
        for number, start in enumerate(starts, first_number):
            planes[:height] = np.where(cells & number, 225, 26)
            frame = av.VideoFrame.from_ndarray(planes, format="yuv420p")
            frame.pts, frame.time_base = start + round(start_s * rate), 1 / rate
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
        tick_s = Fraction(stream.time_base)
    late = round(start_s * rate)
    ticks = [int((start + late) / rate / tick_s + Fraction(1, 2)) for start in starts]
    return [(tick - ticks[0]) * tick_s for tick in ticks]


def frame_number(rgb):
    """The index drawn in a picture, (height, width, channels), at any scale."""
    rgb = np.asarray(rgb)
    rows = ((np.arange(ROWS) + 0.5) * rgb.shape[0] / ROWS).astype(int)
    columns = ((np.arange(COLUMNS) + 0.5) * rgb.shape[1] / COLUMNS).astype(int)
    return int(BITS[rgb[rows][:, columns, 1] > 127].sum())


def coloured_video(path, *colours):
    """Two seconds of each (red, green, blue)."""
    sources = [f"color=0x{bytes(colour).hex()}:s=160x90:r=10:d=2" for colour in colours]
    scenes = ffmpeg.concat(*(ffmpeg.input(s, f="lavfi", t=2 + n) for n, s in enumerate(sources)))
    with command.running(command.write(path, scenes, vcodec="libx264")):
        return path
