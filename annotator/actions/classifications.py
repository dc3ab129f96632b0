"""A run applied to an uploaded video."""

from django.db import transaction

from annotator.actions import jobs, sightings
from annotator.models import Classification, Job, Run, User


def start(run: Run, name: str, sha256: str, original_key: str) -> Classification:
    with transaction.atomic():
        job = jobs.enqueue(run.project, Job.Kind.CLASSIFY)
        return run.classifications.create(
            job=job, name=name, sha256=sha256, original_key=original_key
        )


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
