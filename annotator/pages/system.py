"""Workers, queues and jobs, and the audit log."""

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_safe

from annotator import access
from annotator.models import Role
from annotator.pages.requests import Request, page_of
from annotator.queries import jobs, system


@require_safe
def overview(request: Request) -> HttpResponse:
    access.require_site_admin(request.user)
    chosen = system.JobFilter(request.GET, system.jobs())
    context = {
        "queues": system.queues(),
        "workers": jobs.workers(),
        "filter": chosen.form,
        "page": page_of(request, chosen.qs),
    }
    return render(request, "annotator/system/overview.html", context)


@require_safe
def job(request: Request, job_id: int) -> HttpResponse:
    access.require_site_admin(request.user)
    found = access.job(request.user, job_id)
    return render(request, "annotator/system/job.html", {"job": found, "project": found.project})


@require_safe
def audit(request: Request) -> HttpResponse:
    access.require_site_admin(request.user)
    page = page_of(request, system.audit())
    return render(request, "annotator/system/audit.html", {"page": page})


@require_safe
def project_audit(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.ADMIN)
    context = {"project": project, "page": page_of(request, system.audit(project))}
    return render(request, "annotator/system/audit.html", context)


urlpatterns = [
    path("system/", overview, name="system"),
    path("system/jobs/<int:job_id>/", job, name="system-job"),
    path("system/audit/", audit, name="system-audit"),
    path("projects/<int:project_id>/audit/", project_audit, name="people-audit"),
]
