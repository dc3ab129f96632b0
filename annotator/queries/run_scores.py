"""A run's scores, alone and beside another's. They name no video, so nothing is withheld."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from annotator.models import Project, Run, Unit
from clipjury.algorithms.scores import Summary, difference_interval, summarise
from clipjury.errors import ClipjuryError
from clipjury.formats.score_tables import Entry

MAX_COMPARED = 12
# With fewer, even a win in every group is no evidence: 2 × ½⁵ is more than 5 %.
MIN_GROUPS = 6


@dataclass(frozen=True)
class Scores(Summary):
    count: int
    groups: int
    interval: tuple[float, float] | None


def scores(run: Run, side: str) -> dict[str, Scores]:
    """By unit; empty where the run has not finished, or the side had no instance."""
    sheets = run.scores.get(side)
    return {
        unit: Scores(
            **vars(summarise(sheets[unit]["confusion"])),
            count=sum(map(sum, sheets[unit]["confusion"])),
            groups=len(sheets[unit]["groups"]),
            interval=sheets[unit]["interval"],
        )
        for unit in (Unit.values if sheets else [])
    }


def headline(run: Run) -> dict[str, Any]:
    """The validation side in brief. The values are None where there was none."""
    found: dict[str, Any] = {"run": run.number, "classes": run.classes}
    val = scores(run, "val")
    for figure in ("accuracy", "confusion"):
        found |= {f"{unit}_{figure}": getattr(val.get(unit), figure, None) for unit in Unit.values}
    return found


def chosen_runs(project: Project, run_ids: Sequence[str]) -> list[Run]:
    """From a query string's IDs, oldest first."""
    wanted = set(run_ids)
    if not 1 <= len(wanted) <= MAX_COMPARED:
        raise ClipjuryError(f"Choose from 1 to {MAX_COMPARED} runs to compare.")
    known = {str(pk) for pk in project.runs.values_list("pk", flat=True)}
    if unknown := wanted - known:
        raise ClipjuryError(f"{project} has no run with the ID {min(unknown)!r}.")
    runs = project.runs.filter(pk__in=wanted).select_related("build", "trained")
    return list(runs.order_by("number"))


def _check_scored(runs: Sequence[Run], side: str) -> None:
    for run in runs:
        if side not in run.scores:
            raise ClipjuryError(f"{run} has no scores on the {side} side. Leave it out.")


def entries(runs: Sequence[Run], side: str) -> list[Entry]:
    _check_scored(runs, side)
    return [Entry(f"{run.config['model']} ({run})", run.classes, run.scores[side]) for run in runs]


@dataclass(frozen=True)
class Difference:
    """One run's accuracy less another's, on the groups that both were scored on."""

    run: Run
    against: Run
    unit: str
    groups: int
    difference: float | None
    interval: tuple[float, float] | None

    @property
    def same_build(self) -> bool:
        return self.run.build.hash == self.against.build.hash

    @property
    def decidable(self) -> bool:
        return self.groups >= MIN_GROUPS

    @property
    def more_than_noise(self) -> bool:
        low, high = self.interval or (0, 0)
        return self.decidable and not low <= 0 <= high


def differences(runs: Sequence[Run], side: str) -> list[Difference]:
    """Each later run against the first."""
    _check_scored(runs, side)
    first, *others = runs
    return [_difference(run, first, side, unit) for run in others for unit in Unit.values]


def _difference(run: Run, against: Run, side: str, unit: str) -> Difference:
    a, b = (each.scores[side][unit]["groups"] for each in (run, against))
    shared = a.keys() & b.keys()

    def accuracy(groups: dict[str, list[int]]) -> float:
        return sum(groups[name][0] for name in shared) / sum(groups[name][1] for name in shared)

    difference = accuracy(a) - accuracy(b) if shared else None
    return Difference(run, against, unit, len(shared), difference, difference_interval(a, b))
