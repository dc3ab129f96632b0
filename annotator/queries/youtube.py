"""What is known here of YouTube."""

from dataclasses import asdict
from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone

from annotator.models import Job, Project, YouTubeCookies, YouTubePace
from clipjury.media import youtube
from clipjury.media.youtube_links import Link


def cookies_of(project: Project) -> str:
    rows = YouTubeCookies.objects.filter(project=project)
    return rows.values_list("text", flat=True).first() or ""


def cookies_saved_at(project: Project) -> datetime | None:
    return YouTubeCookies.objects.filter(project=project).values_list("saved_at", flat=True).first()


def paused_until() -> datetime | None:
    paused = YouTubePace.objects.filter(paused_until__gt=timezone.now())
    return paused.values_list("paused_until", flat=True).first()


def listings(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind=Job.Kind.LIST).order_by("-id")


def listed_by(project: Project, lists: list[Link]) -> list[str]:
    """The IDs of the videos that these playlists and channels brought in."""
    found = project.videos.filter(query__in=[link.url for link in lists])
    return list(found.values_list("name", flat=True))


def search(project: Project, **wishes: Any) -> list[dict[str, Any]]:
    """YouTube's results, each with whether the project has `added` it."""
    found = youtube.search(cookies=cookies_of(project), **wishes)
    ours = project.videos.filter(name__in=[entry.id for entry in found])
    added = set(ours.exclude(job=None).values_list("name", flat=True))
    return [{**asdict(entry), "added": entry.id in added} for entry in found]
