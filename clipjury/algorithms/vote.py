"""The vote: at each instant, the choice of more than half of the ballots wins, unless it is ruled.

A stretch with no winner and no ruling is a dispute. It is a sliver if it is shorter than a sample,
touches an instance long enough for a sample, and does not lie between two instances of one class.
Slivers are judged after the rulings, so what a ruling leaves of a dispute is judged afresh.
"""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Generic, NamedTuple

from clipjury.algorithms.segments import (
    Label,
    Mark,
    choice_order,
    last_end_ms,
    overlay,
    reach_edges,
    stretches,
)


@dataclass(frozen=True)
class Rules:
    sample_ms: int = 2000
    unanimous: bool = False
    split_slivers: bool = False


class Ruling(NamedTuple, Generic[Label]):
    start_ms: int
    end_ms: int
    label: Label | None


class Instance(NamedTuple, Generic[Label]):
    start_ms: int
    end_ms: int
    label: Label
    support: int  # the fewest agreeing ballots at any instant won by vote; 0 if there is none
    ruled: bool
    from_sliver: bool


class Part(NamedTuple, Generic[Label]):
    """A stretch of a dispute with the same leading choices, the most voted first."""

    start_ms: int
    end_ms: int
    leading: tuple[Label | None, ...]


class Dispute(NamedTuple, Generic[Label]):
    start_ms: int
    end_ms: int
    parts: tuple[Part[Label], ...]


class Item(NamedTuple, Generic[Label]):
    """What a lead settles in one sitting: queued disputes less than a sample apart."""

    start_ms: int
    end_ms: int
    parts: tuple[Part[Label], ...]


@dataclass(frozen=True)
class Outcome(Generic[Label]):
    instances: list[Instance[Label]]
    slivers: list[Dispute[Label]]  # when slivers are split, the halves that went to nothing
    disputes: list[Dispute[Label]]
    items: list[Item[Label]]


class _Span(NamedTuple):
    """A stretch of the timeline: disputed if it has parts, else decided for its label."""

    start_ms: int
    end_ms: int
    label: Any = None
    support: int = 0
    ruled: bool = False
    from_sliver: bool = False
    parts: tuple[Part[Any], ...] = ()


def vote(
    ballots: Sequence[Sequence[Mark[Label]]],
    rules: Rules,
    duration_ms: int | None = None,
    rulings: Sequence[Ruling[Label]] = (),
) -> Outcome[Label]:
    """Count one video's ballots. A later ruling overrides an earlier one."""
    spans: list[_Span] = _join(_decide(ballots, rules, duration_ms, rulings))
    beyond = _Span(0, 0)
    decided: list[_Span] = []
    slivers: list[Dispute[Label]] = []
    disputes: list[Dispute[Label]] = []
    for before, span, after in zip([beyond, *spans], spans, [*spans[1:], beyond], strict=False):
        if not span.parts:
            decided.append(span)
        elif not _is_sliver(before, span, after, rules.sample_ms):
            disputes.append(_dispute(span))
        elif not rules.split_slivers:
            slivers.append(_dispute(span))
        else:
            for half in _halves(before, span, after):
                if half.label is None:
                    slivers.append(_dispute(half))
                else:
                    decided.append(half._replace(from_sliver=True, parts=()))
    instances = [
        Instance(s.start_ms, s.end_ms, s.label, s.support, s.ruled, s.from_sliver)
        for s in _join(decided)
        if s.label is not None
    ]
    return Outcome(instances, slivers, disputes, _items(disputes, rules.sample_ms))


def touching(
    instances: Sequence[Instance[Label]], start_ms: int, end_ms: int
) -> Sequence[Instance[Label]]:
    """Those of an outcome's instances that lie in a stretch or end or start at its edge."""
    first = bisect_left(instances, start_ms, key=lambda instance: instance.end_ms)
    return instances[first : bisect_right(instances, end_ms, key=lambda each: each.start_ms)]


