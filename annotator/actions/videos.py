"""Videos and their media."""

from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from django.db import transaction

from annotator.actions import jobs
from annotator.actions.revote import changing_video
from annotator.errors import Conflict
from annotator.models import FrameStore, Job, Media, Project, Video
from annotator.names import checked_name
from clipjury.algorithms.windows import Sampling
from clipjury.media.recipe import RECIPE_VERSION

if TYPE_CHECKING:
    from clipjury.media.prepare import Filmstrip


def checked_video_name(name: str) -> str:
    return checked_name(name, "A video's ID", Video, "name")


def refuse_other_file(project: Project, name: str, sha256: str) -> None:
    taken = project.videos.filter(name=name, media__isnull=False).exclude(media__sha256=sha256)
    if taken.exists():
        raise Conflict(f"A different file already has the ID {name!r} here. Rename this one.")


def add_video(
    project: Project, name: str, group: str, sha256: str, facts: dict[str, Any]
) -> tuple[Video, bool]:
    """Give a stored file an ID in the project, and have it prepared. True if that was new.

    A video known only from imported labels gets its footage this way.
    """
    group = group and checked_name(group, "A group's name", Video, "group")
    with transaction.atomic():
        media, _ = Media.objects.get_or_create(sha256=sha256, defaults=facts)
        video, _ = project.videos.get_or_create(name=name, defaults={"group": name})
        with changing_video(video):
            refuse_other_file(project, name, sha256)
            new = video.media is None
            if video.job is None or video.job.state in (Job.State.FAILED, Job.State.CANCELLED):
                video.job = jobs.enqueue(project, Job.Kind.PREPARE, video_id=video.pk)
            video.media, video.group = media, group or video.group
            video.save(update_fields=["media", "group", "job"])
    return video, new


def record_playable(media: Media, key: str, frame_times_key: str, duration_ms: int) -> None:
    media.playable_key, media.frame_times_key, media.duration_ms = key, frame_times_key, duration_ms
    media.save(update_fields=["playable_key", "frame_times_key", "duration_ms"])


def open_for_labelling(video: Video, media: Media) -> None:
    with changing_video(video):
        video.playable, video.duration_ms = True, media.duration_ms
        video.save(update_fields=["playable", "duration_ms"])


def record_filmstrip(media: Media, key: str, filmstrip: "Filmstrip") -> None:
    layout = {name: value for name, value in asdict(filmstrip).items() if name != "path"}
    media.filmstrip_key, media.filmstrip = key, layout
    media.save(update_fields=["filmstrip_key", "filmstrip"])


def record_store(media: Media, sampling: Sampling, key: str) -> FrameStore:
    store, _ = media.stores.get_or_create(
        fps=sampling.fps, size=sampling.size, recipe=RECIPE_VERSION, defaults={"key": key}
    )
    return store
