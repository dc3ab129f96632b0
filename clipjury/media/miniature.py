"""A video in miniature: ten 16×16 grey pictures a second, without the black bars."""

from collections.abc import Callable
from math import ceil
from pathlib import Path

import numpy as np
from PIL import Image

from clipjury.algorithms.footage import RATE, SIDE
from clipjury.media.frames import FrameStore

_BLACK = 16
_NOISE = 6
_RINGING = 0.2  # of the picture's brightness, which an encoder smears into the bars
_LIT_SHARE = 0.2  # of the fullest line: a logo on a bar is less


def miniature(store: Path, fps: int, on_frame: Callable[[], None]) -> np.ndarray:
    """From a frame store of any rate and size: uint8, (frames at RATE, SIDE, SIDE)."""
    with FrameStore(store) as frames:
        pictures = np.zeros((ceil(len(frames) * RATE / fps), SIDE, SIDE), np.uint8)
        for index, luma in enumerate(frames.lumas()):
            first, end = ceil(index * RATE / fps), ceil((index + 1) * RATE / fps)
            if first < end:
                pictures[first:end] = _shrunk(luma)
                on_frame()
    return pictures


def _shrunk(luma: np.ndarray) -> np.ndarray:
    # Frame by frame, since each part of a compilation has its own bars.
    sample = luma[::4, ::4]
    sample = sample[sample > _BLACK + _NOISE]
    smear = _RINGING * (sample.mean() - _BLACK) if sample.size else 0
    lit = (luma > _BLACK + int(max(_NOISE, smear))).view(np.uint8)
    left, top = _bar(lit.sum(axis=0, dtype=np.uint16)), _bar(lit.sum(axis=1, dtype=np.uint16))
    height, width = luma.shape
    picture = Image.fromarray(luma[top : height - top, left : width - left])
    return np.asarray(picture.resize((SIDE, SIDE), Image.Resampling.BILINEAR))


def _bar(lit_pixels: np.ndarray) -> int:
    """The narrower of the two bars: padding is even, and a dark wall is on one side only."""
    lit = lit_pixels > _LIT_SHARE * lit_pixels.max()
    return int(min(lit.argmax(), lit[::-1].argmax()))
