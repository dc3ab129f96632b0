"""From a stored original to a browser copy, a frame store and a filmstrip."""

from collections.abc import Callable

from annotator import storage
from annotator.actions import jobs, videos
from annotator.models import FrameStore, Media, Video
from annotator.pipelines.attempt import Attempt
from clipjury.algorithms.windows import Sampling
from clipjury.media.prepare import make_frames, make_playable
from clipjury.media.probe import probe
from clipjury.media.recipe import RECIPE_VERSION


def prepare_video(attempt: Attempt, video_id: int) -> None:
    video = Video.objects.select_related("project", "media").get(pk=video_id)
    media = video.media
    assert media is not None
    if not media.playable_key:
        _make_playable(attempt, media)
    with jobs.as_attempt(attempt.job):
        videos.open_for_labelling(video, media)
    ensure_store(
        attempt,
        media,
        video.project.sampling,
        lambda fraction: attempt.report(0.5 + fraction / 2, "Reading frames"),
    )


def _make_playable(attempt: Attempt, media: Media) -> None:
    source = storage.local_path(media.original_key)
    prefix = f"derived/{media.sha256}/{RECIPE_VERSION}"
    with storage.scratch() as folder:
        made = make_playable(
            source,
            probe(source),
            folder,
            lambda fraction: attempt.report(fraction / 2, "Making the browser's copy"),
        )
        key = storage.publish(made.video, f"{prefix}-play.mp4") if made.video else None
        times_key = storage.publish(made.frame_times, f"{prefix}-times.u32")
    with jobs.as_attempt(attempt.job):
        videos.record_playable(media, key or media.original_key, times_key, made.duration_ms)


def ensure_store(
    attempt: Attempt, media: Media, sampling: Sampling, on_progress: Callable[[float], None]
) -> FrameStore:
    """The frame store of playable media, made if need be. The same decode gives the filmstrip."""
    stores = media.stores.filter(fps=sampling.fps, size=sampling.size, recipe=RECIPE_VERSION)
    if store := stores.first():
        return store
    assert media.duration_ms is not None
    source = storage.local_path(media.original_key)
    prefix = f"derived/{media.sha256}/{RECIPE_VERSION}"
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
        )
        key = storage.publish(made.store, f"{prefix}-{sampling.fps}fps-{sampling.size}.mp4")
        strip_key = made.filmstrip and storage.publish(made.filmstrip.path, f"{prefix}-strip.jpg")
    with jobs.as_attempt(attempt.job):
        if made.filmstrip and strip_key:
            videos.record_filmstrip(media, strip_key, made.filmstrip)
        return videos.record_store(media, sampling, key)
