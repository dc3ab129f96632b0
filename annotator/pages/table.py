"""The lists for leads: the table, the queue of disputes, notes and quality."""

from heapq import nsmallest

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from annotator import access
from annotator.actions import oversight, rulings, sightings
from annotator.models import Dispute, Project, Role
from annotator.pages.forms import TextField, cleaned
from annotator.pages.requests import Request, page_of
from annotator.queries import dashboard, projects, table
from annotator.queries.oversight import set_aside_ids
from clipjury.errors import ClipjuryError

TOP_CONFUSIONS = 10
MOST_PAIRS = 50


class AnswerForm(forms.Form):
    answer = TextField()


@require_safe
def instances(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.LEAD)
    chosen = table.InstanceFilter(request.GET, table.instances(project))
    page = page_of(request, chosen.qs)
    sightings.record(request.user, (row.video_id for row in page))
    context = {
        "project": project,
        "filter": chosen.form,
        "page": page,
        "classes": projects.classes(project),
    }
    return render(request, "annotator/table/instances.html", context)


@require_safe
def disputes(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.LEAD)
    chosen = table.DisputeFilter(request.GET, table.disputes(project))
    page = page_of(request, chosen.qs)
    sightings.record(request.user, (row.video_id for row in page))
    classes = {each.pk: each for each in projects.classes(project)}
    context = {
        "project": project,
        "filter": chosen.form,
        "page": page,
        "rows": [(row, [classes.get(pk) for pk in row.choice_ids]) for row in page],
        "classes": classes.values(),
        "voters": projects.voters(project),
    }
    return render(request, "annotator/table/disputes.html", context)


def _matching(request: Request, project: Project) -> QuerySet[Dispute]:
    chosen = table.DisputeFilter(request.GET, table.disputes(project))
    if not chosen.is_valid():
        raise ClipjuryError("Those filters are not valid, so nothing was ruled.")
    return chosen.qs


@require_POST
def leave_out(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.LEAD)
    count = rulings.leave_out(request.user, project, _matching(request, project))
    messages.success(request, f"Left out {count} dispute{pluralize(count)}.")
    return redirect("disputes", project.pk)


@require_POST
def join_gaps(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.LEAD)
    count = rulings.join_gaps(request.user, project, _matching(request, project))
    messages.success(request, f"Joined instances across {count} gap{pluralize(count)}.")
    return redirect("disputes", project.pk)


@require_safe
def notes(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.LEAD)
    page = page_of(request, table.open_notes_for(request.user, project))
    withheld = table.open_notes(project).count() - page.paginator.count
    context = {"project": project, "page": page, "withheld": withheld}
    return render(request, "annotator/table/notes.html", context)


@require_POST
def answer(request: Request, note_id: int) -> HttpResponse:
    note = access.note(request.user, note_id)
    oversight.answer_note(request.user, note, **cleaned(request, AnswerForm))
    return redirect("notes", note.video.project_id)


@require_safe
def quality(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.LEAD)
    figures = dashboard.quality(project)
    context = {
        "project": project,
        "quality": figures,
        "confusions": figures.confusions[:TOP_CONFUSIONS],
        "pairs": nsmallest(
            MOST_PAIRS, figures.pairs, lambda p: (p.cohen_kappa is None, p.cohen_kappa)
        ),
        "aside": set_aside_ids(project),
    }
    return render(request, "annotator/table/quality.html", context)


@require_POST
def set_aside(request: Request, project_id: int, user_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.LEAD)
    labeller = get_object_or_404(projects.voters(project), pk=user_id)
    aside = "aside" in request.POST
    count = oversight.set_aside(project, labeller, aside)
    ballots = f"{count} ballot{pluralize(count)} of {labeller}"
    outcome = "Set aside {}. Those videos need others." if aside else "Brought back {}."
    messages.success(request, outcome.format(ballots))
    return redirect("quality", project.pk)


urlpatterns = [
    path("projects/<int:project_id>/table/", instances, name="table"),
    path("projects/<int:project_id>/disputes/", disputes, name="disputes"),
    path("projects/<int:project_id>/disputes/leave-out/", leave_out, name="leave-out"),
    path("projects/<int:project_id>/disputes/join-gaps/", join_gaps, name="join-gaps"),
    path("projects/<int:project_id>/notes/", notes, name="notes"),
    path("notes/<int:note_id>/answer/", answer, name="answer"),
    path("projects/<int:project_id>/quality/", quality, name="quality"),
    path("projects/<int:project_id>/set-aside/<int:user_id>/", set_aside, name="set-aside"),
]
