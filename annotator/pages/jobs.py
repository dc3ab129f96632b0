from django.http import HttpResponse
from django.shortcuts import render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from annotator import access
from annotator.actions import jobs
from annotator.pages.requests import Request, back


@require_safe
def progress(request: Request, job_id: int) -> HttpResponse:
    """What htmx polls. When the job ends, the page around it is loaded again."""
    job = access.job(request.user, job_id, to_steer=False)
    if not job.active:
        return HttpResponse(headers={"HX-Refresh": "true"})
    context = {"job": job, "role": access.role(request.user, job.project)}
    return render(request, "annotator/parts/job.html", context)


@require_POST
def cancel(request: Request, job_id: int) -> HttpResponse:
    jobs.cancel(access.job(request.user, job_id))
    return back(request)


@require_POST
def retry(request: Request, job_id: int) -> HttpResponse:
    jobs.retry(access.job(request.user, job_id))
    return back(request)


urlpatterns = [
    path("jobs/<int:job_id>/", progress, name="job"),
    path("jobs/<int:job_id>/cancel/", cancel, name="cancel-job"),
    path("jobs/<int:job_id>/retry/", retry, name="retry-job"),
]
