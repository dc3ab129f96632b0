"""Starting, finishing and deleting builds."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.db.models import Exists, Max, OuterRef

from annotator.actions import audit, jobs, sightings
from annotator.actions.bulk import assign, insert
from annotator.actions.revote import lock, lock_project
from annotator.errors import Conflict
from annotator.models import Build, BuildSource, FrameStore, Job, Project, User, Video
from annotator.queries.build_contents import video_ids
from annotator.queries.build_plan import Plan
from annotator.queries.builds import next_settings, stores_for
from annotator.queries.records import batches
from clipjury.media.recipe import RECIPE_VERSION


def start_build(project: Project, author: User | None, **chosen: Any) -> Build:
    """Queue a build, or refuse one that could not be trained on. `chosen` overrides `Settings`."""
    settings = next_settings(project, **chosen)
    Plan(project, settings).check()
    with transaction.atomic():
        lock_project(project)
        last = project.builds.aggregate(last=Max("number"))["last"] or 0
        audit.record(f"Started build {last + 1}", project)
        job = jobs.enqueue(project, Job.Kind.BUILD)
        return project.builds.create(
            number=last + 1, job=job, author=author, settings=asdict(settings)
        )


def finish_build(build: Build, plan: Plan, store_ids: Mapping[int, int]) -> None:
    """Make a build visible, with the fields that were set on it. `store_ids` is by media ID."""
    moves = plan.moves()
    with transaction.atomic():
        present = set(lock(Video.objects.filter(project=build.project_id)))
        stores = set(stores_for(build).values_list("pk", flat=True))
        if any(v.id not in present or store_ids[v.media_id] not in stores for v in plan.built):
            raise Conflict("A video or its frames were deleted during this build. Try again.")
        insert(
            [
                BuildSource(
                    build_id=build.pk, name=v.name, video_id=v.id, store_id=store_ids[v.media_id]
                )
                for v in plan.built
            ]
        )
        for side, moved in moves.items():
            assign(Video, moved, side=side)
        build.save(update_fields=["hash", "manifest_key", "release_key", "summary"])


def delete_build(build: Build) -> None:
    """With it go the frame stores that no other build uses, and no project's settings ask for."""
    with transaction.atomic():
        # Ending the job first stops a worker, and waits for one that is just finishing.
        jobs.cancel(build.job)
        if numbers := sorted(build.runs.values_list("number", flat=True)):
            raise Conflict(
                f"{build} cannot be deleted while runs use it. "
                f"Delete run {', '.join(map(str, numbers))} first."
            )
        # One that never finished has no sources, but may have made stores.
        store_ids = list(build.sources.values_list("store", flat=True))
        store_ids += stores_for(build).values_list("pk", flat=True)
        audit.record(f"Deleted build {build.number}", build.project)
        job = build.job
        build.delete()
        job.delete()
        drop_unwanted_stores(store_ids)


def drop_unwanted_stores(store_ids: list[int]) -> None:
    wanted = Video.objects.filter(
        media=OuterRef("media"), project__fps=OuterRef("fps"), project__size=OuterRef("size")
    )
    for batch in batches(store_ids):
        unused = FrameStore.objects.filter(pk__in=batch, sources=None)
        unused.exclude(Exists(wanted), recipe=RECIPE_VERSION).delete()


def note_sightings(viewer: User | None, project: Project, names: Iterable[str]) -> dict[str, int]:
    """Record that a build's labels on these videos are shown. Gives the IDs of those still here."""
    found = video_ids(project, names)
    sightings.record(viewer, found.values())
    return found
