"""Stretches of time: integer milliseconds, half-open, from a video's first displayed frame."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from heapq import heappop, heappush
from itertools import pairwise
from operator import attrgetter
from typing import Generic, NamedTuple, TypeVar

from clipjury.errors import ClipjuryError

# Files name a class by its text, the database by its ID.
Label = TypeVar("Label", int, str)

# People miss a video's first and last frames by about a tenth of a second.
EDGE_MS = 250


class Mark(NamedTuple, Generic[Label]):
    start_ms: int
    end_ms: int
    label: Label


def choice_order(choice: Label | None) -> tuple[bool, Label | None]:
    """A sort key for choices: classes in their own order, then nothing."""
    return choice is None, choice


def _describe(mark: Mark[Label]) -> str:
    return f"{mark.start_ms / 1000} s to {mark.end_ms / 1000} s"


def normalise(marks: Iterable[Mark[Label]]) -> list[Mark[Label]]:
    """Sort one labeller's marks, and join those of one class that touch or overlap."""
    joined: list[Mark[Label]] = []
    for mark in sorted(marks):
        if not 0 <= mark.start_ms < mark.end_ms:
            raise ClipjuryError(
                f"The mark from {_describe(mark)} must start at 0 or later, and end after that."
            )
        if joined and joined[-1].label == mark.label and mark.start_ms <= joined[-1].end_ms:
            joined[-1] = joined[-1]._replace(end_ms=max(joined[-1].end_ms, mark.end_ms))
        elif joined and mark.start_ms < joined[-1].end_ms:
            raise ClipjuryError(
                f"Marks of different classes overlap: {_describe(joined[-1])} and "
                f"{_describe(mark)}. Shorten or remove one of them."
            )
        else:
            joined.append(mark)
    return joined


def clip(marks: Sequence[Mark[Label]], start_ms: int, end_ms: int) -> list[Mark[Label]]:
    """What lies of normalised marks between two times."""
    first = bisect_right(marks, start_ms, key=attrgetter("end_ms"))
    near = marks[first : bisect_left(marks, end_ms, key=attrgetter("start_ms"))]
    cut = (Mark(max(m.start_ms, start_ms), min(m.end_ms, end_ms), m.label) for m in near)
    return [mark for mark in cut if mark.start_ms < mark.end_ms]


def reach_edges(marks: Iterable[Mark[Label]], duration_ms: int | None) -> list[Mark[Label]]:
    """A ballot as it is counted: normalised, cut at the video's end, and reaching near edges."""
    counted = normalise(marks)
    if duration_ms is None:
        return counted
    if counted and counted[-1].end_ms > duration_ms:
        counted = clip(counted, 0, duration_ms)
    if counted and counted[0].start_ms <= EDGE_MS:
        counted[0] = counted[0]._replace(start_ms=0)
    if counted and duration_ms - counted[-1].end_ms <= EDGE_MS:
        counted[-1] = counted[-1]._replace(end_ms=duration_ms)
    return counted


def overlay(layers: Sequence[tuple[int, int, object]]) -> list[Mark[int]]:
    """What shows of stretches laid over one another in turn, each labelled with its position."""
    waiting = sorted(range(len(layers)), key=lambda index: -layers[index][0])
    times = sorted({time_ms for layer in layers for time_ms in layer[:2]})
    begun: list[int] = []  # negated, so that the heap's first is the latest layer
    shown = []
    for start_ms, end_ms in pairwise(times):
        while waiting and layers[waiting[-1]][0] <= start_ms:
            heappush(begun, -waiting.pop())
        while begun and layers[-begun[0]][1] <= start_ms:
            heappop(begun)
        if begun:
            shown.append(Mark(start_ms, end_ms, -begun[0]))
    return normalise(shown)


def last_end_ms(ballots: Iterable[Sequence[Mark[Label]]]) -> int:
    """Where the last mark of normalised ballots ends."""
    return max((marks[-1].end_ms for marks in ballots if marks), default=0)


def stretches(
    ballots: Sequence[Sequence[Mark[Label]]], end_ms: int
) -> Iterator[tuple[int, int, tuple[Label | None, ...]]]:
    """Cut 0 to end_ms wherever a normalised ballot changes, and give each ballot's choice there."""
    changes: defaultdict[int, list[tuple[int, Label | None]]] = defaultdict(list)
    for index, marks in enumerate(ballots):
        for mark in marks:
            changes[mark.start_ms].append((index, mark.label))
            changes[mark.end_ms].append((index, None))
    choices: list[Label | None] = [None] * len(ballots)
    times = sorted({0, end_ms, *(time_ms for time_ms in changes if time_ms < end_ms)})
    for from_ms, to_ms in pairwise(times):
        for index, choice in changes[from_ms]:
            choices[index] = choice
        yield from_ms, to_ms, tuple(choices)
