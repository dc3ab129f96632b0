"""From a stored original to a browser copy, a frame store and a filmstrip."""

import os
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

from PIL import Image

from annotator import storage
from annotator.actions import folder_labels, jobs, screening, videos
from annotator.actions.revote import lock_project
from annotator.models import FrameStore, Job, Media, Video
from annotator.pipelines.attempt import Attempt
from annotator.pipelines.duplicates import find_copies
from annotator.pipelines.ingest import stored
from annotator.queries.jobs import MEDIA_JOBS_AT_ONCE, at_work
from clipjury.algorithms.windows import Sampling
from clipjury.errors import ClipjuryError
from clipjury.media.command import DISK_FULL
from clipjury.media.excerpt import make_excerpt
from clipjury.media.prepare import Filmstrip, make_frames, make_playable
from clipjury.media.probe import probe
from clipjury.media.recipe import RECIPE_VERSION
from clipjury.processes import Cancelled


def video_of(attempt: Attempt, video_id: int) -> Video:
    own = Video.objects.filter(pk=video_id, job=attempt.job).select_related("project", "media")
    if not (video := own.first()):
        jobs.cancel(attempt.job)  # the video was deleted, or has a later job
        raise Cancelled
    return video


def prepare_video(
    attempt: Attempt,
    video_id: int,
    label: dict[str, Any] | None = None,
    limit_ms: tuple[int, int] | None = None,
) -> None:
    video = video_of(attempt, video_id)
    if limit_ms and video.media_id == video.uncut_id:
        _cut(attempt, video, *limit_ms)
    media = video.media
    assert media is not None
    done = 0.0 if media.playable_key else _make_playable(attempt, media)
    # One transaction, so that no labeller is given a video whose folder has labelled it.
    with jobs.as_attempt(attempt.job):
        if label:
            lock_project(video.project)
        videos.open_for_labelling(attempt.job, video, media)
        if label:
            folder_labels.apply(video, **label)
    try:
        store = ensure_store(
            attempt,
            media,
            video.project.sampling,
            lambda fraction: attempt.report(done + (1 - done) * fraction, "Reading frames"),
        )
    except ClipjuryError as error:
        if str(error) != DISK_FULL:
            with jobs.as_attempt(attempt.job):
                videos.withdraw(attempt.job, video)
        raise
    find_copies(attempt, video, store)


def _cut(attempt: Attempt, video: Video, start_ms: int, end_ms: int) -> None:
    assert video.uncut
    with storage.scratch() as folder:
        offset_ms = make_excerpt(
            storage.local_path(video.uncut.playable_key),
            storage.local_path(video.uncut.frame_times_key),
            start_ms,
            end_ms,
            folder / "part.mp4",
            lambda fraction: attempt.report(fraction, "Cutting out the part to keep"),
        )
        with stored(folder / "part.mp4", move=True) as facts, jobs.as_attempt(attempt.job):
            screening.record_excerpt(attempt.job, video, facts, offset_ms)


def _publish(media: Media, path: Path, name: str) -> tuple[str, int]:
    """Beside the original. Gives the key and the size."""
    size_bytes = path.stat().st_size
    key = PurePosixPath(media.original_key).with_name(f"{RECIPE_VERSION}-{name}")
    return storage.publish(path, str(key)), size_bytes


def _make_playable(attempt: Attempt, media: Media) -> float:
    """Gives the share of the job that this was: most if it transcodes, and else next to none."""
    source = storage.local_path(media.original_key)
    info = probe(source)
    share = 0.02 if info.browsers_play_video else 0.7
    with storage.scratch() as folder:
        made = make_playable(
            source,
            info,
            folder,
            lambda fraction: attempt.report(share * fraction, "Making the browser's copy"),
        )
        key, size_bytes = media.original_key, 0
        if made.video:
            key, size_bytes = _publish(media, made.video, "play.mp4")
        times_key, times_bytes = _publish(media, made.frame_times, "times.u32")
    with jobs.as_attempt(attempt.job):
        videos.record_playable(media, key, times_key, made.duration_ms, size_bytes + times_bytes)
    return share


def ensure_store(
    attempt: Attempt, media: Media, sampling: Sampling, on_progress: Callable[[float], None]
) -> FrameStore:
    """The frame store of playable media, made if need be. The same decode gives the filmstrip."""
    stores = media.stores.filter(fps=sampling.fps, size=sampling.size, recipe=RECIPE_VERSION)
    store = stores.first()
    if store and media.filmstrip_key:
        return store
    assert media.duration_ms is not None
    source = storage.local_path(media.original_key)
    with storage.scratch() as folder:
        made = make_frames(
            source,
            probe(source),
            media.duration_ms,
            folder,
            sampling.fps,
            sampling.size,
            filmstrip=not media.filmstrip_key,
            on_progress=on_progress,
            threads=_share_of_cores(),
        )
        if made.filmstrip:
            _keep_filmstrip(attempt, media, made.filmstrip)
        if store:  # a build kept it when the video was deleted
            return store
        key, size_bytes = _publish(media, made.store, f"{sampling.fps}fps-{sampling.size}.mp4")
    with jobs.as_attempt(attempt.job):
        return videos.record_store(media, sampling, key, size_bytes)


def _share_of_cores() -> int:
    """0 is all. Threads that fight another video's for a core cost a tenth more time."""
    busy = at_work(Job.Queue.MEDIA, MEDIA_JOBS_AT_ONCE)
    return max(1, (os.cpu_count() or 1) // busy) if busy > 1 else 0


def _keep_filmstrip(attempt: Attempt, media: Media, strip: Filmstrip) -> None:
    """Its middle tile is the thumbnail."""
    row, column = divmod(strip.count // 2, strip.columns)
    left, top = column * strip.tile_width, row * strip.tile_height
    thumbnail = strip.path.with_name("thumbnail.jpg")
    with Image.open(strip.path) as sheet:
        tile = sheet.crop((left, top, left + strip.tile_width, top + strip.tile_height))
        tile.save(thumbnail, quality=85)
    key, size_bytes = _publish(media, strip.path, "strip.jpg")
    thumbnail_key, thumbnail_bytes = _publish(media, thumbnail, thumbnail.name)
    with jobs.as_attempt(attempt.job):
        videos.record_filmstrip(media, key, thumbnail_key, strip, size_bytes + thumbnail_bytes)