def _decide(
    ballots: Sequence[Sequence[Mark[Label]]],
    rules: Rules,
    duration_ms: int | None,
    rulings: Sequence[Ruling[Label]],
) -> Iterator[_Span]:
    lanes: list[list[Mark[Any]]] = [reach_edges(marks, duration_ms) for marks in ballots]
    lanes.append(overlay(rulings))
    needed = len(ballots) if rules.unanimous else len(ballots) // 2 + 1
    video_end_ms = last_end_ms(lanes) if duration_ms is None else duration_ms
    for start_ms, end_ms, choices in stretches(lanes, video_end_ms):
        if choices[-1] is not None:
            yield _Span(start_ms, end_ms, rulings[choices[-1]].label, ruled=True)
        elif ballots:
            support, leading = _count(choices[:-1])
            if support >= needed:
                yield _Span(start_ms, end_ms, leading[0], support)
            else:
                yield _Span(start_ms, end_ms, parts=(Part(start_ms, end_ms, leading),))


@lru_cache(maxsize=4096)
def _count(choices: tuple[Any, ...]) -> tuple[int, tuple[Any, ...]]:
    """The most votes for one choice, and the choices with at least as many as the second."""
    votes = Counter(choices)
    ranked = sorted(votes, key=lambda choice: (-votes[choice], choice_order(choice)))
    second = votes[ranked[:2][-1]]
    return votes[ranked[0]], tuple(choice for choice in ranked if votes[choice] >= second)


def _join(spans: Iterable[_Span]) -> list[_Span]:
    """Make touching spans of one fate into one."""
    runs: list[list[_Span]] = []
    for span in spans:
        last = runs[-1][-1] if runs else None
        if (
            last
            and last.end_ms == span.start_ms
            and last.label == span.label
            and bool(last.parts) == bool(span.parts)
        ):
            runs[-1].append(span)
        else:
            runs.append([span])
    return [run[0] if len(run) == 1 else _merge(run) for run in runs]


def _merge(run: list[_Span]) -> _Span:
    first, parts = run[0], list(run[0].parts)
    support, ruled, from_sliver = first.support, first.ruled, first.from_sliver
    for span in run[1:]:
        if span.support:
            support = min(support or span.support, span.support)
        ruled, from_sliver = ruled or span.ruled, from_sliver or span.from_sliver
        for part in span.parts:
            if part.leading == parts[-1].leading:
                parts[-1] = Part(parts[-1].start_ms, part.end_ms, part.leading)
            else:
                parts.append(part)
    end_ms = run[-1].end_ms
    return _Span(first.start_ms, end_ms, first.label, support, ruled, from_sliver, tuple(parts))


def _is_sliver(before: _Span, span: _Span, after: _Span, sample_ms: int) -> bool:
    return (
        span.end_ms - span.start_ms < sample_ms
        and before.label != after.label
        and any(
            side.label is not None and side.end_ms - side.start_ms >= sample_ms
            for side in (before, after)
        )
    )


def _halves(before: _Span, sliver: _Span, after: _Span) -> Iterator[_Span]:
    middle_ms = (sliver.start_ms + sliver.end_ms) // 2
    halves = (sliver.start_ms, middle_ms, before), (middle_ms, sliver.end_ms, after)
    for start_ms, end_ms, side in halves:
        cut = (
            Part(max(part.start_ms, start_ms), min(part.end_ms, end_ms), part.leading)
            for part in sliver.parts
        )
        if parts := tuple(part for part in cut if part.start_ms < part.end_ms):
            yield _Span(start_ms, end_ms, side.label, parts=parts)


def _dispute(span: _Span) -> Dispute[Any]:
    return Dispute(span.start_ms, span.end_ms, span.parts)


def _items(disputes: Sequence[Dispute[Label]], sample_ms: int) -> list[Item[Label]]:
    near: list[list[Part[Label]]] = []
    for dispute in disputes:
        if near and dispute.start_ms - near[-1][-1].end_ms < sample_ms:
            near[-1].extend(dispute.parts)
        else:
            near.append(list(dispute.parts))
    return [Item(parts[0].start_ms, parts[-1].end_ms, tuple(parts)) for parts in near]
