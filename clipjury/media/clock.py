"""The time of every frame, read from a file's packets without decoding them."""

import time
from array import array
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from math import ceil, inf
from pathlib import Path

import av
import numpy as np

from clipjury.errors import ClipjuryError
from clipjury.media.probe import open_video


@dataclass(frozen=True)
class Clock:
    ticks: np.ndarray  # when each frame is shown, in order
    tick_s: Fraction
    last_frame_ticks: int
    stated_s: Fraction  # the length in the header
    shows_all: bool  # it starts on a key frame, never runs backwards, and displays every packet

    @property
    def first_frame_s(self) -> Fraction:
        return int(self.ticks[0]) * self.tick_s

    @property
    def suits_browsers(self) -> bool:
        """Whether a browser given this MP4 is on our clock, and can seek to every frame.

        It seeks no further than the stated length, which a variable rate with B-frames can leave
        short of the last frames.
        """
        if not self.shows_all or self.ticks[0]:
            return False
        return self.stated_s >= (int(self.ticks[-1]) + self.last_frame_ticks // 2) * self.tick_s

    @property
    def longest_gap_s(self) -> Fraction:
        return int(np.diff(self.ticks).max(initial=0)) * self.tick_s

    @property
    def times_ms(self) -> np.ndarray:
        """From the first frame, rounded up."""
        tick_ms = self.tick_s * 1000
        return -((self.ticks[0] - self.ticks) * tick_ms.numerator // tick_ms.denominator)

    @property
    def duration_ms(self) -> int:
        ticks = int(self.ticks[-1] - self.ticks[0]) + self.last_frame_ticks
        return ceil(ticks * self.tick_s * 1000)


def read_clock(path: Path, stream_index: int, heartbeat: Callable[[], None]) -> Clock:
    """`heartbeat` is called twice a second, and may raise to stop the reading."""
    try:
        return _read(path, stream_index, heartbeat)
    except av.FFmpegError as error:
        raise ClipjuryError(
            "The video is damaged: it cannot be read to its end. Copy or download it again."
        ) from error


def _read(path: Path, stream_index: int, heartbeat: Callable[[], None]) -> Clock:
    starts, lengths = array("q"), array("q")
    shows_all, last_key_frame = True, -inf
    next_beat = time.monotonic() + 0.5
    with open_video(path) as container:
        stream = container.streams[stream_index]
        for packet in container.demux(stream):
            if time.monotonic() > next_beat:
                heartbeat()
                next_beat = time.monotonic() + 0.5
            if not packet.size:
                continue
            if packet.pts is None or packet.is_discard or not (starts or packet.is_keyframe):
                shows_all = False
                continue
            if packet.is_keyframe:
                shows_all &= packet.pts > last_key_frame
                last_key_frame = packet.pts
            starts.append(packet.pts)
            lengths.append(packet.duration or 0)
        assert stream.time_base
        tick_s = Fraction(stream.time_base)
        stated_s = Fraction(container.duration or 0, av.time_base)
    ticks = np.unique(starts)
    last_ticks = lengths[np.argmax(starts)] if starts else 0
    if last_ticks <= 1 and len(ticks) > 1 and ticks[-1] - ticks[-2] > 2 * last_ticks:
        last_ticks = int(ticks[-1] - ticks[-2])  # the container does not know; FFmpeg does the same
    shows_all &= len(ticks) == len(starts) > 0
    return Clock(ticks, tick_s, max(last_ticks, 1), stated_s, shows_all)
