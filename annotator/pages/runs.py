"""The list of runs with the form that starts one, and a run's own page."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from annotator import access
from annotator.actions import runs as actions
from annotator.models import Build, Project, Role, Run
from annotator.pages import run_charts
from annotator.pages.forms import bound, cleaned, refusals_on
from annotator.pages.requests import Request, back, page_of
from annotator.pages.run_forms import MODELS, TrainForm, ValidateForm
from annotator.pipelines import train_inputs
from annotator.queries import builds, run_outlook, run_scores, runs
from clipjury.formats.run import RunConfig

SIDES = {"val": "Validation", "test": "Test"}


@require_safe
def run_list(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.LEAD)
    ready = builds.finished(project)
    wanted = request.GET.get("build")
    build = next((each for each in ready.only("pk", "project") if str(each.pk) == wanted), None)
    initial = {"model": run_outlook.suggested_model(), "build": build or ready.first()}
    return _list_page(request, project, bound(request, TrainForm, project=project, initial=initial))


@require_POST
def start(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.ADMIN)
    form = bound(request, TrainForm, project=project)
    if form.is_valid():
        build, upload = form.cleaned_data["build"], form.cleaned_data.get("weights_file")
        with refusals_on(form):
            return redirect(
                train_inputs.start(project, request.user, form.settings(), build, upload)
            )
    return _list_page(request, project, form)


def _list_page(request: Request, project: Project, form: TrainForm) -> HttpResponse:
    page, milestones = page_of(request, runs.listed(project)), run_outlook.history(project)
    chosen = form.cleaned_data.get("build") if form.is_bound else form.initial["build"]
    build = chosen or builds.latest(project)
    context = {
        "project": project,
        "page": page,
        "working": any(run.job.active for run in page),
        "form": form,
        "charts": run_charts.history(milestones) if len(milestones) > 1 else [],
        "latest": runs.trained(project).first(),
        **(_outlook(build, {}) if build else {}),
    }
    return render(request, "annotator/runs/list.html", context)


def _outlook(build: Build, settings: dict[str, Any]) -> dict[str, Any]:
    models = [
        (name, title, about, run_outlook.estimate(build, RunConfig(**settings, model=name)))  # type: ignore[arg-type]
        for name, (title, about) in MODELS.items()
    ]
    return {
        "build": build,
        "models": models,
        "gpus": run_outlook.gpus(),
        "suggested": run_outlook.suggested_model(),
    }


@require_safe
def outlook(request: Request, project_id: int) -> HttpResponse:
    """The estimates again, for the settings now in the form."""
    project = access.project(request.user, project_id, Role.ADMIN)
    form = TrainForm(project, data=request.GET)
    if not form.is_valid():
        return HttpResponse(status=204)
    given = form.settings()
    settings: dict[str, Any] = {
        name: given[name] for name in ("epochs", "freeze_backbone") if name in given
    }
    context = {"form": form, **_outlook(form.cleaned_data["build"], settings)}
    return render(request, "annotator/runs/models.html", context)


@require_safe
def show(request: Request, run_id: int) -> HttpResponse:
    run = access.run(request.user, run_id, Role.LEAD)
    actions.mark_told(run, request.user)
    classes, owner = runs.classes(run), run.trained or run
    sides = [
        (side, title, [(unit, s, run_charts.matrix(s, classes)) for unit, s in scores.items()])
        for side, title in SIDES.items()
        if (scores := run_scores.scores(run, side))
    ]
    context = {
        **_live(run),
        "project": run.project,
        "classes": classes,
        "sides": sides,
        "settings": runs.settings(run),
        "owner": owner,
        "validate": ValidateForm(run.project, owner.build_id, label_suffix=""),
        "runs": [run],
        "page": page_of(request, run.classifications.filter(video=None).select_related("job"), 10),
    }
    return render(request, "annotator/runs/run.html", context)


def _live(run: Run) -> dict[str, Any]:
    return {"run": run, "charts": run_charts.curves(run)}


@require_safe
def live(request: Request, run_id: int) -> HttpResponse:
    """What htmx polls beside the job's own progress."""
    run = access.run(request.user, run_id, Role.LEAD)
    return render(request, "annotator/runs/live.html", _live(run))


@require_POST
def again(request: Request, run_id: int) -> HttpResponse:
    run = access.run(request.user, run_id, Role.ADMIN)
    return redirect(actions.rebuild_and_retrain(run, request.user))


@require_POST
def validate(request: Request, run_id: int) -> HttpResponse:
    run = access.run(request.user, run_id, Role.ADMIN)
    chosen = cleaned(request, ValidateForm, project=run.project, but=(run.trained or run).build_id)
    return redirect(actions.start_validation(run, request.user, chosen["build"]))


@require_POST
def bring_back(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.ADMIN)
    uploads: list[Any] = request.FILES.getlist("files")
    return redirect(train_inputs.bring_back_uploads(project, request.user, uploads))


@require_POST
def export_onnx(request: Request, run_id: int) -> HttpResponse:
    actions.start_onnx(access.run(request.user, run_id, Role.LEAD))
    return redirect(f"{back(request).url}#files")


@require_POST
def dismiss(request: Request, run_id: int) -> HttpResponse:
    actions.mark_told(access.run(request.user, run_id, Role.LEAD), request.user)
    return back(request)


@require_POST
def delete(request: Request, run_id: int) -> HttpResponse:
    run = access.run(request.user, run_id, Role.ADMIN)
    actions.delete_run(run)
    messages.success(request, f"Deleted run {run.number}.")
    return redirect("runs", run.project_id)


urlpatterns = [
    path("projects/<int:project_id>/runs/", run_list, name="runs"),
    path("projects/<int:project_id>/runs/start/", start, name="runs-start"),
    path("projects/<int:project_id>/runs/outlook/", outlook, name="runs-outlook"),
    path("projects/<int:project_id>/runs/bring-back/", bring_back, name="runs-bring-back"),
    path("runs/<int:run_id>/", show, name="run"),
    path("runs/<int:run_id>/live/", live, name="run-live"),
    path("runs/<int:run_id>/again/", again, name="run-again"),
    path("runs/<int:run_id>/validate/", validate, name="run-validate"),
    path("runs/<int:run_id>/onnx/", export_onnx, name="run-onnx"),
    path("runs/<int:run_id>/dismiss/", dismiss, name="run-dismiss"),
    path("runs/<int:run_id>/delete/", delete, name="run-delete"),
]
