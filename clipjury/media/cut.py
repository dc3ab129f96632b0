"""One sample of a frame store as a file of its own."""

from fractions import Fraction
from io import BytesIO

import av
import numpy as np
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

# Every browser and video library reads this, and its loss is far below the store's own.
CLIP_ENCODING = {"preset": "superfast", "crf": "14", "bf": "0"}
BT709 = 1


def clip(frames: np.ndarray, fps: Fraction) -> bytes:
    """RGB frames, (time, height, width, 3), as an MP4. The same frames give the same bytes."""
    buffer, reformatter = BytesIO(), VideoReformatter()
    with av.open(buffer, "w", format="mp4") as container:
        stream = container.add_stream("libx264", fps, CLIP_ENCODING)
        stream.height, stream.width = frames.shape[1:3]
        codec = stream.codec_context
        codec.pix_fmt, codec.thread_count = "yuv420p", 1
        codec.colorspace, codec.color_range = BT709, ColorRange.MPEG
        for index, pixels in enumerate(frames):
            frame = reformatter.reformat(
                av.VideoFrame.from_ndarray(pixels, format="rgb24"),
                format="yuv420p",
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
                threads=1,
            )
            frame.pts, frame.time_base = index, 1 / fps
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return buffer.getvalue()
