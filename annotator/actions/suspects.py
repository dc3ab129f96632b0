"""Having a run check the labels, and order the videos that are still to be labelled."""

from collections.abc import Sequence

from django.db import transaction

from annotator.actions import audit, jobs
from annotator.actions.bulk import assign_each, insert
from annotator.actions.revote import lock, lock_project
from annotator.errors import Conflict
from annotator.models import Job, Project, Run, Suspect, Video
from annotator.queries import suspects
from annotator.queries.runs import weights_owner


def start_check(run: Run, reorder: bool = False) -> Job:
    with transaction.atomic():
        lock_project(project := run.project)
        if (last := suspects.latest_check(project)) and last.active:
            raise Conflict("The labels are being checked already. Wait for that, or cancel it.")
        audit.record(f"Had {str(run).lower()} check the labels", project)
        return jobs.enqueue(project, Job.Kind.SURVEY, run_id=weights_owner(run).pk, reorder=reorder)


def record_check(project: Project, found: Sequence[Suspect], order: Sequence[int] | None) -> None:
    """`order` is the IDs of videos to label, the first first; None leaves the order as it is."""
    present = set(lock(project.videos.all()))
    project.suspects.all().delete()
    insert([each for each in found if each.video_id in present])
    if order is not None:
        forget_order(project)
        assign_each(Video, "promise", {pk: len(order) - place for place, pk in enumerate(order)})


def forget_order(project: Project) -> None:
    with transaction.atomic():
        lock(suspects.ordered_videos(project))
        suspects.ordered_videos(project).update(promise=0)
