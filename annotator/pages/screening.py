"""New videos one at a time, to keep, limit or reject."""

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.views.decorators.http import require_POST, require_safe

from annotator import access
from annotator.actions import screening
from annotator.api.footage import FootageSerializer
from annotator.models import Role, Video
from annotator.pages.forms import cleaned
from annotator.pages.requests import Request
from annotator.queries import videos
from clipjury.formats.times import parse_ms


class PlaceForm(forms.Form):
    at = forms.IntegerField(required=False)
    last = forms.IntegerField(required=False)


class DecisionForm(forms.Form):
    decision = forms.ChoiceField(choices=[(name, name) for name in screening.DECISIONS])
    start = forms.CharField(required=False, max_length=40)
    end = forms.CharField(required=False, max_length=40)


@require_safe
def screen(request: Request, project_id: int) -> HttpResponse:
    """The first video from `at` on, or else the first of all. `last` was just decided."""
    project = access.project(request.user, project_id, Role.LEAD)
    place = PlaceForm(request.GET)
    place.is_valid()
    at, last = (place.cleaned_data.get(name) or 0 for name in place.fields)
    waiting = videos.to_screen(project)
    video = waiting.filter(pk__gte=at).first() or waiting.first()
    context = {
        "project": project,
        "video": video,
        "footage": video and FootageSerializer(video).data,
        "left": videos.stage_counts(project)[Video.Stage.SCREENING],
        "last": project.videos.filter(pk=last, unscreened=False).first(),
    }
    return render(request, "annotator/videos/screening.html", context)


@require_POST
def decide(request: Request, video_id: int) -> HttpResponse:
    video = access.video(request.user, video_id, Role.LEAD)
    given = cleaned(request, DecisionForm)
    start_ms, end_ms = (parse_ms(given[edge]) if given[edge] else None for edge in ("start", "end"))
    screening.decide(video, given["decision"], start_ms, end_ms)
    page = reverse("videos-screen", args=[video.project_id])
    return redirect(f"{page}?at={video.pk}&last={video.pk}")


urlpatterns = [
    path("projects/<int:project_id>/screening/", screen, name="videos-screen"),
    path("videos/<int:video_id>/screening/", decide, name="videos-decide"),
]
