from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render, resolve_url
from django.urls import path
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from annotator import access
from annotator.actions import labelling
from annotator.api.accounts import MeSerializer
from annotator.api.labelling import task_data
from annotator.api.projects import project_data
from annotator.models import Role
from annotator.pages.requests import Request, page_of
from annotator.queries.labelling import own_ballots


@require_POST
def label_next(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.LABELLER)
    if video := labelling.take_next(request.user, project):
        return redirect("editor", video.pk)
    messages.info(request, "There is nothing left for you to label just now.")
    return redirect(project)


@require_safe
@never_cache
def editor(request: Request, video_id: int) -> HttpResponse:
    video = access.video_to_label(request.user, video_id)
    boot = {
        "project": project_data(request.user, video.project),
        "task": task_data(request.user, video),
        "preferences": MeSerializer(request.user).data,
        "user_id": request.user.pk,
        "urls": {"project": resolve_url(video.project), "login": resolve_url(settings.LOGIN_URL)},
    }
    return render(request, "annotator/editor.html", {"project": video.project, "boot": boot})


@require_safe
def ballots(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.LABELLER)
    page = page_of(request, own_ballots(request.user, project))
    return render(request, "annotator/projects/ballots.html", {"project": project, "page": page})


urlpatterns = [
    path("projects/<int:project_id>/next/", label_next, name="label-next"),
    path("projects/<int:project_id>/ballots/", ballots, name="ballots"),
    path("videos/<int:video_id>/label/", editor, name="editor"),
]
