"""The stretches that videos share, side by side."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import path
from django.views.decorators.http import require_POST, require_safe

from annotator import access
from annotator.actions.duplicates import decide, search_again
from annotator.models import Match, Role
from annotator.pages.requests import Request, back, page_of
from annotator.queries import duplicates
from annotator.queries.duplicates import MatchFilter
from clipjury.errors import ClipjuryError

PAGE_SIZE = 10  # each pair has two players


@require_safe
def matches(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.LEAD)
    state = request.GET.get("state", "")
    state = state if state in Match.State.values else Match.State.JOINED
    searched = MatchFilter({"search": request.GET.get("search")}, duplicates.matches(project))
    counts = duplicates.counts(searched.qs)
    context = {
        "project": project,
        "filter": searched.form,
        "state": state,
        "states": [(*choice, counts.get(choice[0], 0)) for choice in Match.State.choices],
        "page": page_of(request, searched.qs.filter(state=state), PAGE_SIZE),
        "unsearched": duplicates.unsearched(project).count(),
    }
    return render(request, "annotator/duplicates/matches.html", context)


@require_POST
def decide_one(request: Request, match_id: int) -> HttpResponse:
    match = access.match(request.user, match_id)
    joined = "join" in request.POST
    decide(match.project, duplicates.matches(match.project).filter(pk=match_id), joined)
    match = access.match(request.user, match_id)
    if match.first.group != match.second.group:
        messages.success(request, f"{match} are now in different groups.")
    elif joined:
        messages.success(request, f"{match} are now in the group {match.first.group}.")
    else:
        messages.warning(
            request,
            f"That is undone, but {match} are still in the group {match.first.group}: another "
            "match, an event or a group given to both ties them.",
        )
    return back(request)


@require_POST
def undo_all(request: Request, project_id: int) -> HttpResponse:
    project = access.project(request.user, project_id, Role.LEAD)
    chosen = MatchFilter(request.POST, duplicates.matches(project).filter(state=Match.State.JOINED))
    if not chosen.is_valid():
        raise ClipjuryError("That search is not valid, so nothing was undone.")
    count = decide(project, chosen.qs, joined=False)
    messages.success(request, f"Undid {count} join{pluralize(count)}.")
    return back(request)


@require_POST
def search(request: Request, project_id: int) -> HttpResponse:
    count = search_again(access.project(request.user, project_id, Role.LEAD))
    messages.success(request, f"Looking for copies of {count} video{pluralize(count)}.")
    return redirect("videos-matches", project_id)


urlpatterns = [
    path("projects/<int:project_id>/matches/", matches, name="videos-matches"),
    path("projects/<int:project_id>/matches/undo/", undo_all, name="videos-undo-matches"),
    path("projects/<int:project_id>/matches/search/", search, name="videos-search-copies"),
    path("matches/<int:match_id>/", decide_one, name="videos-match"),
]
