"""What a model's scores say about labels: which to doubt, and which videos to label next.

Scores are one row of class probabilities for each window. They must come from a model that did
not train on the video's group: one that did would only repeat the labels.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby
from random import Random
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

# A label is doubted when another class is at least this many times as likely.
ODDS = 1.5
# Unmarked time is doubted from this probability of a rare class.
LOOKS_LIKE = 0.6
UNCERTAINTY_WEIGHT = 0.25
RANDOM_EVERY = 4

Key = TypeVar("Key", int, str)


class Doubt(NamedTuple):
    predicted: int
    confidence: float  # the mean probability of the predicted class
    margin: float  # over the label's, or over all other classes; the largest is asked about first


def contradiction(scores: ArrayLike, label: int) -> Doubt | None:
    """Of one instance, from the mean over its samples."""
    mean = np.mean(np.asarray(scores), axis=0)
    best = int(mean.argmax())
    if best == label or mean[best] < ODDS * mean[label]:
        return None
    return Doubt(best, float(mean[best]), float(mean[best] - mean[label]))


def rare_classes(counts: Sequence[int]) -> set[int]:
    """Those with fewer samples than an even share."""
    return {index for index, count in enumerate(counts) if count * len(counts) < sum(counts)}


def lookalikes(scores: ArrayLike, rare: Collection[int]) -> Iterator[tuple[int, int, Doubt]]:
    """The first and last of each run of unmarked windows that look like one rare class."""
    rows = np.asarray(scores)

    def looks_like(window: int) -> int | None:
        best = int(rows[window].argmax())
        return best if best in rare and rows[window, best] >= LOOKS_LIKE else None

    for best, run in groupby(range(len(rows)), looks_like):
        if best is not None:
            windows = list(run)
            confidence = float(rows[windows, best].mean())
            yield windows[0], windows[-1], Doubt(best, confidence, 2 * confidence - 1)


def promise(scores: ArrayLike, counts: Sequence[int]) -> float:
    """How much a video's best window is worth labelling: for a rare class, or for being unclear."""
    rows, known = np.asarray(scores), np.maximum(counts, 1)
    rarity = known.min() / known
    entropy = -(rows * np.log(rows.clip(1e-9))).sum(axis=1) / np.log(max(2, len(counts)))
    return float((rows @ rarity + UNCERTAINTY_WEIGHT * entropy).max())


def labelling_order(promises: Mapping[Key, float], seed: int = 0) -> list[Key]:
    """The most promising first. Every fourth is drawn at random, so that what the model is blind
    to still gets labelled."""
    random, left = Random(seed), sorted(promises, key=lambda key: (promises[key], key))
    return [
        left.pop(random.randrange(len(left)) if place % RANDOM_EVERY == 0 else -1)
        for place in range(1, len(promises) + 1)
    ]
