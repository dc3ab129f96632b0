"""A project's settings and classes."""

from copy import copy
from dataclasses import fields
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST

from annotator import access
from annotator.actions import classes, project_deletion, projects
from annotator.models import Project, Role
from annotator.models.projects import SETTINGS
from annotator.pages.forms import bound, cleaned, refusals_on
from annotator.pages.requests import Request
from annotator.pipelines import cleanup
from annotator.queries import projects as queries
from annotator.queries import settings_preview
from clipjury.algorithms.windows import Sampling

EFFECTS = ("Videos voted on", "Ballots still owed", "Instances", "Samples", "Disputes")


class SettingsForm(forms.ModelForm):
    class Meta:
        model = Project
        fields = SETTINGS
        help_texts = {
            "sample_ms": "At most your shortest event: a shorter instance gives no sample.",
            "stride_frames": "From the start of one sample to the next.",
        }

    def sampling_fields(self) -> list[forms.BoundField]:
        return [self[field.name] for field in fields(Sampling)]


class ClassForm(forms.Form):
    name = forms.CharField(max_length=60)
    title = forms.CharField(max_length=100, required=False)
    background = forms.BooleanField(required=False)


class MergeForm(forms.Form):
    def __init__(self, project: Project, **options: Any) -> None:
        super().__init__(**options)
        for name in ("source", "target"):
            self.fields[name] = forms.ModelChoiceField(project.classes.current())


def settings(request: Request, project_id: int) -> HttpResponse:
    """A change to the table is previewed first; pressing again, unchanged, applies it."""
    project = access.project(request.user, project_id, Role.ADMIN)
    form = bound(request, SettingsForm, instance=copy(project))
    context: dict[str, Any] = {"project": project, "classes": queries.classes(project)}
    if form.is_valid():
        with refusals_on(form):
            changes = {name: form.cleaned_data[name] for name in form.changed_data}
            harmless = changes.keys() <= projects.NO_BEARING_ON_VOTES
            agreed = harmless or request.POST.get("previewed") == repr(changes)
            preview = None if agreed else settings_preview.preview(request.user, project, changes)
            if not preview or (preview.before == preview.after and not preview.withheld):
                projects.update_settings(form.instance, changes)
                messages.success(request, "The settings are saved.")
                return redirect("settings", project.pk)
            context |= {
                "preview": preview,
                "effects": zip(EFFECTS, preview.before, preview.after, strict=False),
                "previewed": repr(changes),
            }
    if access.may_make_projects(request.user):
        context["contents"] = queries.contents(project)
    return render(request, "annotator/projects/settings.html", {**context, "form": form})


@require_POST
def add_class(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.ADMIN)
    added = classes.add_class(project, **cleaned(request, ClassForm))
    messages.success(request, f"Added {added}. Say what it means on the Guidelines page.")
    return redirect("settings", project.pk)


@require_POST
def edit_class(request: Request, class_id: int) -> HttpResponse:
    label_class = access.label_class(request.user, class_id)
    classes.update_class(label_class, **cleaned(request, ClassForm))
    messages.success(request, f"Saved {label_class}.")
    return redirect("settings", label_class.project_id)


@require_POST
def merge_classes(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.ADMIN)
    given = cleaned(request, MergeForm, project=project)
    classes.merge_class(**given)
    messages.success(request, f"Every mark of {given['source']} is now one of {given['target']}.")
    return redirect("settings", project.pk)


@require_POST
def delete_project(request: Request, project_id: int) -> HttpResponse:
    project = access.project_to_delete(request.user, project_id)
    cleanup.free(project_deletion.delete_project(project, request.POST.get("name", "")))
    messages.success(request, f"Deleted {project}.")
    return redirect("home")


urlpatterns = [
    path("projects/<int:project_id>/delete/", delete_project, name="delete-project"),
    path("projects/<int:project_id>/settings/", settings, name="settings"),
    path("projects/<int:project_id>/classes/", add_class, name="add-class"),
    path("projects/<int:project_id>/classes/merge/", merge_classes, name="merge-classes"),
    path("classes/<int:class_id>/", edit_class, name="edit-class"),
]
