"""From a run's predictions to all that is kept of its scores, for samples and for instances."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple, TypedDict

import numpy as np

from clipjury.algorithms.scores import accuracy_interval, confusion, instance_prediction
from clipjury.formats.run import InstancePrediction


class Verdict(NamedTuple):
    unit: str
    instance: InstancePrediction
    first_frame: int  # for an instance, of the sample that is surest of the predicted class
    predicted: int
    probabilities: list[float]  # for an instance, the mean


class Sheet(TypedDict):
    confusion: list[list[int]]
    groups: dict[str, tuple[int, int]]  # correct, total
    interval: tuple[float, float] | None


def verdicts(instances: Iterable[InstancePrediction]) -> Iterator[Verdict]:
    for instance in instances:
        rows, frames = np.array(instance.probabilities), instance.first_frames
        for frame, index, row in zip(frames, rows.argmax(1), instance.probabilities, strict=True):
            yield Verdict("sample", instance, frame, int(index), row)
        predicted = instance_prediction(rows)
        surest = frames[rows[:, predicted].argmax()]
        yield Verdict("instance", instance, surest, predicted, rows.mean(0).round(7).tolist())


def sheets(found: Iterable[Verdict], class_count: int) -> dict[str, dict[str, Sheet]]:
    """By side, then by unit. A side with no instance is absent."""
    parts: dict[str, dict[str, list[Verdict]]] = defaultdict(lambda: defaultdict(list))
    for verdict in found:
        parts[verdict.instance.side][verdict.unit].append(verdict)
    return {
        side: {unit: _sheet(part, class_count) for unit, part in units.items()}
        for side, units in parts.items()
    }


def _sheet(part: list[Verdict], class_count: int) -> Sheet:
    groups: dict[str, tuple[int, int]] = {}
    for _, instance, _, predicted, _ in part:
        correct, total = groups.get(instance.group, (0, 0))
        groups[instance.group] = correct + (predicted == instance.class_index), total + 1
    actual = [verdict.instance.class_index for verdict in part]
    return Sheet(
        confusion=confusion(actual, [verdict.predicted for verdict in part], class_count),
        groups=groups,
        interval=accuracy_interval(list(groups.values())),
    )
