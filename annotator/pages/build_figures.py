"""A build's summary in the shape of its tables, for its page and for the preview."""

from typing import Any, NamedTuple

from clipjury.formats.build_summary import SIDE_NAMES, ClassSummary, Summary


class Cell(NamedTuple):
    side: str
    instances: int
    samples: int
    share: float | None


class Line(NamedTuple):
    label_class: ClassSummary | None  # None for the total
    length_ms: int
    instances: int
    samples: int
    cells: list[Cell]

    @property
    def mean_ms(self) -> float | None:
        return self.length_ms / self.instances if self.instances else None


def figures(summary: Summary) -> dict[str, Any]:
    lines, total = [_line(summary, each) for each in summary.classes], _line(summary, None)
    return {
        "summary": summary,
        "sides": [SIDE_NAMES[side] for side in summary.sides],
        "lines": [*lines, total],
        "side_totals": [
            {
                "cell": cell,
                "name": SIDE_NAMES[cell.side],
                "videos": summary.videos[cell.side],
                "groups": summary.groups[cell.side],
            }
            for cell in total.cells
        ],
        "most_instances": max(each.instances for each in summary.lengths),
    }


def _line(summary: Summary, label_class: ClassSummary | None) -> Line:
    classes = [label_class] if label_class else summary.classes
    instances, samples = (
        {side: sum(counts[side][each.name] for each in classes) for side in summary.sides}
        for counts in (summary.instances, summary.samples)
    )
    total = sum(samples.values())
    cells = [
        Cell(side, instances[side], count, count / total if total else None)
        for side, count in samples.items()
    ]
    length_ms = sum(each.length_ms for each in classes)
    return Line(label_class, length_ms, sum(instances.values()), total, cells)
