"""From the table to a build. A sample is a range in a frame store, so only new videos are read."""

from hashlib import sha256

from django.db import transaction

from annotator import storage
from annotator.actions import builds, jobs
from annotator.actions.revote import lock
from annotator.models import Build, Media
from annotator.pipelines.attempt import Attempt
from annotator.pipelines.prepare import ensure_store
from annotator.queries.build_plan import Plan
from annotator.queries.build_release import Evidence
from annotator.queries.builds import stores_for
from annotator.queries.records import batches
from clipjury.errors import ClipjuryError


def make_build(attempt: Attempt) -> None:
    build = Build.objects.select_related("project").get(job=attempt.job)
    attempt.report(0, "Reading the table")
    with transaction.atomic():
        lock(build.project.videos.all())  # so that all is read as of one moment
        plan, evidence = Plan(build.project, build.chosen), Evidence(build)
    plan.check()
    store_ids = _stores(attempt, build, plan)
    manifest = plan.manifest()
    build.hash = manifest.content_hash()
    build.summary = plan.summary().model_dump(mode="json")
    build.manifest_key = _publish(manifest.model_dump_json(), f"builds/{build.hash}.json")
    release = evidence.release(build, plan).model_dump_json()
    build.release_key = _publish(release, f"builds/{sha256(release.encode()).hexdigest()}.json")
    with jobs.as_attempt(attempt.job, last=True):
        builds.finish_build(build, plan, store_ids)


def _publish(text: str, key: str) -> str:
    with storage.scratch() as folder:
        (folder / "file").write_text(text, encoding="utf-8")
        return storage.publish(folder / "file", key)


def _stores(attempt: Attempt, build: Build, plan: Plan) -> dict[int, int]:
    """The ID of each built video's frame store, by its media's ID. Those that lack are made."""
    store_ids = dict(stores_for(build).values_list("media", "pk"))
    names = {video.media_id: video.name for video in plan.built if video.media_id not in store_ids}
    lacking = [media for ids in batches(list(names)) for media in Media.objects.filter(pk__in=ids)]
    total_ms, done_ms = sum(media.duration_ms or 0 for media in lacking), 0

    def on_progress(fraction: float) -> None:
        attempt.report((done_ms + fraction * (media.duration_ms or 0)) / total_ms)

    for number, media in enumerate(lacking, 1):
        attempt.report(done_ms / total_ms, f"Reading frames: video {number} of {len(lacking)}")
        try:
            store_ids[media.pk] = ensure_store(attempt, media, plan.sampling, on_progress).pk
        except ClipjuryError as error:
            raise ClipjuryError(f"Video {names[media.pk]}: {error}") from None
        done_ms += media.duration_ms or 0
    return store_ids
