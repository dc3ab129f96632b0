from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from annotator import access
from annotator.actions import sightings, suspects
from annotator.models import Role
from annotator.pages.forms import cleaned
from annotator.pages.requests import Request, page_of
from annotator.queries import runs
from annotator.queries.suspects import latest_check, ordered_videos, queue


class CheckForm(forms.Form):
    run = forms.IntegerField()
    reorder = forms.BooleanField(required=False)


@require_safe
def listed(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.LEAD)
    page = page_of(request, queue(project))
    sightings.record(request.user, (row.video_id for row in page))
    context = {
        "project": project,
        "page": page,
        "job": latest_check(project),
        "runs": runs.trained(project).only("number", "project"),
        "ordered": ordered_videos(project).filter(on_offer=True).count(),
    }
    return render(request, "annotator/table/suspects.html", context)


@require_POST
def check(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.ADMIN)
    given = cleaned(request, CheckForm)
    suspects.start_check(get_object_or_404(project.runs, pk=given["run"]), given["reorder"])
    return redirect("suspects", project.pk)


@require_POST
def usual_order(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.ADMIN)
    suspects.forget_order(project)
    messages.success(request, "Videos are handed out in the usual order again.")
    return redirect("suspects", project.pk)


urlpatterns = [
    path("projects/<int:project_id>/suspects/", listed, name="suspects"),
    path("projects/<int:project_id>/suspects/check/", check, name="suspects-check"),
    path("projects/<int:project_id>/usual-order/", usual_order, name="suspects-usual-order"),
]
