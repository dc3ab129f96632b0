"""Starting, finishing and deleting runs."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import Max, Q

from annotator.actions import audit, jobs
from annotator.actions.builds import start_build
from annotator.actions.bulk import insert
from annotator.actions.revote import lock_project
from annotator.errors import Conflict
from annotator.models import Build, Job, Prediction, Project, Ruling, Run, User
from annotator.queries import builds
from annotator.queries.runs import weights_owner
from clipjury.errors import ClipjuryError
from clipjury.formats.run import RunConfig

BUILT_IN_WEIGHTS = ("pretrained", "none")


def start_run(
    project: Project,
    author: User | None,
    config: RunConfig | None = None,
    build: Build | None = None,
    start_key: str = "",
    start_folder: str = "",
) -> Run:
    """Queue a training, by default of `quick` on the latest build."""
    config = config or RunConfig()
    _check_weights(config, start_key or start_folder)
    build = build or _latest_build(project)
    return _create(
        build, author, config=config.model_dump(), start_key=start_key, start_folder=start_folder
    )


def start_validation(run: Run, author: User | None, build: Build | None = None) -> Run:
    """Queue the scoring of a run's weights on another build, as a run of its own."""
    trained, build = weights_owner(run), build or _latest_build(run.project)
    if trained.build_id == build.pk:
        raise ClipjuryError(f"{trained} already has its scores on {build}. Choose another build.")
    return _create(
        build, author, config=trained.config, origin=Run.Origin.VALIDATED, trained=trained
    )


def import_run(
    build: Build, author: User | None, fields: dict[str, Any], predictions: Sequence[Prediction]
) -> Run:
    """Add a run that has finished elsewhere."""
    with transaction.atomic(), jobs.kept_from_workers():
        run = _create(build, author, config={}, origin=Run.Origin.IMPORTED)
        job = jobs.claim(run.job_id, "")
        assert job is not None
        with jobs.as_attempt(job, last=True):
            record_result(run, fields | {"told_attempt": job.attempt}, predictions)
    return Run.objects.select_related("job", "build").get(pk=run.pk)


def rebuild_and_retrain(run: Run, author: User) -> Run:
    """Queue a build of today's table, and a run on it with this run's settings."""
    config, owner = RunConfig.model_validate(run.config), run.trained or run
    _check_weights(config, owner.start_key or owner.start_folder)
    build = start_build(run.project, author, **run.build.settings | {"fresh_split": False})
    return start_run(run.project, author, config, build, owner.start_key, owner.start_folder)


def _check_weights(config: RunConfig, kept_at: str) -> None:
    if config.weights not in BUILT_IN_WEIGHTS and not kept_at:
        raise ClipjuryError(
            f"The weights {config.weights!r} are not on this server. Upload them with a new run."
        )


def _latest_build(project: Project) -> Build:
    build = builds.latest(project)
    if build is None:
        raise ClipjuryError(
            f"{project} has no finished build. "
            "Make one on its Builds page, or with `clipjury build`."
        )
    return build


def _create(build: Build, author: User | None, **fields: Any) -> Run:
    if not (build.finished or build.job.active):
        raise ClipjuryError(f"{build} did not finish. Try it again, or choose another build.")
    with transaction.atomic():
        lock_project(project := build.project)
        last = project.runs.aggregate(last=Max("number"))["last"] or 0
        job = jobs.enqueue(project, Job.Kind.TRAIN)
        audit.record(f"Started run {last + 1} on build {build.number}", project)
        return project.runs.create(number=last + 1, build=build, job=job, author=author, **fields)


def record_progress(run: Run) -> None:
    live = ("device", "samples_per_second", "losses", "epochs")
    Run.objects.filter(pk=run.pk).update(**{name: getattr(run, name) for name in live})


def record_result(run: Run, fields: dict[str, Any], predictions: Sequence[Prediction]) -> None:
    built_at, scored = run.build.job.started_at, {each.video_id for each in predictions}
    prompted = Ruling.objects.filter(prompted=True, video__project=run.project)
    in_force = prompted.filter(created_at__lte=built_at).exclude(undone_at__lte=built_at)
    corrections = sum(pk in scored for pk in in_force.values_list("video", flat=True))
    Run.objects.filter(pk=run.pk).update(**fields, corrections=corrections)
    present = set(run.project.videos.values_list("pk", flat=True))
    for prediction in predictions:
        prediction.run = run
    insert([each for each in predictions if each.video_id in present])


def mark_told(run: Run, viewer: User) -> None:
    """Its author has seen how it ended, and needs no notice."""
    if run.author_id == viewer.pk and not run.job.active and run.told_attempt != run.job.attempt:
        Run.objects.filter(pk=run.pk).update(told_attempt=run.job.attempt)


def start_onnx(run: Run) -> Job:
    """Queue the export, unless it has been asked for already."""
    with transaction.atomic():
        run = Run.objects.select_for_update().get(pk=weights_owner(run).pk)
        if run.onnx_job is None:
            run.onnx_job = jobs.enqueue(run.project, Job.Kind.ONNX)
            run.save(update_fields=["onnx_job"])
        elif not (run.onnx_key or run.onnx_job.active):
            jobs.retry(run.onnx_job)
            run.onnx_job.refresh_from_db()
        return run.onnx_job


def record_onnx(run: Run, key: str) -> None:
    Run.objects.filter(pk=run.pk).update(onnx_key=key)


def delete_run(run: Run) -> None:
    """A worker that is busy with it finds its job gone, and stops. Sweeps remove the files."""
    with transaction.atomic():
        if dependent := run.validations.first():
            raise Conflict(f"{dependent} scores the weights of {run}. Delete that one first.")
        its_own = Q(run=run) | Q(exported_run=run) | Q(classification__run=run)
        job_ids = list(Job.objects.filter(its_own).values_list("pk", flat=True))
        # In the order in which an attempt locks them.
        list(Job.objects.filter(pk__in=job_ids).select_for_update().values("pk"))
        audit.record(f"Deleted run {run.number}", run.project)
        run.delete()
        Job.objects.filter(pk__in=job_ids).delete()
