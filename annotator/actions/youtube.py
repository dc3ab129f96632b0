"""Videos from YouTube."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction

from annotator.actions import audit, jobs, pacing
from annotator.actions.groups import checked_group, regrouping
from annotator.actions.revote import changing
from annotator.actions.videos import changing_for, keep_media
from annotator.models import Job, Project, User, Video, YouTubeCookies
from annotator.queries.records import batches
from clipjury.errors import ClipjuryError
from clipjury.media.youtube import Download, youtube_cookies
from clipjury.media.youtube_links import Link, is_video_id

MAX_PROPOSED = 50
MAX_COOKIES_BYTES = 2 * 10**6


@dataclass
class Added:
    new: int = 0  # downloads that this queued
    known: int = 0  # videos that have footage, or whose download was queued before
    job_ids: list[int] = field(default_factory=list)  # every download that is still to end
    listing_ids: list[int] = field(default_factory=list)

    def __str__(self) -> str:
        counts = {
            "to download": self.new,
            "here already": self.known,
            "to list as playlists or channels": len(self.listing_ids),
        }
        said = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
        return f"{said or 'No links'}."


def add_youtube(
    project: Project,
    ids: Iterable[str],
    query: str = "",
    groups: Mapping[str, str] | None = None,
    proposed_by: User | None = None,
) -> Added:
    """Queue a download for each ID that lacks footage, be it new or known from labels alone."""
    names = list(dict.fromkeys(ids))
    if wrong := [name for name in names if not is_video_id(name)]:
        raise ClipjuryError(f"{wrong[0][:80]!r} is not the ID of a YouTube video.")
    given = {name: checked_group(group) for name, group in (groups or {}).items()}
    added = Added()
    with regrouping(project) if given.keys() & names else transaction.atomic():
        for batch in batches(sorted(names)):
            fresh = [Video(project=project, name=name, group=name) for name in batch]
            for video in fresh:
                video.unscreened = project.screening or proposed_by is not None
                video.proposed_by = proposed_by
            Video.objects.bulk_create(fresh, ignore_conflicts=True)
            with changing(project, project.videos.filter(name__in=batch)) as video_ids:
                videos = Video.objects.filter(pk__in=video_ids).select_related("job")
                _queue(project, list(videos.order_by("pk")), query, given, added)
    return added


def _queue(
    project: Project, videos: list[Video], query: str, groups: Mapping[str, str], added: Added
) -> None:
    lacking = [v for v in videos if not (v.media_id or (v.job and v.job.active))]
    made = jobs.enqueue_many(project, Job.Kind.DOWNLOAD, [{"video_id": v.pk} for v in lacking])
    for video, job in zip(lacking, made, strict=True):
        video.job, video.source, video.query = job, Video.Source.YOUTUBE, query or video.query
        video.link = Link("video", video.name).url
    for video in videos:
        video.given_group = groups.get(video.name) or video.given_group
    # An upsert, since `bulk_update` takes ten times as long.
    Video.objects.bulk_create(
        videos,
        update_conflicts=True,
        unique_fields=["id"],
        update_fields=["job", "source", "query", "link", "given_group"],
    )
    added.new += len(lacking)
    added.known += len(videos) - len(lacking)
    added.job_ids += [video.job.pk for video in videos if video.job and video.job.active]


def add_links(project: Project, links: Sequence[Link], query: str = "") -> Added:
    """A playlist or channel gets a job that lists it, and then adds its videos."""
    lists = [{"link": link.url} for link in links if link.kind != "video"]
    with transaction.atomic():
        ids = (link.name for link in links if link.kind == "video")
        added = add_youtube(project, ids, query)
        added.listing_ids = [job.pk for job in jobs.enqueue_many(project, Job.Kind.LIST, lists)]
    return added


def propose(member: User, project: Project, links: Sequence[Link]) -> Added:
    """These wait for a lead's screening, whether or not the project screens other videos."""
    if any(link.kind != "video" for link in links):
        raise ClipjuryError("Propose single videos: only a lead can add a playlist or a channel.")
    with transaction.atomic():
        named = project.videos.filter(name__in=[link.name for link in links[:MAX_PROPOSED]])
        known = set(named.values_list("name", flat=True))
        ids = [link.name for link in links if link.name not in known]
        waiting = project.videos.filter(proposed_by=member, unscreened=True)
        if waiting.exclude(job__state__in=Job.GAVE_UP).count() + len(ids) > MAX_PROPOSED:
            raise ClipjuryError(
                f"At most {MAX_PROPOSED} of your proposals can wait for a lead at once."
            )
        added = add_youtube(project, ids, proposed_by=member)
    added.known = len(known)
    return added


def record_download(job: Job, video: Video, facts: dict[str, Any], got: Download) -> None:
    media = keep_media(facts)
    with changing_for(job, video):
        video.media, video.date = media, got.date
        for name in ("title", "channel", "licence"):
            setattr(video, name, getattr(got, name).replace("\0", ""))
        video.save(update_fields=["media", "title", "channel", "date", "licence"])


def save_cookies(project: Project, cookies_txt: bytes) -> None:
    """Of a longer file, pass `MAX_COOKIES_BYTES` and one byte more."""
    if len(cookies_txt) > MAX_COOKIES_BYTES:
        raise ClipjuryError("A cookies file can have at most 2 MB. Export only youtube.com's.")
    text = youtube_cookies(cookies_txt.decode("utf-8-sig", "replace").replace("\0", ""))
    with transaction.atomic():
        YouTubeCookies.objects.update_or_create(project=project, defaults={"text": text})
        pacing.lift_pause()
        audit.record("Supplied YouTube cookies", project)


def remove_cookies(project: Project) -> None:
    with transaction.atomic():
        YouTubeCookies.objects.filter(project=project).delete()
        audit.record("Removed the YouTube cookies", project)
