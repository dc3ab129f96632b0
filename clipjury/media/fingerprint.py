"""Recognising a recording in another encoding, and finding how far it has shifted.

A fingerprint is a few short excerpts, each frame reduced to the brightness of 4 × 4 cells: enough
to find the excerpt again, and far too little to see anything in.
"""

from collections.abc import Iterable
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field, NonNegativeInt

from clipjury.media.frames import FrameStore

GRID = 4
EXCERPTS = 3
TRIES = 3
MAX_FRAMES = 40
# In tenths of a grey level. Another encoding changes a cell by about the first; other colour
# handling, by up to the second.
NOISE, LOOK = 4, 120
MOTION_SHARE = 0.5
MARGIN = 0.4

Cells = Annotated[list[int], Field(min_length=GRID**2, max_length=GRID**2)]


class Excerpt(BaseModel):
    first_frame: NonNegativeInt
    cells: list[Cells] = Field(min_length=1, max_length=MAX_FRAMES)


class Fingerprint(BaseModel):
    excerpts: list[Excerpt] = Field(min_length=1, max_length=EXCERPTS)


def take(store: FrameStore, first_frames: list[int], count: int) -> Fingerprint:
    """From the start, middle and end of a video's samples of `count` frames: the liveliest one."""
    count = min(count, MAX_FRAMES)
    excerpts = []
    for part in filter(len, np.array_split(first_frames, EXCERPTS)):
        tried = sorted({int(part[len(part) * nth // TRIES]) for nth in range(TRIES)})
        traces = ((first, _cells(store.read(first, count))) for first in tried)
        first, cells = max(traces, key=lambda trace: _motion(trace[1]))
        excerpts.append(Excerpt(first_frame=first, cells=cells.tolist()))
    return Fingerprint(excerpts=excerpts)


def shift(fingerprint: Fingerprint, store: FrameStore, expected: int = 0) -> int | None:
    """By how many frames the store is later; None if it is another video, or was edited inside.

    A still scene fits at any shift, so only an excerpt with motion can show an unexpected one.
    """
    video = _cells(store.frames())
    searches = [_Search(each, video) for each in fingerprint.excerpts]
    shown = {search.best_shift for search in searches if search.is_telling}
    for frames in sorted(shown, key=lambda frames: (abs(frames - expected), frames)) or [expected]:
        # An excerpt that was trimmed off neither fits nor contradicts.
        inside = [search for search in searches if search.is_inside(frames)]
        if inside and all(search.fits(frames) for search in inside):
            unmoved = all(each.is_inside(expected) and each.fits(expected) for each in searches)
            return expected if unmoved and abs(frames - expected) <= 1 else frames
    return None


class _Search:
    """How well an excerpt fits each place in a video: 0 is exactly, and over 1 is not at all."""

    def __init__(self, excerpt: Excerpt, video: np.ndarray) -> None:
        self._first_frame = excerpt.first_frame
        cells = np.array(excerpt.cells, dtype=np.float64)
        places = max(0, len(video) - len(cells) + 1)
        total, squares = np.zeros((2, places, GRID**2))
        for index, frame in enumerate(cells):
            difference = video[index : index + places] - frame
            total += difference
            squares += difference**2
        look = total / len(cells)
        unlike = np.sqrt((squares / len(cells) - look**2).mean(axis=1).clip(min=0))
        motion = _motion(cells)
        # Frames that fall between the old ones differ in proportion to what moves.
        allowed = NOISE + MOTION_SHARE * motion
        self._misfits = np.hypot(unlike / allowed, np.abs(look).mean(axis=1) / LOOK)
        best = int(self._misfits.argmin()) if places else 0
        self.best_shift = best - excerpt.first_frame
        self._least = self._misfits.min(initial=np.inf)
        self.is_telling = bool(motion > 2 * NOISE and self._least <= 1)

    def is_inside(self, frames: int) -> bool:
        return 0 <= self._first_frame + frames < len(self._misfits)

    def fits(self, frames: int) -> bool:
        """Well enough, and not far worse than somewhere else."""
        return bool(self._misfits[self._first_frame + frames] <= min(1, self._least + MARGIN))


def _cells(frames: Iterable[np.ndarray]) -> np.ndarray:
    """(time, cell), in tenths of a grey level."""
    rows = []
    for frame in frames:
        edges = np.arange(GRID) * len(frame) // GRID
        sums = np.add.reduceat(frame, edges, axis=0, dtype=np.uint32)
        sums = np.add.reduceat(sums, edges, axis=1).sum(axis=2)
        sides = np.diff(edges, append=len(frame)).clip(min=1)
        rows.append((10 * sums / (3 * np.outer(sides, sides))).round().astype(np.int16).ravel())
    return np.array(rows)


def _motion(cells: np.ndarray) -> float:
    return float(np.sqrt(cells.var(axis=0).mean()))
