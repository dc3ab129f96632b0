"""The time of every frame, read from a file's packets without decoding them."""

import time
from array import array
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from math import ceil
from pathlib import Path

import numpy as np

from clipjury.media.probe import open_video


@dataclass(frozen=True)
class Clock:
    ticks: np.ndarray  # when each frame is shown, in order
    tick_s: Fraction
    last_frame_ticks: int
    shows_all: bool  # starts on a key frame, and every packet has a time and is displayed

    @property
    def first_frame_s(self) -> Fraction:
        return int(self.ticks[0]) * self.tick_s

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
    starts, lengths = array("q"), array("q")
    shows_all = True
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
            starts.append(packet.pts)
            lengths.append(packet.duration or 0)
        assert stream.time_base
        tick_s = Fraction(stream.time_base)
    ticks = np.unique(starts)
    last_ticks = lengths[np.argmax(starts)] if starts else 0
    if last_ticks <= 1 and len(ticks) > 1 and ticks[-1] - ticks[-2] > 2 * last_ticks:
        last_ticks = int(ticks[-1] - ticks[-2])  # the container does not know; FFmpeg does the same
    return Clock(ticks, tick_s, max(last_ticks, 1), shows_all and len(ticks) == len(starts) > 0)
