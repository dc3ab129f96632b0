"""What a dispute decides: the most samples that ruling all of it one class would add."""

from collections.abc import Iterable, Sequence

from clipjury.algorithms.segments import Label, Mark, normalise
from clipjury.algorithms.vote import Instance, Item, touching
from clipjury.algorithms.windows import Sampling, sample_count


def samples_at_stake(
    item: Item[Label], instances: Sequence[Instance[Label]], sampling: Sampling
) -> int:
    def samples(marks: Iterable[Mark[Label]]) -> int:
        return sum(sample_count(mark.end_ms - mark.start_ms, sampling) for mark in marks)

    near = [Mark(*instance[:3]) for instance in touching(instances, item.start_ms, item.end_ms)]
    gains = [0]
    for label in {label for part in item.parts for label in part.leading if label is not None}:
        ruled = [Mark(part.start_ms, part.end_ms, label) for part in item.parts]
        gains.append(samples(normalise(near + ruled)) - samples(near))
    return max(gains)
