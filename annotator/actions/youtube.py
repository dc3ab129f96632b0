"""Videos from YouTube."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from django.db import transaction

from annotator.actions import jobs
from annotator.actions.groups import checked_group, regroup
from annotator.actions.revote import changing
from annotator.models import Job, Project, User, Video
from annotator.queries.records import batches
from clipjury.errors import ClipjuryError
from clipjury.media.youtube_links import Link, is_video_id


@dataclass
class Added:
    new: int = 0  # downloads that this queued
    known: int = 0  # videos that have footage, or whose download was queued before
    job_ids: list[int] = field(default_factory=list)  # every download that is still to end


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
    with transaction.atomic():
        for batch in batches(sorted(names)):
            fresh = [Video(project=project, name=name, group=name) for name in batch]
            for video in fresh:
                video.unscreened = project.screening or proposed_by is not None
                video.proposed_by = proposed_by
            Video.objects.bulk_create(fresh, ignore_conflicts=True)
            with changing(project, project.videos.filter(name__in=batch)) as video_ids:
                videos = Video.objects.filter(pk__in=video_ids).select_related("job")
                _queue(project, list(videos.order_by("pk")), query, given, added)
        if given:
            regroup(project)
    return added


def _queue(
    project: Project, videos: list[Video], query: str, groups: Mapping[str, str], added: Added
) -> None:
    lacking = [v for v in videos if not (v.media_id or (v.job and v.job.active))]
    made = jobs.enqueue_many(project, Job.Kind.DOWNLOAD, [{"video_id": v.pk} for v in lacking])
    for video, job in zip(lacking, made, strict=True):
        video.job, video.source, video.query = job, Video.Source.YOUTUBE, video.query or query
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
