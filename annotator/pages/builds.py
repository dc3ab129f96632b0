"""The list of builds with the form for the next, and one build's page."""

from dataclasses import asdict
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import include, path
from django.views.decorators.http import require_POST, require_safe

from annotator import access
from annotator.actions import builds as actions
from annotator.models import Project, Role
from annotator.models.builds import SAMPLING
from annotator.pages.build_figures import figures
from annotator.pages.forms import refusals_on
from annotator.pages.requests import Request, page_of
from annotator.pipelines.build_exports import BUILD_FORMATS
from annotator.queries import builds as queries
from annotator.queries.build_plan import preview
from clipjury.formats.build_summary import MAX_SEED

BUILDS_A_PAGE = 20


class BuildForm(forms.Form):
    val_percent = forms.IntegerField(label="Validation, %", min_value=1, max_value=99)
    test_percent = forms.IntegerField(label="Test, %", min_value=0, max_value=98)
    seed = forms.IntegerField(min_value=0, max_value=MAX_SEED)
    fresh_split = forms.BooleanField(
        required=False,
        help_text="Deal every group anew. Its runs will not compare with earlier ones.",
    )

    def __init__(self, project: Project, asked: Any) -> None:
        """Filled in with the defaults or those of the build `like`, and what else is asked for."""
        defaults = asdict(queries.next_settings(project))
        if (like := asked.get("like", "")).isdecimal():
            earlier = project.builds.filter(number=like[:9]).first()
            defaults |= earlier.settings | {"fresh_split": False} if earlier else {}
        super().__init__(defaults | asked.dict(), label_suffix="")
        self.fields.update(forms.fields_for_model(Project, SAMPLING))

    def sampling(self) -> list[forms.BoundField]:
        return [self[name] for name in SAMPLING]


def builds(request: Request, project_id: int) -> HttpResponse:
    starting = request.method == "POST"
    project = access.project(request.user, project_id, Role.ADMIN if starting else Role.LEAD)
    context = {
        "project": project,
        "page": page_of(request, queries.of(project), BUILDS_A_PAGE),
        "has_sides": project.videos.exclude(side="").exists(),
    }
    if access.role(request.user, project) == Role.ADMIN:
        form = BuildForm(project, request.POST if starting else request.GET)
        if starting and form.is_valid():
            with refusals_on(form):
                return redirect(actions.start_build(project, request.user, **form.cleaned_data))
        context["form"] = form
        last = queries.latest(project)
        if last and any(str(last.settings[name]) != str(form[name].value()) for name in SAMPLING):
            context["sampled_otherwise"] = last
    return render(request, "annotator/builds/list.html", context)


@require_safe
def preview_counts(request: Request, project_id: int) -> HttpResponse:
    """What htmx fetches once the page is up, and as the form changes."""
    project = access.project(request.user, project_id, Role.ADMIN)
    form = BuildForm(project, request.GET)
    context = {"project": project, "form": form, "ungrouped": queries.is_ungrouped(project)}
    if form.is_valid():
        with refusals_on(form):
            context["chosen"] = queries.next_settings(project, **form.cleaned_data)
            context |= figures(preview(project, **form.cleaned_data))
    return render(request, "annotator/builds/preview.html", context)


@require_safe
def build(request: Request, build_id: int) -> HttpResponse:
    build = access.build(request.user, build_id, Role.LEAD)
    context: dict[str, Any] = {"project": build.project, "build": build}
    if build.finished:
        context |= figures(build.figures) | {
            "previous": queries.finished(build.project).filter(number__lt=build.number).first(),
            "runs": build.runs.order_by("number"),
            "exports": BUILD_FORMATS,
        }
    return render(request, "annotator/builds/show.html", context)


@require_POST
def delete(request: Request, build_id: int) -> HttpResponse:
    build = access.build(request.user, build_id, Role.ADMIN)
    actions.delete_build(build)
    messages.success(request, f"{build} is deleted.")
    return redirect("builds", build.project_id)


urlpatterns = [
    path("projects/<int:project_id>/builds/", builds, name="builds"),
    path("projects/<int:project_id>/builds/preview/", preview_counts, name="builds-preview"),
    path("builds/<int:build_id>/", build, name="build"),
    path("builds/<int:build_id>/delete/", delete, name="build-delete"),
    path("", include("annotator.pages.build_contents")),
]
