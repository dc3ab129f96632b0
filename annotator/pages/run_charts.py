"""The geometry of a run's charts, in per cent of their plot. Templates draw them as SVG."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from annotator.models import LabelClass, Run
from annotator.queries.run_outlook import Milestone
from annotator.queries.run_scores import Scores
from annotator.templatetags.display import percent, span
from clipjury.formats.progress import TRAINING_PASSES

MOST_TICKS = 8
SHADES = 8


class Point(NamedTuple):
    x: float
    y: float
    title: str = ""
    url: str = ""


class Series(NamedTuple):
    name: str
    style: str
    points: list[Point]


@dataclass
class Chart:
    title: str
    series: list[Series]
    x_ticks: list[tuple[float, str]]
    y_ticks: list[tuple[float, str]]


def _chart(
    title: str,
    series: Iterable[Series],
    x_range: tuple[float, float],
    x_names: Sequence[tuple[float, str]],
    y_text: Callable[[float], str],
    top: float | None = None,
) -> Chart:
    drawn = [each for each in series if each.points]
    highest = top or max((point.y for each in drawn for point in each.points), default=1) or 1
    step = _round_step(highest / 5)
    steps = math.ceil(highest / step - 1e-9)

    def across(x: float) -> float:
        return round(100 * (x - x_range[0]) / (x_range[1] - x_range[0]), 2)

    def down(y: float) -> float:
        return round(100 - 100 * y / (steps * step), 2)

    return Chart(
        title,
        [
            each._replace(points=[p._replace(x=across(p.x), y=down(p.y)) for p in each.points])
            for each in drawn
        ],
        [(across(x), name) for x, name in x_names[:: math.ceil(len(x_names) / MOST_TICKS)]],
        [(down(index * step), y_text(index * step)) for index in range(steps + 1)],
    )


def _round_step(least: float) -> float:
    power = 10 ** math.floor(math.log10(least))
    return next(size * power for size in (1, 2, 5, 10) if size * power >= least * (1 - 1e-9))


def curves(run: Run) -> list[Chart]:
    """Loss and accuracy by epoch. The quick model is fitted in one go, and has none."""
    if run.config["model"] == "quick" or not (run.losses or run.epochs):
        return []
    epochs = run.config["epochs"]
    ticks = [(epoch, str(epoch)) for epoch in range(epochs + 1)]

    def by_epoch(figure: str, text: Callable[[float], str]) -> Iterable[Series]:
        for side, name in ("train", "training"), ("val", "validation"):
            values = [(row["epoch"], row[f"{side}_{figure}"]) for row in run.epochs]
            points = [Point(x, y, f"Epoch {x}: {text(y)}") for x, y in values if y is not None]
            yield Series(name, side, points)

    # Steps are placed by the share of the work that was done; a last scoring follows the epochs.
    counts = {side: sum(each.values()) for side, each in run.build.figures.samples.items()}
    epoch_work = TRAINING_PASSES * counts.pop("train") + counts.get("val", 0)
    whole = epochs + sum(counts.values()) / epoch_work
    steps = Series("steps", "steps", [Point(share * whole, loss) for share, loss, _ in run.losses])
    losses = [steps, *by_epoch("loss", "{:.3f}".format)]
    accuracies = by_epoch("accuracy", lambda share: percent(share, 1))
    return [
        _chart("Loss by epoch", losses, (0, epochs), ticks, "{:g}".format),
        _chart("Sample accuracy by epoch", accuracies, (0, epochs), ticks, percent, top=1),
    ]


def history(milestones: Sequence[Milestone]) -> list[Chart]:
    ticks = [(index, str(each.build.number)) for index, each in enumerate(milestones)]
    x_range = (-0.5, len(milestones) - 0.5)
    by_model: dict[str, list[Point]] = {}
    for index, each in enumerate(milestones):
        for model, run in each.runs.items():
            title = f"{run} on {each.build}: {percent(run.instance_accuracy, 1)}"
            point = Point(index, run.instance_accuracy or 0, title, run.get_absolute_url())
            by_model.setdefault(model, []).append(point)
    accuracies = [Series(model, model, points) for model, points in by_model.items()]

    longest_ms = max(each.labelled_ms for each in milestones)
    unit, unit_ms = ("hours", 3_600_000) if longest_ms >= 3_600_000 else ("minutes", 60_000)
    lengths = [
        Point(i, m.labelled_ms / unit_ms, span(m.labelled_ms), m.build.get_absolute_url())
        for i, m in enumerate(milestones)
    ]
    labelled = [Series("in instances", "train", lengths)]
    return [
        _chart("Instance accuracy by build", accuracies, x_range, ticks, percent, top=1),
        _chart(f"Labelled {unit} by build", labelled, x_range, ticks, "{:g}".format),
    ]


class Cell(NamedTuple):
    predicted: LabelClass
    size: int
    share: float | None  # of its row
    shade: int


class MatrixRow(NamedTuple):
    actual: LabelClass
    cells: list[Cell]
    total: int
    precision: float | None
    recall: float | None


def matrix(scores: Scores, classes: Sequence[LabelClass]) -> list[MatrixRow]:
    rows = []
    for index, (actual, counts) in enumerate(zip(classes, scores.confusion, strict=True)):
        total = sum(counts)
        shares = [count / total if total else None for count in counts]
        cells = [
            Cell(predicted, count, share, math.ceil(SHADES * (share or 0)))
            for predicted, count, share in zip(classes, counts, shares, strict=True)
        ]
        rows.append(MatrixRow(actual, cells, total, scores.precision[index], scores.recall[index]))
    return rows
