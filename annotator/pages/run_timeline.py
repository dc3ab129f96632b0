"""The geometry of a classified video's timeline, in per cent of its length."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from annotator.models import LabelClass
from clipjury.algorithms.smoothing import Scored, slices

MOST_COLUMNS = 1000


class Block(NamedTuple):
    left: float
    width: float
    part: Scored
    label_class: LabelClass


def blocks(
    parts: Sequence[Scored], classes: Mapping[str, LabelClass], duration_ms: int
) -> list[Block]:
    return [
        Block(
            round(100 * part.start_ms / duration_ms, 4),
            round(100 * (part.end_ms - part.start_ms) / duration_ms, 4),
            part,
            classes[part.label],
        )
        for part in parts
    ]


def lanes(
    windows: Sequence[Scored], classes: Mapping[str, LabelClass], duration_ms: int
) -> list[tuple[LabelClass, str]]:
    """Each class's probability as an SVG path. A column of many windows shows their highest."""
    parts = list(slices(windows))
    size = -(-len(parts) // MOST_COLUMNS)
    columns = [parts[first : first + size] for first in range(0, len(parts), size)]

    def outline(name: str) -> str:
        steps = (
            f"V{100 - 100 * max(part.scores[name] for part in column):.0f}"
            f"H{100 * column[-1].end_ms / duration_ms:.2f}"
            for column in columns
        )
        return f"M0 100{''.join(steps)}V100Z"

    return [(label_class, outline(name)) for name, label_class in classes.items()]
