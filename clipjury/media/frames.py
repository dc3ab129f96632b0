"""The frame store: a small H.264 copy whose frame k is the picture on screen at k / fps."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Self

import av
import ffmpeg
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from clipjury.errors import ClipjuryError
from clipjury.media import command, pictures
from clipjury.media.probe import probe

# A short GOP makes any sample cheap to reach. With one thread and no look-ahead a frame's pixels
# depend on neither the machine's cores nor the frames after it. Without CABAC the pixels are the
# same, and are read in half the time from a file that is 4 % larger.
STORE_ENCODING = {
    "c:v": "libx264",
    "preset": "superfast",
    "crf": 20,
    "threads": 1,
    "x264-params": "keyint=10:scenecut=0:bframes=0:rc-lookahead=0:mbtree=0:force-cfr=1:cabac=0",
    "fps_mode": "passthrough",
}


class FrameStore:
    """Reads a store as RGB. It has one position, so each thread or process opens its own."""

    def __init__(self, path: Path) -> None:
        try:
            self._container = av.open(f"file:{Path(path).absolute()}", format="mp4")
        except av.FFmpegError as error:
            raise ClipjuryError(
                f"The frame store {path} cannot be read ({error.strerror}). Build again."
            ) from error
        self._stream = self._container.streams.video[0]
        self._frame_ticks = (self._stream.duration or 0) // len(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __len__(self) -> int:
        return self._stream.frames

    def close(self) -> None:
        self._container.close()

    def read(self, first_frame: int, count: int, step: int = 1) -> np.ndarray:
        """Every `step`-th of `count` frames: uint8, (ceil(count / step), height, width, 3)."""
        if count < 1 or first_frame < 0 or first_frame + count > len(self):
            raise IndexError(
                f"Cannot read {count} frames from frame {first_frame}: the store has {len(self)}."
            )
        wanted = islice(self._from(first_frame), 0, count - (count - 1) % step, step)
        return np.stack(list(_rgb(wanted)))

    def frames(self) -> Iterator[np.ndarray]:
        return _rgb(self._from(0))

    def lumas(self) -> Iterator[np.ndarray]:
        """Each frame's brightness as it is stored, from 16 to 235: uint8, (height, width)."""
        return (frame.to_ndarray()[: frame.height] for frame in self._from(0))

    def _from(self, first_frame: int) -> Iterator[av.VideoFrame]:
        first_tick = first_frame * self._frame_ticks
        self._container.seek(first_tick, stream=self._stream)
        return (frame for frame in _decode(self._container) if (frame.pts or 0) >= first_tick)


def stream_frames(source: Path, fps: int, size: int) -> Iterator[np.ndarray]:
    """The pixels that the store of `source` would give, with nothing written to disk.

    They pass through the store's encoder, so a model sees what it saw in training.
    """
    info = probe(source)
    upright = pictures.on_our_clock(source, info)
    squares = pictures.scaled(pictures.at_rate(upright, fps, None), info, size, size)
    output = ffmpeg.output(squares, "pipe:1", format="h264", **STORE_ENCODING)
    with command.running(output) as process:
        if process.stdout.peek(1):  # type: ignore[union-attr]
            with av.open(process.stdout, "r", format="h264") as container:
                yield from _rgb(_decode(container))


def _decode(container: InputContainer) -> Iterator[av.VideoFrame]:
    codec = container.streams.video[0].codec_context
    if not codec.is_open:
        codec.thread_count = 1  # threads cost more than they save on pictures this small
    return container.decode(video=0)


def _rgb(frames: Iterator[av.VideoFrame]) -> Iterator[np.ndarray]:
    reformatter = VideoReformatter()  # setting one up costs more than a conversion
    for frame in frames:
        yield reformatter.reformat(frame, format="rgb24", threads=1).to_ndarray()
