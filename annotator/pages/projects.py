"""The list of projects, and each project's first page: what do I do next?"""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from annotator import access
from annotator.actions import members, oversight, projects
from annotator.models import Project, Role, User
from annotator.pages.forms import TextField, bound, refusals_on
from annotator.pages.requests import Request
from annotator.presets import CROWD_CLASSES
from annotator.queries import dashboard, labelling, suspects, table, videos
from annotator.queries.projects import not_joined
from annotator.queries.records import labeller_ids

LATEST = 5


class NewProjectForm(forms.ModelForm):
    classes = TextField(
        rows=4,
        help_text="One a line. Leave this empty for the paper's four, with their guidelines.",
    )

    class Meta:
        model = Project
        fields = ["name", "classes", "labellers"]
        widgets = {"name": forms.TextInput({"autofocus": True})}
        error_messages = {"name": {"unique": "There is already a project with this name."}}

    def clean_classes(self) -> list[str]:
        lines = self.cleaned_data["classes"].strip().splitlines()
        names = lines[0].split(",") if len(lines) == 1 else lines
        return [name for name in names if name.strip()]


@require_safe
def home(request: Request) -> HttpResponse:
    mine = list(access.projects(request.user))
    may_make = access.may_make_projects(request.user)
    if len(mine) == 1 and not may_make:
        return redirect(mine[0])
    return render(request, "annotator/projects/list.html", {"projects": mine, "may_make": may_make})


def new_project(request: Request) -> HttpResponse:
    if not access.may_make_projects(request.user):
        raise PermissionDenied("Only a site admin can make a project.")
    form = bound(request, NewProjectForm)
    if form.is_valid():
        with refusals_on(form):
            given = form.cleaned_data
            return redirect(
                projects.create_project(given["name"], given["classes"], given["labellers"])
            )
    return render(request, "annotator/projects/new.html", {"form": form, "preset": CROWD_CLASSES})


@require_safe
def overview(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.LABELLER)
    labels = access.is_given_videos(request.user, project)
    context: dict[str, Any] = {"project": project, "labels": labels}
    if labels:
        context |= _for_labeller(request.user, project)
    if access.is_lead(request.user, project):
        context |= _for_lead(project)
    return render(request, "annotator/projects/overview.html", context)


def _for_labeller(user: User, project: Project) -> dict[str, Any]:
    return {
        "progress": labelling.progress(user, project),
        "sent_back": labelling.holds(user, project).filter(sent_back=True).count(),
        "ballots": labelling.own_ballots(user, project)[:LATEST],
        "answers": labelling.answered_notes(user, project)[:LATEST],
        "practice": labelling.finished_practice(project),
    }


def _for_lead(project: Project) -> dict[str, Any]:
    figures = dashboard.overview(project)
    closable = project.videos.filter(on_offer=True, stuck=True, ballots_counted__gt=0)
    return {
        "overview": figures,
        "videos": sum(figures.videos.values()),
        "samples": sum(each.samples for each in figures.classes),
        "most_samples": max(each.samples for each in figures.classes),
        "most_instances": max(each.instances for each in figures.lengths),
        "labellers": len(labeller_ids(project)),
        "notes": table.open_notes(project).count(),
        "suspects": suspects.queue(project).count(),
        "not_joined": not_joined(project).count(),
        "closable": figures.stuck_videos and closable.count(),
        "intake": videos.intake(project),
        "has_build": project.builds.exists(),
        "has_run": project.runs.exists(),
        **videos.troubles(project),
    }


@require_POST
def opt_in(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.LEAD)
    members.opt_in(request.user, project, labels="labels" in request.POST)
    return redirect(project)


@require_POST
def close_stuck(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.LEAD)
    count = oversight.close_stuck(project)
    messages.success(request, f"Closed {count} video{pluralize(count)}.")
    return redirect(project)


urlpatterns = [
    path("", home, name="home"),
    path("projects/new/", new_project, name="new-project"),
    path("projects/<int:project_id>/", overview, name="project"),
    path("projects/<int:project_id>/opt-in/", opt_in, name="opt-in"),
    path("projects/<int:project_id>/close-stuck/", close_stuck, name="close-stuck"),
]
