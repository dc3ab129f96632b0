"""An item of the queue as the questions put to a lead, each answered with one choice.

Labellers' jitter leaves brief parts at the edges of a dispute, which nobody could judge. They are
not asked about: each follows the nearest question, and takes its answer only if that choice leads
there too. Parts in a row that have the same leading choices are one question.
"""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Generic, NamedTuple

from clipjury.algorithms.segments import Label
from clipjury.algorithms.vote import Instance, Part, touching

# A part is too short to judge below a quarter of a sample, and always below a blink.
BLINK_MS = 150


class Question(NamedTuple, Generic[Label]):
    asked: list[Part[Label]]
    following: list[Part[Label]]


def questions(
    parts: Sequence[Part[Label]], instances: Sequence[Instance[Label]], sample_ms: int
) -> list[Question[Label]]:
    """The questions for one item's parts, in order of time. Each part is in exactly one."""
    asked = sorted(_worth_asking(parts, instances, sample_ms)) or [max(parts, key=_length_ms)]
    found: list[Question[Label]] = [
        Question(list(alike), []) for _, alike in groupby(asked, lambda part: set(part.leading))
    ]
    reached = 0
    for part in sorted(set(parts) - set(asked)):
        while reached + 1 < len(found) and (
            found[reached + 1].asked[0].start_ms - part.end_ms
            < part.start_ms - found[reached].asked[-1].end_ms
        ):
            reached += 1
        found[reached].following.append(part)
    return found


def _worth_asking(
    parts: Sequence[Part[Label]], instances: Sequence[Instance[Label]], sample_ms: int
) -> Iterator[Part[Label]]:
    """The long parts, and the longest of brief ones that are more than the edge of something."""
    least_ms = max(sample_ms // 4, BLINK_MS)
    near = touching(instances, parts[0].start_ms, parts[-1].end_ms)
    edges = {edge_ms for instance in near for edge_ms in instance[:2]}
    for cluster in _clusters(parts, least_ms):
        alone = all(_length_ms(part) < least_ms and edges.isdisjoint(part[:2]) for part in cluster)
        for brief, alike in groupby(cluster, lambda part: _length_ms(part) < least_ms):
            run = list(alike)
            if not brief:
                yield from run
            elif alone or sum(map(_length_ms, run)) >= sample_ms:
                yield max(run, key=_length_ms)


def _clusters(parts: Sequence[Part[Label]], gap_ms: int) -> list[list[Part[Label]]]:
    clusters: list[list[Part[Label]]] = []
    for part in parts:
        if clusters and part.start_ms - clusters[-1][-1].end_ms < gap_ms:
            clusters[-1].append(part)
        else:
            clusters.append([part])
    return clusters


def _length_ms(part: Part[Label]) -> int:
    return part.end_ms - part.start_ms
