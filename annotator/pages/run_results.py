"""Looking into results: the footage behind a confusion cell, runs side by side, new footage."""

from pathlib import Path
from typing import Any

from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from annotator import access
from annotator.actions import classifications, sightings
from annotator.models import Classification, Role
from annotator.pages import run_timeline
from annotator.pages.forms import FileForm, cleaned
from annotator.pages.requests import Request, page_of
from annotator.pages.run_forms import CellForm
from annotator.pages.runs import SIDES
from annotator.pipelines import classify
from annotator.queries import run_scores, runs
from clipjury.algorithms.smoothing import segments, slices
from clipjury.formats.score_tables import accuracy_table, summary_table

CLIPS_A_PAGE = 15
SHOWN_TABLES = {"Accuracy by class": accuracy_table, "All other scores": summary_table}


@require_safe
def cell(request: Request, run_id: int) -> HttpResponse:
    run = access.run(request.user, run_id, Role.LEAD)
    classes, form = runs.classes(run), CellForm(request.GET)
    if not form.is_valid():
        raise Http404
    chosen = form.cleaned_data
    indices = {name: chosen[name] for name in ("actual", "predicted") if chosen[name] is not None}
    if any(index >= len(classes) for index in indices.values()):
        raise Http404
    rows, withheld = runs.predictions(request.user, run, **chosen)
    page = page_of(request, rows, CLIPS_A_PAGE)
    sightings.record(request.user, (row.video_id for row in page))
    context = {
        "project": run.project,
        "run": run,
        "chosen": chosen | {name: classes[index] for name, index in indices.items()},
        "page": page,
        "rows": [(row, classes[row.actual], classes[row.predicted]) for row in page],
        "withheld": withheld,
    }
    return render(request, "annotator/runs/cell.html", context)


@require_safe
def compare(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.LEAD)
    chosen = run_scores.chosen_runs(project, request.GET.getlist("run"))
    sides = [
        {
            "side": side,
            "title": title,
            "tables": {
                name: make(run_scores.entries(chosen, side)) for name, make in SHOWN_TABLES.items()
            },
            "differences": run_scores.differences(chosen, side),
        }
        for side, title in SIDES.items()
        if all(side in run.scores for run in chosen)
    ]
    context = {
        "project": project,
        "runs": chosen,
        "sides": sides,
        "settings": runs.differing_settings(chosen),
    }
    return render(request, "annotator/runs/compare.html", context)


@require_POST
def drop(request: Request, run_id: int) -> HttpResponse:
    run = access.run(request.user, run_id, Role.LEAD)
    file = cleaned(request, FileForm)["file"]
    footage = classify.accept(run, Path(file.temporary_file_path()), file.name)
    if "HX-Request" in request.headers:  # htmx uploads it, for the sake of a progress bar
        return HttpResponse(headers={"HX-Redirect": footage.get_absolute_url()})
    return redirect(footage)


@require_safe
def show_footage(request: Request, classification_id: int) -> HttpResponse:
    footage = access.classification(request.user, classification_id)
    classifications.reveal(request.user, footage)
    context = {"project": footage.run.project, "run": footage.run, "footage": footage}
    if footage.windows_key:
        context |= _timeline(request, footage)
    return render(request, "annotator/runs/footage.html", context)


def _timeline(request: Request, footage: Classification) -> dict[str, Any]:
    per_window = request.GET.get("view") == "windows"
    windows = list(classify.stored_windows(footage))
    parts = list(slices(windows) if per_window else segments(windows))
    classes = {each.name: each for each in runs.classes(runs.weights_owner(footage.run))}
    duration_ms = footage.duration_ms or 1
    page = page_of(request, windows if per_window else parts)  # type: ignore[arg-type]
    return {
        "per_window": per_window,
        "blocks": run_timeline.blocks(parts, classes, duration_ms),
        "lanes": run_timeline.lanes(windows, classes, duration_ms),
        "page": page,
        "rows": [(row, classes[row.label], row.scores[row.label]) for row in page],
    }


@require_POST
def delete_footage(request: Request, classification_id: int) -> HttpResponse:
    footage = access.classification(request.user, classification_id)
    classifications.delete(footage)
    return redirect(footage.run)


urlpatterns = [
    path("projects/<int:project_id>/runs/compare/", compare, name="runs-compare"),
    path("runs/<int:run_id>/predictions/", cell, name="run-predictions"),
    path("runs/<int:run_id>/classify/", drop, name="run-classify"),
    path("classifications/<int:classification_id>/", show_footage, name="run-footage"),
    path(
        "classifications/<int:classification_id>/delete/", delete_footage, name="run-delete-footage"
    ),
]
