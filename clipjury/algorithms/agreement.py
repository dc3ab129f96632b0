"""How far labellers agree, with each millisecond as one item and "nothing" as one more category.

`tally` turns a video into counts that add up over videos; every figure is read from such sums.

    ("pair", ballots, choice, choice)   time × pairs of ballots that made these two choices
    ("same", a, b)                      time on which two labellers agree
    ("said", a, b, choice)              time on which a made this choice, in videos shared with b
    ("others" | "gold", a, 1 | 0)       time on which a matches, or not, the others or the reference
    ("edges", a, "start" | "end")       edges compared with another labeller's
    ("late" | "early", a, edge)         by how much in all; apart, so that no count is negative

"others" and "gold" leave out time that neither side marked: where events are rare, it would give
everyone nearly full marks.

Sources: Fleiss 1971; Cohen 1960; Krippendorff's nominal alpha, from the coincidence matrix.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import combinations
from typing import Any, NamedTuple

from clipjury.algorithms.segments import (
    Label,
    Mark,
    choice_order,
    last_end_ms,
    reach_edges,
    stretches,
)

Key = tuple[Any, ...]
Counts = Mapping[Key, int]


class Quality(NamedTuple):
    """One labeller's record. None means that there was nothing to compare with."""

    agreement: float | None  # with the majority of the others, where they have one
    start_bias_ms: float | None  # positive is late
    end_bias_ms: float | None
    gold: float | None


def tally(
    ballots: Mapping[str, Sequence[Mark[Label]]],
    duration_ms: int | None,
    reference: Sequence[Mark[Label]] | None = None,
) -> Counter[Key]:
    """One video's counts. Without a duration, it is measured from 0 to its last mark."""
    names = tuple(sorted(ballots))
    lanes: list[list[Mark[Any]]] = [reach_edges(ballots[name], duration_ms) for name in names]
    counts: defaultdict[Key, int] = defaultdict(int)
    if len(names) > 1:
        keys = _cached_keys if len(names) <= 6 else _keys
        for choices, time_ms in _time_by_choices(lanes, duration_ms).items():
            for key in keys(names, choices):
                counts[key] += time_ms
        _add_said(counts, names)
    for (a, a_marks), (b, b_marks) in combinations(zip(names, lanes, strict=True), 2):
        for edge, a_ms, b_ms in _matched_edges(a_marks, b_marks, duration_ms):
            for name, late_ms in (a, a_ms - b_ms), (b, b_ms - a_ms):
                counts["edges", name, edge] += 1
                counts["late" if late_ms > 0 else "early", name, edge] += abs(late_ms)
    if reference is not None:
        with_answer = [*lanes, reach_edges(reference, duration_ms)]
        for choices, time_ms in _time_by_choices(with_answer, duration_ms).items():
            for name, choice in zip(names, choices[:-1], strict=True):
                if {choice, choices[-1]} != {None}:
                    counts["gold", name, int(choice == choices[-1])] += time_ms
    return Counter({key: count for key, count in counts.items() if count})


def fleiss_kappa(counts: Counts) -> float | None:
    """Every instant weighs the same, however many ballots its video has."""
    table: Counter[Key] = Counter()
    for (ballots, one, other), weight in _coincidences(counts):
        table[one, other] += weight / ballots
    total, differing, by_chance = _disagreement(table)
    return float(1 - total * differing / by_chance) if by_chance else None


def krippendorff_alpha(counts: Counts) -> float | None:
    """Every ballot's instant weighs the same."""
    table: Counter[Key] = Counter()
    for (_, one, other), weight in _coincidences(counts):
        table[one, other] += weight
    total, differing, by_chance = _disagreement(table)
    return float(1 - (total - 1) * differing / by_chance) if by_chance else None


def cohen_kappas(counts: Counts) -> dict[tuple[str, str], float | None]:
    """For each two labellers (a < b), over the videos that both labelled."""
    said: defaultdict[Key, Counter[Any]] = defaultdict(Counter)
    for (a, b, choice), time_ms in _of_kind(counts, "said"):
        said[a, b][choice] = time_ms
    kappas = {}
    for a, b in sorted(pair for pair in said if pair[0] < pair[1]):
        total = said[a, b].total()
        by_chance = total**2 - sum(ms * said[b, a][choice] for choice, ms in said[a, b].items())
        differing = total - counts.get(("same", a, b), 0)
        kappas[a, b] = 1 - total * differing / by_chance if by_chance else None
    return kappas


def class_iou(counts: Counts) -> dict[Any, float]:
    """Time that both of two labellers gave a class over time that either did, over all pairs."""
    pairs = _pairs(counts)
    either: Counter[Any] = Counter()
    for choices, time_ms in pairs.items():
        either.update(dict.fromkeys(set(choices) - {None}, time_ms))
    return {label: pairs[label, label] / either[label] for label in sorted(either)}


