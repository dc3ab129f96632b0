"""From a model's overlapping windows to stretches of one class, in constant memory."""

from collections.abc import Iterable, Iterator
from itertools import chain, groupby, tee
from typing import NamedTuple


class Scored(NamedTuple):
    start_ms: int
    end_ms: int
    scores: dict[str, float]

    @property
    def label(self) -> str:
        return max(self.scores, key=self.scores.__getitem__)


def _with_neighbours(windows: Iterable[Scored]) -> Iterator[tuple[Scored, Scored, Scored]]:
    """Each window with the one before and after it. At either end it stands in for those."""
    here, ahead = tee(windows)
    next(ahead, None)
    before = None
    for window, after in zip(here, chain(ahead, [None]), strict=False):
        yield before or window, window, after or window
        before = window


def slices(windows: Iterable[Scored]) -> Iterator[Scored]:
    """Give each instant to the window whose middle is nearest, so that none overlap."""
    for before, window, after in _with_neighbours(windows):
        start_ms = window.start_ms if before is window else (before.end_ms + window.start_ms) // 2
        end_ms = window.end_ms if after is window else (window.end_ms + after.start_ms) // 2
        yield Scored(start_ms, end_ms, window.scores)


def segments(windows: Iterable[Scored]) -> Iterator[Scored]:
    """Average each window's scores with its two neighbours', then join slices of one class."""
    averaged = (
        window._replace(scores=_mean([before, window, after]).scores)
        for before, window, after in _with_neighbours(windows)
    )
    for _, run in groupby(slices(averaged), lambda part: part.label):
        yield _mean(run)


def _mean(parts: Iterable[Scored]) -> Scored:
    remaining = iter(parts)
    first = last = next(remaining)
    sums, count = dict(first.scores), 1
    for last in remaining:
        sums = {name: total + last.scores[name] for name, total in sums.items()}
        count += 1
    return Scored(first.start_ms, last.end_ms, {n: round(s / count, 7) for n, s in sums.items()})
