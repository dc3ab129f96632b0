"""A model's scores (paper, section 3). In a confusion matrix rows are true, columns predicted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isclose, sqrt

import numpy as np
from numpy.typing import ArrayLike, NDArray

from clipjury.errors import ClipjuryError

RESAMPLES = 2000
Z_95 = 1.959964


@dataclass(frozen=True)
class Summary:
    accuracy: float
    precision: list[float | None]  # None for a class that was never predicted
    recall: list[float | None]  # None for a class that never occurs
    macro_f1: float  # over the classes that occur or were predicted
    balanced_accuracy: float
    baseline: float  # the accuracy of always naming the commonest class
    confusion: list[list[int]]


def instance_prediction(probabilities: ArrayLike) -> int:
    """The class that most samples (rows) predict; a tie goes to the higher mean probability."""
    rows = np.asarray(probabilities, dtype=np.float64)
    votes = np.bincount(rows.argmax(axis=1), minlength=rows.shape[1])
    return int(np.where(votes == votes.max(), rows.mean(axis=0), -np.inf).argmax())


def confusion(actual: ArrayLike, predicted: ArrayLike, class_count: int) -> list[list[int]]:
    counts = np.zeros((class_count, class_count), dtype=np.int64)
    np.add.at(counts, (np.asarray(actual, dtype=int), np.asarray(predicted, dtype=int)), 1)
    return counts.tolist()


def summarise(confusion: Sequence[Sequence[int]]) -> Summary:
    counts = np.asarray(confusion, dtype=np.int64)
    if not counts.any():
        raise ClipjuryError("There are no samples to score. Label more videos and build again.")
    right, actual, predicted = counts.diagonal(), counts.sum(axis=1), counts.sum(axis=0)
    return Summary(
        accuracy=float(right.sum() / counts.sum()),
        precision=_shares(right, predicted),
        recall=_shares(right, actual),
        macro_f1=_mean(_shares(2 * right, actual + predicted)),
        balanced_accuracy=_mean(_shares(right, actual)),
        baseline=float(actual.max() / counts.sum()),
        confusion=counts.tolist(),
    )


def accuracy_interval(
    per_group: Sequence[tuple[int, int]], seed: int = 0
) -> tuple[float, float] | None:
    """A 95 % interval from each group's (correct, total); None with fewer than two groups.

    Samples of one group are alike, so groups are resampled, not samples. Where every group scores
    the same, resampling would claim certainty, so each group counts as one trial instead.
    """
    interval = _interval([(*group, 0, 1) for group in per_group], seed)
    if interval and isclose(*interval):
        return _wilson(interval[0], trials=sum(total > 0 for _, total in per_group))
    return interval


def _wilson(share: float, trials: int) -> tuple[float, float]:
    weight = Z_95**2 / trials
    middle = (share + weight / 2) / (1 + weight)
    half = sqrt(weight * share * (1 - share) + weight**2 / 4) / (1 + weight)
    return max(0.0, middle - half), min(1.0, middle + half)


def difference_interval(
    a: Mapping[str, tuple[int, int]], b: Mapping[str, tuple[int, int]], seed: int = 0
) -> tuple[float, float] | None:
    """A 95 % interval for a's accuracy less b's, resampling the groups that both were scored on."""
    return _interval([(*a[group], *b[group]) for group in a.keys() & b.keys()], seed)


def _interval(groups: list[tuple[int, int, int, int]], seed: int) -> tuple[float, float] | None:
    """The percentile bootstrap of one accuracy less another, from rows of both their counts."""
    counts = np.array(sorted(group for group in groups if group[1] and group[3]), dtype=np.float64)
    size = len(counts)
    if size < 2:
        return None
    random = np.random.default_rng(seed)
    draws = (
        np.bincount(random.integers(size, size=size), minlength=size) for _ in range(RESAMPLES)
    )
    sums = np.array([times_drawn @ counts for times_drawn in draws])
    low, high = np.quantile(sums[:, 0] / sums[:, 1] - sums[:, 2] / sums[:, 3], [0.025, 0.975])
    return float(low), float(high)


def _shares(parts: NDArray[np.int64], wholes: NDArray[np.int64]) -> list[float | None]:
    return [
        float(part / whole) if whole else None for part, whole in zip(parts, wholes, strict=True)
    ]


def _mean(shares: list[float | None]) -> float:
    return float(np.mean([share for share in shares if share is not None]))
