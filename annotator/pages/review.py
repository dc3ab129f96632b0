"""One video with all its ballots, and the same view stepping through the queue of disputes."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from annotator import access
from annotator.actions import sightings
from annotator.api.accounts import MeSerializer
from annotator.api.projects import project_data
from annotator.api.review import review_data
from annotator.models import Project, Role
from annotator.pages.requests import Request
from annotator.queries import runs


def _render(
    request: Request, project: Project, queue: str = "disputes", **boot: Any
) -> HttpResponse:
    is_lead = access.is_lead(request.user, project)
    boot |= {
        "project": project_data(request.user, project),
        "preferences": MeSerializer(request.user).data,
        "may_rule": is_lead,
    }
    context = {
        "project": project,
        "boot": boot,
        "queue": queue,
        "runs": runs.trained(project).only("number", "project") if is_lead else [],
    }
    return render(request, "annotator/review.html", context)


@require_safe
@never_cache
def review(request: Request, video_id: int) -> HttpResponse:
    video = access.video_to_review(request.user, video_id)
    if access.is_withheld(request.user, video):
        context = {"project": video.project, "video": video}
        return render(request, "annotator/videos/withheld.html", context, status=403)
    return _render(request, video.project, review=review_data(request.user, video))


@require_safe
@never_cache
def settle(request: Request, project_id: int, queue: str = "disputes") -> HttpResponse:
    return _render(request, access.project(request.user, project_id, Role.LEAD), queue)


@require_POST
def give_up(request: Request, video_id: int) -> HttpResponse:
    video = access.video(request.user, video_id, Role.LEAD)
    sightings.give_up(request.user, video)
    return redirect(video)


urlpatterns = [
    path("videos/<int:video_id>/", review, name="review"),
    path("videos/<int:video_id>/give-up/", give_up, name="give-up"),
    path("projects/<int:project_id>/settle/", settle, name="settle"),
    path(
        "projects/<int:project_id>/suspects/settle/",
        settle,
        {"queue": "suspects"},
        name="suspects-settle",
    ),
]
