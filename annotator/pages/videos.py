"""The library: a project's videos, and what a lead does to those that are ticked."""

from pathlib import Path
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import filesizeformat, pluralize
from django.urls import path, reverse
from django.views.decorators.http import require_POST, require_safe

from annotator import access
from annotator.actions import library as actions
from annotator.actions import sightings
from annotator.models import Project, Role, Video
from annotator.pages.forms import FileForm, cleaned
from annotator.pages.requests import PAGE_SIZE, Request, back
from annotator.pipelines import cleanup
from annotator.queries import disk, projects, videos
from annotator.queries.records import labeller_ids
from annotator.queries.youtube import paused_until
from clipjury.errors import ClipjuryError
from clipjury.formats.index import read_index
from clipjury.formats.options import ReadOptions
from clipjury.media.recipe import VIDEO_SUFFIXES

# For each button that sets something: what it says afterwards, and the fields that it sets.
FLAGS: dict[str, tuple[str, dict[str, Any]]] = {
    "exclude": ("Excluded", {"excluded": True}),
    "include": ("Included", {"excluded": False}),
    "practice": ("Marked for practice:", {"practice": True}),
    "no-practice": ("Taken out of practice:", {"practice": False}),
    "keep": ("Kept", {"unscreened": False}),
}
VALUES = {"given_group": "Grouped", "event": "Tagged", "priority": "Set the priority of"}


class BulkForm(forms.Form):
    action = forms.ChoiceField(
        choices=[(name, name) for name in (*FLAGS, *VALUES, "retry", "cancel", "fetch", "delete")]
    )
    videos = forms.Field(required=False, widget=forms.MultipleHiddenInput)
    everything = forms.BooleanField(required=False)
    given_group = forms.CharField(required=False)
    event = forms.CharField(required=False)
    priority = forms.IntegerField(
        required=False, min_value=-actions.MAX_PRIORITY, max_value=actions.MAX_PRIORITY
    )
    confirmed = forms.IntegerField(required=False)

    def clean_videos(self) -> list[int]:
        one = forms.IntegerField(min_value=0, max_value=videos.MAX_ID)
        return [one.clean(text) for text in self.cleaned_data["videos"]]


@require_safe
def library(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.LEAD)
    chosen = videos.VideoFilter(request.GET, videos.library(project))
    paginator = Paginator(chosen.qs, PAGE_SIZE)
    stages = videos.stage_counts(project)
    filtered = any(chosen.form.cleaned_data.values())
    if not filtered:
        paginator.count = sum(stages.values())
    page = paginator.get_page(request.GET.get("page"))
    if chosen.form.cleaned_data.get("class_id"):
        sightings.record(request.user, (video.pk for video in page))
    classes = projects.classes(project)
    context = {
        "project": project,
        "filter": chosen.form,
        "filtered": filtered,
        "page": page,
        "classes": classes,
        "to_screen": stages[Video.Stage.SCREENING],
        "working": next((v.job for v in page if v.job and v.job.active), None),
        "intake": videos.intake(project),
        "staffed": len(labeller_ids(project)) >= project.labellers,
        "paused_until": paused_until(),
        "boot": {
            "project_id": project.pk,
            "classes": [{"name": each.name, "title": each.title} for each in classes],
            "suffixes": sorted(VIDEO_SUFFIXES),
        },
    }
    return render(request, "annotator/videos/library.html", context)


@require_safe
def disk_use(request: Request, project_id: int) -> HttpResponse:
    """Asked for apart, since it reads every video and the library must not."""
    project = access.project(request.user, project_id, Role.LEAD)
    return render(request, "annotator/videos/disk_use.html", {"use": disk.disk_use(project)})


@require_POST
def give_groups(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.LEAD)
    file = cleaned(request, FileForm)["file"]
    index = read_index(Path(file.temporary_file_path()), ReadOptions(name=file.name))
    done = actions.give_groups(project, index)
    messages.success(
        request,
        f"Put {done.videos:,} video{pluralize(done.videos)} "
        f"in {done.groups:,} group{pluralize(done.groups)}.",
    )
    if done.unlisted:
        messages.warning(request, f"{file.name} has no group for the other {done.unlisted:,}.")
    return back(request)


@require_POST
def bulk(request: Request, project_id: int) -> HttpResponse:
    """The query string is the library's own, for its filters and to come back to it."""
    project = access.project(request.user, project_id, Role.LEAD)
    given = cleaned(request, BulkForm)
    chosen = _chosen(request, project, given)
    if given["action"] != "delete":
        done, count = _apply(project, chosen, given)
        messages.success(request, f"{done} {count:,} video{pluralize(count)}.")
    elif (deletion := disk.deletion(chosen)).count != given["confirmed"]:
        context = {"project": project, "deletion": deletion, "given": given, "some": chosen[:12]}
        return render(request, "annotator/videos/delete.html", context)
    else:
        count = actions.delete(project, chosen)
        cleanup.free()
        freed = filesizeformat(deletion.freed_bytes)
        messages.success(request, f"Deleted {count:,} video{pluralize(count)}, and freed {freed}.")
    return redirect(f"{reverse('videos', args=[project.pk])}?{request.GET.urlencode()}")


def _chosen(request: Request, project: Project, given: dict[str, Any]) -> QuerySet[Video]:
    matching = videos.VideoFilter(request.GET, project.videos.all())
    if not matching.is_valid():
        raise ClipjuryError("Those filters are not valid, so nothing was done.")
    chosen = matching.qs if given["everything"] else videos.by_ids(project, given["videos"])
    if not chosen.exists():
        raise ClipjuryError("Tick some videos first.")
    return chosen


def _apply(project: Project, chosen: QuerySet[Video], given: dict[str, Any]) -> tuple[str, int]:
    action = given["action"]
    if action == "retry":
        return "Trying again:", actions.retry(chosen)
    if action == "cancel":
        return "Stopped the work on", actions.cancel(chosen)
    if action == "fetch":
        return "Asking YouTube for", actions.fetch(project, chosen)
    if action in VALUES:
        value = given[action] or (0 if action == "priority" else "")
        return VALUES[action], actions.change(project, chosen, **{action: value})
    done, changes = FLAGS[action]
    return done, actions.change(project, chosen, **changes)


urlpatterns = [
    path("projects/<int:project_id>/videos/", library, name="videos"),
    path("projects/<int:project_id>/videos/disk-use/", disk_use, name="videos-disk-use"),
    path("projects/<int:project_id>/videos/groups/", give_groups, name="videos-groups"),
    path("projects/<int:project_id>/videos/bulk/", bulk, name="videos-bulk"),
]
