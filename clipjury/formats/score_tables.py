"""The paper's tables 2 to 5, and one of further scores, as CSV or LaTeX."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from clipjury.algorithms.scores import summarise
from clipjury.algorithms.scoresheet import Sheet
from clipjury.formats.build_summary import SIDE_NAMES, Summary
from clipjury.formats.sheet import csv_lines

UNITS = ("sample", "instance")

_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {character: f"{{{character}}}" for character in "[]*"}  # a line break would take them
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


class Entry(NamedTuple):
    """One run's scores on one side."""

    name: str
    classes: list[str]
    sheets: Mapping[str, Sheet]


class Table(NamedTuple):
    """Its figures are counts, or shares: those are written in per cent, and None is undefined."""

    header: list[str]
    rows: list[tuple[list[str], list[float | None]]]  # each row's names, then its figures
    of_counts: bool = False

    def _cells(self) -> Iterator[list[str]]:
        for names, figures in self.rows:
            yield [*names, *map(self._text, figures)]

    def _text(self, figure: float | None) -> str:
        if figure is None:
            return ""
        return str(figure) if self.of_counts else f"{100 * figure:.2f}"

    def csv(self) -> str:
        return "".join(csv_lines(self.header, self._cells()))

    def latex(self) -> str:
        header, *rows = (
            " & ".join(" ".join(cell.split()).translate(_LATEX) or "--" for cell in row) + r" \\"
            for row in [self.header, *self._cells()]
        )
        columns = ("l" * len(self.rows[0][0])).ljust(len(self.header), "r")
        lines = [rf"\begin{{tabular}}{{{columns}}}", r"\hline", header, r"\hline", *rows]
        return "\n".join([*lines, r"\hline", r"\end{tabular}", ""])


def counts_table(summary: Summary) -> Table:
    units = {"samples": summary.samples, "instances": summary.instances}
    columns = {
        f"{SIDE_NAMES[side].title()} {unit}": counts[side]
        for unit, counts in units.items()
        for side in summary.sides
    }
    rows: list[tuple[list[str], list[float | None]]] = [
        ([each.name], [column[each.name] for column in columns.values()])
        for each in summary.classes
    ]
    rows.append((["Total"], [sum(column.values()) for column in columns.values()]))
    return Table(["Class", *columns], rows, of_counts=True)


def _classes(entries: Sequence[Entry]) -> list[str]:
    return list(dict.fromkeys(name for entry in entries for name in entry.classes))


def _by_class(
    classes: list[str], entry: Entry, shares: Sequence[float | None]
) -> list[float | None]:
    named = dict(zip(entry.classes, shares, strict=True))
    return [named.get(name) for name in classes]


def accuracy_table(entries: Sequence[Entry]) -> Table:
    classes, rows = _classes(entries), []
    for unit in UNITS:
        for entry in entries:
            scores = summarise(entry.sheets[unit]["confusion"])
            shares = [*_by_class(classes, entry, scores.recall), scores.accuracy]
            rows.append(([unit.title(), entry.name], shares))
    return Table(["Unit", "Model", *classes, "Overall"], rows)


def confusion_table(unit: str, entries: Sequence[Entry]) -> Table:
    classes, rows = _classes(entries), []
    for entry in entries:
        for name, counts in zip(entry.classes, entry.sheets[unit]["confusion"], strict=True):
            shares = [count / sum(counts) if any(counts) else None for count in counts]
            rows.append(([entry.name, name], _by_class(classes, entry, shares)))
    return Table(["Model", "True class", *classes], rows)


def summary_table(entries: Sequence[Entry]) -> Table:
    classes, rows = _classes(entries), []
    for unit in UNITS:
        for entry in entries:
            scores = summarise(entry.sheets[unit]["confusion"])
            shares: list[float | None] = [scores.accuracy]
            shares += entry.sheets[unit]["interval"] or (None, None)
            shares += scores.balanced_accuracy, scores.macro_f1, scores.baseline
            for by_class in scores.precision, scores.recall:
                shares += _by_class(classes, entry, by_class)
            rows.append(([unit.title(), entry.name], shares))
    header = ["Unit", "Model", "Accuracy", "95% from", "95% to", "Balanced", "Macro F1", "Baseline"]
    header += [f"{score} {name}" for score in ("Precision", "Recall") for name in classes]
    return Table(header, rows)


TABLES: dict[str, Callable[[Sequence[Entry]], Table]] = {
    "accuracy": accuracy_table,
    "sample-confusion": partial(confusion_table, "sample"),
    "instance-confusion": partial(confusion_table, "instance"),
    "summary": summary_table,
}
