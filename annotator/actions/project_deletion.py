"""Deleting a project with all that is in it."""

from django.db import transaction

from annotator import storage
from annotator.actions import audit
from annotator.actions.builds import drop_unwanted_stores
from annotator.actions.revote import lock, lock_project
from annotator.models import Classification, FrameStore, Job, Project, Run, Video
from annotator.queries.projects import contents
from annotator.queries.records import batches
from annotator.queries.stored import key_fields
from clipjury.errors import ClipjuryError


def delete_project(project: Project, typed_name: str) -> list[str]:
    """Gives the keys for `pipelines.cleanup.free`. A worker finds its job gone, and stops."""
    if typed_name.split() != project.name.split():  # a page shows several spaces as one
        raise ClipjuryError(
            f"Nothing was deleted. To delete this project, with its {contents(project)}, "
            f"give its name exactly: {project.name}"
        )
    with transaction.atomic():
        # In the order in which a worker locks them: its job, the project, the videos.
        job_ids = list(project.jobs.select_for_update().order_by("pk").values_list("pk", flat=True))
        lock_project(project)
        video_ids = lock(project.videos.all())
        audit.record(f"Deleted the project {project}, with its {contents(project)}")
        keys, store_ids = _model_keys(project), _shared_store_ids(project)
        upload_ids = list(project.uploads.values_list("pk", flat=True))

        project.runs.all().delete()
        project.builds.all().delete()
        for batch in batches(video_ids):
            Video.objects.filter(pk__in=batch).delete()
        for batch in batches(job_ids):
            Job.objects.filter(pk__in=batch).delete()
        project.delete()
        drop_unwanted_stores(store_ids)
    for upload_id in upload_ids:
        storage.upload_part(upload_id).unlink(missing_ok=True)
    return keys


def _model_keys(project: Project) -> list[str]:
    """Not those of builds: they are hashes, which another project may be publishing."""
    runs = project.runs.values_list(*key_fields(Run))
    footage = Classification.objects.filter(run__project=project)
    return [
        key for row in (*runs, *footage.values_list(*key_fields(Classification))) for key in row
    ]


def _shared_store_ids(project: Project) -> list[int]:
    """Of media that stay because another project has them, perhaps at another rate or size."""
    stores = FrameStore.objects.filter(media__in=project.videos.values("media"))
    elsewhere = Video.objects.exclude(project=project).values("media")
    return list(stores.filter(media__in=elsewhere).values_list("pk", flat=True))
