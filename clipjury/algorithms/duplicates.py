"""Finding the few videos that are worth comparing with a new one.

A key is the signs of a frame's lowest spatial frequencies: a locality-sensitive hash. A video is
filed under at most two keys a second. A new one asks for the key of every frame, and for those that
differ from it in the least certain signs (multi-probe hashing).
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import product

import numpy as np

from clipjury.algorithms.footage import MIRROR, RATE, Footage

KEY_BITS = 36
UNSURE_BITS = 8
MIN_KEYS, MAX_KEYS = 8, 20_000  # a short video has few chances to be found
PROBES_A_VIDEO = 2048
MIN_PROBES_A_FRAME = 8
FRAMES_A_LOOK_UP = 1024  # an hour asks for half a million keys, which are never held at once
# A key that this many videos have is an intro or an empty room, and takes no more of them.
MAX_VIDEOS_A_KEY = 32
MIN_CANDIDATES, MAX_CANDIDATES = 16, 200

_WEIGHTS = 1 << np.arange(KEY_BITS, dtype=np.int64)
_FLIPS = np.array(list(product((0, 1), repeat=UNSURE_BITS)), np.uint8)
_MIRROR_BITS = int((MIRROR[:KEY_BITS] < 0) @ _WEIGHTS)


def filing_keys(footage: Footage) -> set[int]:
    """From each half second, the frame whose signs a copy is least likely to change."""
    values = footage.pictures[footage.shows, :KEY_BITS]
    margin = np.sort(np.abs(values), axis=1)[:, :UNSURE_BITS].sum(axis=1)
    count = min(max(MIN_KEYS, 2 * len(values) // RATE), MAX_KEYS)
    parts = np.array_split(np.arange(len(values)), count)
    chosen = [part[margin[part].argmax()] for part in parts if len(part)]
    return set(((values[chosen] > 0) @ _WEIGHTS).tolist())


def _search_keys(footage: Footage) -> Iterator[dict[int, float]]:
    """The keys under which a copy may be filed, each with how well a hit would speak for it."""
    shown = np.flatnonzero(footage.shows)
    probes = min(max(PROBES_A_VIDEO // (len(shown) or 1), MIN_PROBES_A_FRAME), len(_FLIPS))
    for first in range(0, len(shown), FRAMES_A_LOOK_UP):
        frames = shown[first : first + FRAMES_A_LOOK_UP]
        asked = _probes(footage.pictures[frames, :KEY_BITS], probes)
        keys, which = np.unique([asked, asked ^ _MIRROR_BITS], return_inverse=True)
        closeness = np.resize(1 / np.arange(1, probes + 1), which.size)
        yield dict(zip(keys.tolist(), np.bincount(which.ravel(), closeness).tolist(), strict=True))


def _probes(values: np.ndarray, count: int) -> np.ndarray:
    """For each frame its key, then those that the smallest changes to it would give."""
    unsure = np.argsort(np.abs(values), axis=1)[:, :UNSURE_BITS]
    costs = np.take_along_axis(np.abs(values), unsure, axis=1) @ _FLIPS.T
    flips = _FLIPS[np.argsort(costs, axis=1, kind="stable")[:, :count]]
    return ((values > 0) @ _WEIGHTS)[:, None] ^ (flips * _WEIGHTS[unsure][:, None]).sum(axis=2)


def with_room(keys: set[int], hits: Iterable[tuple[int, int]]) -> set[int]:
    """Those of the keys that take another video, given the (key, video) pairs that they have."""
    holders = Counter(key for key, _ in hits)
    return {key for key in keys if holders[key] < MAX_VIDEOS_A_KEY}


def candidates(
    footage: Footage, look_up: Callable[[Collection[int]], Iterable[tuple[int, int]]]
) -> list[int]:
    """The videos to compare. `look_up` gives (key, video) pairs; a rare key counts for more."""
    holders: defaultdict[int, set[int]] = defaultdict(set)
    weights: defaultdict[int, float] = defaultdict(float)
    for asked in _search_keys(footage):
        for key, video in look_up(list(asked)):
            holders[key].add(video)
            weights[key] += asked.pop(key, 0)  # once, however many videos have it
    votes: defaultdict[int, float] = defaultdict(float)
    for key, videos in holders.items():
        for video in videos:
            votes[video] += min(weights[key], RATE) / len(videos) ** 2
    # A longer video can be a compilation of more.
    most = min(MIN_CANDIDATES + len(footage) // (2 * RATE), MAX_CANDIDATES)
    return sorted(votes, key=lambda video: (-votes[video], video))[:most]
