from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from annotator import access
from annotator.models import Role
from annotator.pages.requests import Request


@require_safe
def builds(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.LEAD)
    return render(request, "annotator/builds/list.html", {"project": project})


urlpatterns = [path("projects/<int:project_id>/builds/", builds, name="builds")]
