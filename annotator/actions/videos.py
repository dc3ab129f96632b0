"""Videos and their media."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import asdict
from functools import partial
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import F

from annotator.actions import jobs
from annotator.actions.groups import regrouping
from annotator.actions.revote import changing_video
from annotator.errors import Conflict
from annotator.models import FrameStore, Job, Media, Project, Video
from annotator.names import checked_name
from clipjury.algorithms.windows import Sampling
from clipjury.media.recipe import RECIPE_VERSION
from clipjury.processes import Cancelled

if TYPE_CHECKING:
    from clipjury.media.prepare import Filmstrip


def checked_video_name(name: str) -> str:
    return checked_name(name, "A video's ID", Video, "name")


def keep_media(facts: dict[str, Any]) -> Media:
    """Inside a transaction: the one row for these bytes, locked against the sweep."""
    rows = Media.objects.select_for_update(no_key=True)
    media, _ = rows.get_or_create(sha256=facts["sha256"], defaults=facts)
    if not media.original_key:
        media.original_key = facts["original_key"]
        media.save(update_fields=["original_key"])
    return media


@transaction.atomic
def add_video(
    project: Project,
    facts: dict[str, Any],
    names: list[str],
    title: str,
    group: str,
    label: dict[str, Any] | None,
) -> tuple[Video, bool]:
    """Give a stored file the first of these IDs that no other file has. True if that was new.

    A video known only from labels, or whose download failed, gets its footage this way. A damaged
    file is replaced only when its ID is the one asked for.
    """
    media = keep_media(facts)
    defaults = {"unscreened": project.screening}
    with regrouping(project, project.videos.filter(name__in=names)) if group else nullcontext():
        for name in names:
            video, _ = project.videos.get_or_create(name=name, defaults={"group": name, **defaults})
            with changing_video(video):
                known = media.pk in (video.media_id, video.uncut_id)
                if known or video.media_id is None or (len(names) == 1 and video.is_lost):
                    _take_file(video, None if known else media, title, group, label)
                    return video, not known
        raise Conflict(f"A different file already has the ID {names[0]!r} here. Choose another.")


def _take_file(
    video: Video, media: Media | None, title: str, group: str, label: dict[str, Any] | None
) -> None:
    if media:
        video.media, video.title = media, video.title or title
        video.uncut, video.offset_ms = None, 0
        if video.source == Video.Source.LABELS:
            video.source = Video.Source.FILE
    if label and video.uncut_id:
        raise Conflict(f"{video} was limited to a part of this file, so it cannot take its class.")
    if media or label or not video.job:
        prepare_again(video, **({"label": label} if label else {}))
    elif video.job.gave_up:
        jobs.retry(video.job)
    video.given_group = group or video.given_group
    video.save(update_fields=["media", "title", "uncut", "offset_ms", "source", "given_group"])


def prepare_again(video: Video, **payload: Any) -> None:
    """For a locked video: a new job takes the place of the one that it has."""
    if video.job:
        # Not while the video is locked: a worker locks its job first.
        transaction.on_commit(partial(jobs.cancel, video.job))
    video.job = jobs.enqueue(video.project, Job.Kind.PREPARE, video_id=video.pk, **payload)
    video.save(update_fields=["job"])


@contextmanager
def changing_for(job: Job, video: Video) -> Iterator[None]:
    """`changing_video`, unless a later job has taken this one's place."""
    with changing_video(video):
        if video.job_id != job.pk:
            raise Cancelled
        yield


def record_playable(
    media: Media, key: str, frame_times_key: str, duration_ms: int, size_bytes: int
) -> None:
    _record(
        media,
        size_bytes,
        playable_key=key,
        frame_times_key=frame_times_key,
        duration_ms=duration_ms,
    )


def record_filmstrip(
    media: Media, key: str, thumbnail_key: str, filmstrip: "Filmstrip", size_bytes: int
) -> None:
    layout = {name: value for name, value in asdict(filmstrip).items() if name != "path"}
    _record(media, size_bytes, filmstrip_key=key, thumbnail_key=thumbnail_key, filmstrip=layout)


def record_miniature(media: Media, key: str, size_bytes: int) -> None:
    _record(media, size_bytes, miniature_key=key)


def _record(media: Media, size_bytes: int, **fields: Any) -> None:
    """Two videos with the same bytes may be prepared at once; the files count once."""
    unrecorded = Media.objects.filter(pk=media.pk, **{next(iter(fields)): ""})
    unrecorded.update(derived_bytes=F("derived_bytes") + size_bytes, **fields)
    media.refresh_from_db()


def open_for_labelling(job: Job, video: Video, media: Media) -> None:
    with changing_for(job, video):
        video.playable, video.duration_ms = True, media.duration_ms
        video.save(update_fields=["playable", "duration_ms"])


def withdraw(job: Job, video: Video) -> None:
    """Decoding found damage that the headers hid. Its labels stay."""
    with changing_for(job, video):
        video.playable = False
        video.save(update_fields=["playable"])


def record_store(media: Media, sampling: Sampling, key: str, size_bytes: int) -> FrameStore:
    store, _ = media.stores.get_or_create(
        fps=sampling.fps,
        size=sampling.size,
        recipe=RECIPE_VERSION,
        defaults={"key": key, "size_bytes": size_bytes},
    )
    return store
