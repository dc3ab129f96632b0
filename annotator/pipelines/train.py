"""From a build to a finished run, and from its weights to ONNX."""

import time
from contextlib import closing
from pathlib import Path

from django.conf import settings

from annotator import storage
from annotator.actions import jobs, runs
from annotator.models import Build, Run
from annotator.pipelines import train_folders, train_results, trainer
from annotator.pipelines.attempt import Attempt
from annotator.pipelines.build_folder import lay_out, link
from clipjury.errors import ClipjuryError
from clipjury.formats.progress import Advanced, EpochEnded, Event, Started
from clipjury.formats.run import CONFIG, RESULT, WEIGHTS, RunConfig, RunResult

SAVE_EVERY_S = 1.0
LOSS_POINTS = 400


def train(attempt: Attempt) -> None:
    run = attempt.job.run
    build = _finished_build(attempt, run.build_id)
    folder = train_folders.working_folder(run)
    if not (folder / RESULT).exists():
        with storage.scratch() as scratch:
            attempt.report(0, "Fetching the build")
            lay_out(build, scratch / "build")
            attempt.report(0, "Starting the trainer")
            arguments: list[str | Path] = [scratch / "build", folder]
            arguments += ["--cache", train_folders.feature_cache()]
            if run.trained:
                link(run.trained.result_key, scratch / RESULT)
                link(run.trained.weights_key, scratch / WEIGHTS)
                _follow(attempt, run, "validate", *arguments, "--trained", scratch)
            else:
                _train(attempt, run, folder, arguments)

    attempt.report(1, "Storing the results")
    result = RunResult.read(folder / RESULT)
    fields, predictions = train_results.digest(folder, result, build)
    with jobs.as_attempt(attempt.job, last=True):
        runs.record_result(run, fields, predictions)
    train_folders.remove_unneeded()


def _finished_build(attempt: Attempt, build_id: int) -> Build:
    """A run may be queued along with its build."""
    while not (build := Build.objects.select_related("job").get(pk=build_id)).finished:
        if not build.job.active:
            raise ClipjuryError(f"{build} did not finish. {build.job.error or 'It was cancelled.'}")
        attempt.report(0, f"Waiting for {build}")
        attempt.cancelled.wait(trainer.POLL_S)
    return build


def _train(attempt: Attempt, run: Run, folder: Path, arguments: list[str | Path]) -> None:
    config, shown = RunConfig.model_validate(run.config), run.config["weights"]
    uploaded = str(storage.local_path(run.start_key)) if run.start_key else ""
    config.weights = uploaded or run.start_folder or shown
    (folder / CONFIG).write_text(config.model_dump_json(), encoding="utf-8")
    try:
        _follow(attempt, run, "train", *arguments)
    except ClipjuryError as error:
        attempt.job.log = attempt.job.log.replace(config.weights, shown)
        raise ClipjuryError(str(error).replace(config.weights, shown)) from None


def _follow(attempt: Attempt, run: Run, *arguments: str | Path) -> None:
    saved_at = 0.0
    with closing(trainer.events(attempt, *arguments, processes=settings.TRAIN_PROCESSES)) as events:
        for event in events:
            _note(attempt, run, event)
            if not isinstance(event, Advanced) or time.monotonic() > saved_at + SAVE_EVERY_S:
                with jobs.as_attempt(attempt.job):
                    runs.record_progress(run)
                saved_at = time.monotonic()


def _note(attempt: Attempt, run: Run, event: Event) -> None:
    match event:
        case Started():
            run.device = event.device[:200]
            attempt.log(f"Attempt {attempt.job.attempt}, on {event.device}\n")
        case Advanced():
            if event.stage != attempt.job.stage:
                attempt.log(f"{event.stage}\n")
            if not attempt.job.progress and event.samples_per_second is None:
                attempt.job.resumed_from = event.fraction  # a stage begins, with nothing done yet
            attempt.report(event.fraction, event.stage)
            run.samples_per_second = event.samples_per_second or run.samples_per_second
            if event.loss is not None:
                run.losses = with_loss(run.losses, event.fraction, event.loss)
        case EpochEnded():
            # A resumed run tells of its earlier epochs again.
            run.epochs = [*run.epochs[: event.epoch - 1], event.model_dump()]


def with_loss(points: list[list[float]], fraction: float, loss: float) -> list[list[float]]:
    """Add to a curve of [fraction, mean loss, reports], which keeps a bounded number of points.

    A resumed run goes back to its checkpoint, and what lay beyond that is dropped.
    """
    place = int(fraction * LOSS_POINTS) / LOSS_POINTS
    kept = [point for point in points if point[0] <= place]
    _, mean, count = kept.pop() if kept and kept[-1][0] == place else (place, 0, 0)
    return [*kept, [place, (mean * count + loss) / (count + 1), count + 1]]


def export_onnx(attempt: Attempt) -> None:
    run = attempt.job.exported_run
    attempt.report(0, "Exporting to ONNX")
    with storage.scratch() as folder:
        arguments = "onnx", storage.local_path(run.weights_key), folder / "model.onnx"
        for line in trainer.lines(*arguments, log=attempt.log, cancelled=attempt.cancelled):
            attempt.log(line)
        key = storage.publish(folder / "model.onnx", train_results.new_key("model.onnx"))
    with jobs.as_attempt(attempt.job, last=True):
        runs.record_onnx(run, key)