def confusions(counts: Counts) -> list[tuple[Any, Any, float]]:
    """Pairs of choices with their share of all disagreement, the largest first."""
    mixed = {pair: time_ms for pair, time_ms in _pairs(counts).items() if pair[0] != pair[1]}
    total = sum(mixed.values())
    ranked = sorted(mixed, key=lambda pair: (-mixed[pair], *map(choice_order, pair)))
    return [(one, other, mixed[one, other] / total) for one, other in ranked]


def labeller_quality(counts: Counts) -> dict[str, Quality]:
    def share(kind: str, name: str) -> float | None:
        right, wrong = counts.get((kind, name, 1), 0), counts.get((kind, name, 0), 0)
        return right / (right + wrong) if right + wrong else None

    def bias_ms(name: str, edge: str) -> float | None:
        late, early, edges = (counts.get((k, name, edge), 0) for k in ("late", "early", "edges"))
        return (late - early) / edges if edges else None

    names = {key[0] for kind in ("said", "gold") for key, _ in _of_kind(counts, kind)}
    return {
        name: Quality(
            share("others", name), bias_ms(name, "start"), bias_ms(name, "end"), share("gold", name)
        )
        for name in sorted(names)
    }


def _time_by_choices(lanes: list[list[Mark[Label]]], duration_ms: int | None) -> dict[Key, int]:
    times: defaultdict[Key, int] = defaultdict(int)
    video_end_ms = last_end_ms(lanes) if duration_ms is None else duration_ms
    for start_ms, end_ms, choices in stretches(lanes, video_end_ms):
        times[choices] += end_ms - start_ms
    return times


def _keys(names: tuple[str, ...], choices: Key) -> list[Key]:
    """The counts that a millisecond with these choices adds one to."""
    said = list(zip(names, choices, strict=True))
    pairs = combinations(sorted(choices, key=choice_order), 2)
    keys: list[Key] = [("pair", len(names), one, other) for one, other in pairs]
    keys += [("same", a, b) for (a, one), (b, other) in combinations(said, 2) if one == other]
    votes = Counter(choices)
    for name, own in said:
        keys.append(("chose", name, own))
        for choice, count in votes.items():
            if 2 * (count - (choice == own)) > len(names) - 1 and {choice, own} != {None}:
                keys.append(("others", name, int(choice == own)))
    return keys


_cached_keys = lru_cache(maxsize=1024)(_keys)  # a few ballots fall into few patterns


def _add_said(counts: dict[Key, int], names: tuple[str, ...]) -> None:
    """Turn each labeller's time by choice into one count for each colleague."""
    for key in [key for key in counts if key[0] == "chose"]:
        time_ms = counts.pop(key)
        counts.update({("said", key[1], name, key[2]): time_ms for name in names if name != key[1]})


def _matched_edges(
    a_marks: list[Mark[Label]], b_marks: list[Mark[Label]], duration_ms: int | None
) -> Iterator[tuple[str, int, int]]:
    """The edges of marks of one event: the same class, sharing at least half of the longer one."""
    a_index = b_index = 0
    while a_index < len(a_marks) and b_index < len(b_marks):
        a, b = a_marks[a_index], b_marks[b_index]
        shared_ms = min(a.end_ms, b.end_ms) - max(a.start_ms, b.start_ms)
        if a.label == b.label and 2 * shared_ms >= max(
            a.end_ms - a.start_ms, b.end_ms - b.start_ms
        ):
            # An edge that the video itself set says nothing about either labeller.
            if not a.start_ms == b.start_ms == 0:
                yield "start", a.start_ms, b.start_ms
            if not a.end_ms == b.end_ms == duration_ms:
                yield "end", a.end_ms, b.end_ms
        a_index += a.end_ms <= b.end_ms
        b_index += b.end_ms <= a.end_ms


def _of_kind(counts: Counts, kind: str) -> Iterator[tuple[Key, int]]:
    return ((key[1:], value) for key, value in counts.items() if value and key[0] == kind)


def _pairs(counts: Counts) -> Counter[Key]:
    pairs: Counter[Key] = Counter()
    for (_, one, other), time_ms in _of_kind(counts, "pair"):
        pairs[one, other] += time_ms
    return pairs


def _coincidences(counts: Counts) -> Iterator[tuple[Key, Any]]:
    """Both orders of each pair, weighed so that one ballot's millisecond counts once in all."""
    for (ballots, one, other), time_ms in _of_kind(counts, "pair"):
        weight = Fraction(time_ms, ballots - 1)
        yield (ballots, one, other), weight
        yield (ballots, other, one), weight


def _disagreement(table: Counter[Key]) -> tuple[int, int, int]:
    """A symmetric table's total, its part off the diagonal, and that part by chance × the total."""
    margins: Counter[Any] = Counter()
    for (one, _), weight in table.items():
        margins[one] += weight
    total = margins.total()
    differing = total - sum(table[choice, choice] for choice in margins)
    return total, differing, total**2 - sum(margin**2 for margin in margins.values())
