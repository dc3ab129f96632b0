"""What a dispute decides: the most samples that ruling all of it one class would add."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence

from clipjury.algorithms.segments import Label, Mark, normalise
from clipjury.algorithms.vote import Instance, Item
from clipjury.algorithms.windows import Sampling, sample_count


def samples_at_stake(
    item: Item[Label], instances: Sequence[Instance[Label]], sampling: Sampling
) -> int:
    def samples(marks: Iterable[Mark[Label]]) -> int:
        return sum(sample_count(mark.end_ms - mark.start_ms, sampling) for mark in marks)

    first = bisect_left(instances, item.start_ms, key=lambda instance: instance.end_ms)
    last = bisect_right(instances, item.end_ms, key=lambda instance: instance.start_ms)
    touching = [Mark(*instance[:3]) for instance in instances[first:last]]
    gains = [0]
    for label in {label for part in item.parts for label in part.leading if label is not None}:
        ruled = [Mark(part.start_ms, part.end_ms, label) for part in item.parts]
        gains.append(samples(normalise(touching + ruled)) - samples(touching))
    return max(gains)
