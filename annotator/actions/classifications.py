"""A run applied to a whole video."""

from django.db import transaction

from annotator.actions import jobs, sightings
from annotator.actions.revote import lock
from annotator.models import Classification, Job, Run, User, Video
from annotator.queries.runs import scores_on
from clipjury.errors import ClipjuryError


def start(
    run: Run, name: str, sha256: str, original_key: str, video: Video | None = None
) -> Classification:
    with transaction.atomic():
        job = jobs.enqueue(run.project, Job.Kind.CLASSIFY)
        return run.classifications.create(
            job=job, name=name, sha256=sha256, original_key=original_key, video=video
        )


def apply_to(run: Run, video: Video) -> None:
    """Have one of the project's videos scored, unless it is or is being."""
    if not (video.playable and video.media):
        raise ClipjuryError(f"{video} has no footage to score.")
    with transaction.atomic():
        lock(Video.objects.filter(pk=video.pk))
        if (scored := scores_on(run, video)) is None:
            start(run, video.name, video.media.sha256, video.media.original_key, video)
        elif scored.job.gave_up:
            jobs.retry(scored.job)


def record(footage: Classification, duration_ms: int, playable_key: str, windows_key: str) -> None:
    Classification.objects.filter(pk=footage.pk).update(
        duration_ms=duration_ms, playable_key=playable_key, windows_key=windows_key
    )


def reveal(viewer: User, footage: Classification) -> None:
    """A file that is one of the project's videos is as blind as that video."""
    for video in footage.run.project.videos.filter(media__sha256=footage.sha256):
        sightings.reveal(viewer, video)


def delete(footage: Classification) -> None:
    with transaction.atomic():
        job = Job.objects.select_for_update().get(pk=footage.job_id)
        footage.delete()
        job.delete()
