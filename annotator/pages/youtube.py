"""Searching YouTube, adding and proposing links, and an admin's cookies."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from annotator import access
from annotator.actions import youtube
from annotator.models import Role
from annotator.pages.forms import FileForm, cleaned, refusals_on
from annotator.pages.requests import Request, back
from annotator.queries import youtube as queries
from clipjury.errors import ClipjuryError
from clipjury.media.youtube import LENGTHS, MAX_RESULTS, USUAL_RESULTS
from clipjury.media.youtube_links import MAX_TEXT_BYTES, Link, parse_links, read_links

PROBLEMS_SHOWN = 10
LISTINGS_SHOWN = 5


class SearchForm(forms.Form):
    words = forms.CharField(max_length=200)
    length = forms.ChoiceField(
        choices=[("", "Any length"), *((name, title) for name, (title, _) in LENGTHS.items())],
        required=False,
    )
    creative_commons = forms.BooleanField(required=False)
    most = forms.IntegerField(min_value=1, max_value=MAX_RESULTS, required=False)

    def clean_most(self) -> int:
        return self.cleaned_data["most"] or USUAL_RESULTS


class LinksForm(forms.Form):
    file = forms.FileField(required=False)
    query = forms.CharField(max_length=200, required=False)


@require_safe
def search(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.LEAD)
    form = SearchForm(request.GET if "words" in request.GET else None)
    context: dict[str, Any] = {
        "project": project,
        "form": form,
        "listings": queries.listings(project)[:LISTINGS_SHOWN],
        "paused_until": queries.paused_until(),
        "cookies_saved_at": queries.cookies_saved_at(project),
    }
    context["listing"] = any(job.active for job in context["listings"])
    if form.is_valid():
        with refusals_on(form):
            context["results"] = queries.search(project, **form.cleaned_data)
            if len(context["results"]) == (most := form.cleaned_data["most"]) < MAX_RESULTS:
                context["more"] = min(MAX_RESULTS, 2 * most)
    return render(request, "annotator/videos/youtube.html", context)


def _links(request: Request, given: dict[str, Any]) -> list[Link]:
    """Those pasted, ticked or in a file. What is no link is reported, and stops no other."""
    links, problems = parse_links("\n".join(request.POST.getlist("links")))
    if given["file"]:
        more_links, more_problems = read_links(given["file"].read(MAX_TEXT_BYTES + 1))
        links, problems = list(dict.fromkeys(links + more_links)), problems + more_problems
    if not links and not problems:
        raise ClipjuryError("Paste a link or tick a video first.")
    for problem in problems[:PROBLEMS_SHOWN]:
        messages.error(request, problem)
    if len(problems) > PROBLEMS_SHOWN:
        messages.error(request, f"And {len(problems) - PROBLEMS_SHOWN:,} more like these.")
    return links


@require_POST
def add(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.LEAD)
    given = cleaned(request, LinksForm)
    added = youtube.add_links(project, links := _links(request, given), given["query"])
    if links:
        messages.success(request, str(added))
    return redirect("videos" if links and not added.listing_ids else "videos-youtube", project.pk)


@require_POST
def propose(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.LABELLER)
    if links := _links(request, cleaned(request, LinksForm)):
        added = youtube.propose(request.user, project, links)
        messages.success(request, f"{added} A lead looks at each new one before it is labelled.")
    return back(request)


@require_POST
def cookies(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.ADMIN)
    if "remove" in request.POST:
        youtube.remove_cookies(project)
        messages.success(request, "The cookies are removed.")
    else:
        file = cleaned(request, FileForm)["file"]
        youtube.save_cookies(project, file.read(youtube.MAX_COOKIES_BYTES + 1))
        messages.success(request, "The cookies are saved. Videos that failed can be tried again.")
    return redirect("videos-youtube", project.pk)


urlpatterns = [
    path("projects/<int:project_id>/youtube/", search, name="videos-youtube"),
    path("projects/<int:project_id>/youtube/add/", add, name="videos-links"),
    path("projects/<int:project_id>/youtube/cookies/", cookies, name="videos-cookies"),
    path("projects/<int:project_id>/propose/", propose, name="propose"),
]
