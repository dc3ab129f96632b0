from pathlib import Path
from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from annotator import access
from annotator.models import Role
from annotator.pages.requests import Request, page_of
from annotator.pipelines.ingest import ingest
from annotator.queries import videos
from clipjury.errors import ClipjuryError


@require_safe
def library(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.LEAD)
    chosen = videos.VideoFilter(request.GET, videos.library(project))
    page = page_of(request, chosen.qs)
    context = {
        "project": project,
        "filter": chosen.form,
        "page": page,
        "working": next((v.job for v in page if v.job and v.job.active), None),
    }
    return render(request, "annotator/videos/library.html", context)


@require_POST
def upload(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.LEAD)
    added = 0
    files: list[Any] = request.FILES.getlist("files")
    for file in files:
        try:
            _, new = ingest(project, Path(file.temporary_file_path()), Path(file.name).stem)
            added += new
        except ClipjuryError as error:
            messages.error(request, f"{file.name}: {error}")
    messages.success(request, f"Added {added} video{pluralize(added)}.")
    return redirect("videos", project.pk)


urlpatterns = [
    path("projects/<int:project_id>/videos/", library, name="videos"),
    path("projects/<int:project_id>/videos/upload/", upload, name="videos-upload"),
]
