"""The stretch that two videos share, if any.

Two frames show the same moment if their pictures correlate, and so does what moves in them. Motion
is what tells a copy from another hour of the same fixed camera.
"""

from collections.abc import Iterator

import numpy as np

from clipjury.algorithms.footage import (
    MIN_LENGTH,
    MIRROR,
    MOTION_LAG,
    RATE,
    SAME_SHOT,
    Footage,
    dots,
)
from clipjury.algorithms.matches import Kind, Shared

# Correlations.
SAME_PICTURE = 0.75
SAME_STILL = 0.95
IDENTICAL_MOTION = 0.95
SAME_MOTION = 0.75
ROUGH_MOTION = 0.5
OTHER_MOTION = 0.4
CLEAR_MOTION = 1.5  # grey levels, RMS: what no encoder hides
# In frames.
MIN_MOVING = 4
SURE_MOVING = 3 * RATE
MAX_GAP = MOTION_LAG  # what one jump in quality disturbs
CUT = 3
FADE = 7
MAX_INSERT = 10 * RATE
MAX_INTRO = 30 * RATE

MAX_ANCHORS = 600
MAX_OFFSETS = 6


def best_shared(first: Footage, second: Footage) -> Shared | None:
    """The longest stretch of the most telling kind."""
    if len(first) > len(second):
        found = best_shared(second, first)
        return found and found.swapped()
    stretches = [
        shared
        for mirrored in (False, True)
        for offset in _offsets(first, second, mirrored)
        for shared in _Overlap(first, second, offset, mirrored).stretches()
    ]
    return min(stretches, key=lambda s: (list(Kind).index(s.kind), -s.length_ms), default=None)


def _offsets(short: Footage, long: Footage, mirrored: bool) -> list[int]:
    """The likeliest shifts, by the votes of a bounded number of the shorter video's frames."""
    flip = MIRROR if mirrored else 1
    shown = np.flatnonzero(short.shows)
    anchors = shown[:: len(shown) // MAX_ANCHORS + 1]
    by_motion, by_picture = np.zeros((2, len(short) + len(long)), np.float32)
    for block in np.array_split(anchors, len(anchors) // 32 + 1):
        pictures = short.pictures[block] * flip @ long.pictures.T
        alike = (pictures > SAME_PICTURE).any(axis=1)
        motions = short.motions[block[alike]] * flip @ long.motions.T
        for anchor, picture, motion in zip(block[alike], pictures[alike], motions, strict=True):
            shifts = slice(len(short) - anchor, len(short) - anchor + len(long))
            by_motion[shifts] += (motion - SAME_MOTION).clip(0) ** 2 * (picture > SAME_PICTURE)
            by_picture[shifts] += (picture - SAME_PICTURE).clip(0)
    peaks = dict.fromkeys([*_peaks(by_motion), *_peaks(by_picture)])
    return [peak - len(short) for peak in peaks]


def _peaks(votes: np.ndarray) -> Iterator[int]:
    for _ in range(MAX_OFFSETS):
        peak = int(votes.argmax())
        if votes[peak] <= 0:
            return
        yield peak
        votes[max(0, peak - RATE) : peak + RATE] = 0


class _Overlap:
    """Two videos laid so that frame t of the first is on frame t + offset of the second."""

    def __init__(self, first: Footage, second: Footage, offset: int, mirrored: bool) -> None:
        low, high = max(0, -offset), min(len(first), len(second) - offset)
        here, there = slice(low, high), slice(low + offset, high + offset)
        flip = MIRROR if mirrored else 1
        self.videos, self.mirrored = ((first, here.start), (second, there.start)), mirrored
        self.picture = dots(first.pictures[here] * flip, second.pictures[there])
        self.motion = dots(first.motions[here] * flip, second.motions[there])
        self.blank = ~first.shows[here] & ~second.shows[there]
        self.moves = np.maximum(first.speed[here], second.speed[there]) >= CLEAR_MOTION
        self.moves &= first.steady[here] & second.steady[there]

    def stretches(self) -> Iterator[Shared]:
        same = (self.picture > SAME_PICTURE) & ~(self.moves & (self.motion < OTHER_MOTION))
        # An intro is judged whole: a part of it that matches best would pass for an excerpt.
        for outer in _runs((self.picture > SAME_SHOT) | self.blank, FADE, slice(0, len(same))):
            for run in _runs(same, MAX_GAP, outer):
                if self._is_copy(run):
                    first_ms, second_ms = (_ms(low + run.start) for _, low in self.videos)
                    length_ms = _ms(run.stop - run.start)
                    yield Shared(first_ms, second_ms, length_ms, self.mirrored, self._kind(outer))

    def _agreeing(self, run: slice) -> int:
        """The frames in which both move alike; none, if that is the exception."""
        count = int((self.motion[run] > SAME_MOTION).sum())
        return count if count >= max(MIN_MOVING, self.moves[run].sum() / 2) else 0

    def _breaks(self, run: slice, slack: int) -> np.ndarray:
        """By video, then by start and end."""
        return np.array(
            [video.breaks_off(low + run.start, low + run.stop, slack) for video, low in self.videos]
        )

    def _is_copy(self, run: slice) -> bool:
        agreeing, moves, motion = self._agreeing(run), self.moves[run], self.motion[run]
        if agreeing >= SURE_MOVING or (agreeing and (motion > IDENTICAL_MOTION).sum() >= RATE):
            return True
        # A copy made between the frames of a jerky recording moves only roughly alike.
        uncontradicted = moves.mean() < 0.25 or motion[moves].mean() > ROUGH_MOTION
        alike = agreeing or (uncontradicted and np.median(self.picture[run]) > SAME_STILL)
        # With little motion to go by, it must be a whole shot of one of them.
        return bool(alike and self._breaks(run, CUT).all(axis=1).any())

    def _kind(self, outer: slice) -> Kind:
        shown = outer.start + np.flatnonzero(~self.blank[outer])
        run = slice(shown[0], shown[-1] + 1)
        more = np.array(
            [video.has_more(low + run.start, low + run.stop) for video, low in self.videos]
        )
        if not (more.any(axis=1).all() and self._breaks(run, FADE).all()):
            return Kind.FOOTAGE
        at_an_end_of_both = not more.any(axis=0).all()
        if len(shown) <= MAX_INTRO and (at_an_end_of_both or not self._agreeing(run)):
            return Kind.INTRO
        return Kind.INSERT if len(shown) <= MAX_INSERT else Kind.FOOTAGE


def _runs(true: np.ndarray, gap: int, within: slice) -> Iterator[slice]:
    """The runs of enough true frames, over short gaps."""
    frames = within.start + np.flatnonzero(true[within])
    for run in np.split(frames, np.flatnonzero(np.diff(frames) > gap + 1) + 1):
        if len(run) >= MIN_LENGTH:
            yield slice(int(run[0]), int(run[-1]) + 1)


def _ms(frames: int) -> int:
    return frames * 1000 // RATE
