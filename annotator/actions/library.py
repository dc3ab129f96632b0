"""What a lead does to many videos at once."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from annotator.actions import audit, jobs
from annotator.actions.bulk import assign_each
from annotator.actions.groups import checked_group, regrouping
from annotator.actions.oversight import set_flags
from annotator.actions.revote import forget, lock
from annotator.actions.youtube import add_youtube
from annotator.models import Job, Project, Video
from annotator.queries.records import batches
from annotator.queries.videos import indexed
from clipjury.media.youtube_links import is_video_id

MAX_PRIORITY = 1000
TIES = ("given_group", "event")


def change(project: Project, videos: QuerySet[Video], **changes: Any) -> int:
    """Set any of `given_group`, `event`, `excluded`, `practice`, `unscreened` and `priority`."""
    ties = {name: checked_group(changes.pop(name)) for name in TIES if name in changes}
    with regrouping(project) if ties else transaction.atomic():
        # By ID, since the first change may take them out of the filter that chose them.
        chosen = project.videos.filter(pk__in=(video_ids := lock(videos)))
        if changes:
            set_flags(project, chosen, **changes)
        if ties:
            chosen.update(**ties)
    return len(video_ids)


@dataclass(frozen=True)
class Grouped:
    videos: int
    groups: int
    unlisted: int  # videos of the project to which the index gives no group


def give_groups(project: Project, index: Mapping[str, str]) -> Grouped:
    """Give videos the groups that an index has for them. It may list others too."""
    with regrouping(project):
        found = {pk: checked_group(group) for pk, group in indexed(project, index).items()}
        assign_each(Video, "given_group", found)
        return Grouped(len(found), len(set(found.values())), project.videos.count() - len(found))


def retry(videos: QuerySet[Video]) -> int:
    with transaction.atomic():
        ended = list(Job.objects.filter(pk__in=videos.values("job"), state__in=Job.GAVE_UP))
        for job in ended:
            jobs.retry(job)
    return len(ended)


def cancel(videos: QuerySet[Video]) -> int:
    with transaction.atomic():
        active = list(Job.objects.filter(pk__in=videos.values("job"), state__in=Job.ACTIVE))
        for job in active:
            jobs.cancel(job)
    return len(active)


def fetch(project: Project, videos: QuerySet[Video]) -> int:
    """Download those that have no footage and whose ID could be YouTube's."""
    names = videos.filter(media=None).values_list("name", flat=True)
    return add_youtube(project, filter(is_video_id, names)).new


def delete(project: Project, videos: QuerySet[Video]) -> int:
    """With all their labels. `pipelines.cleanup.free` then frees the files."""
    with transaction.atomic():
        chosen = list(videos.values_list("pk", flat=True))
        # Jobs first: a worker locks its job, and then the video.
        for batch in batches(chosen):
            its_jobs = Job.objects.filter(videos__in=batch)
            list(its_jobs.select_for_update(of=["self"]).values_list("pk"))
            its_jobs.delete()
        with regrouping(project):
            left = project.videos.filter(pk__in=chosen)
            video_ids = lock(left)
            forget(project, video_ids)
            listed = ", ".join([*left.values_list("name", flat=True)[:10], "…"][: len(video_ids)])
            audit.record(f"Deleted {len(video_ids)} of the videos: {listed}", project)
            for batch in batches(video_ids):
                Video.objects.filter(pk__in=batch).delete()
    return len(video_ids)
