"""From a run to suspect labels, and to an order for the videos that are still to be labelled."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from annotator import storage
from annotator.actions import jobs, suspects
from annotator.models import Run, Suspect, Video
from annotator.pipelines import train_folders, trainer
from annotator.pipelines.attempt import Attempt
from annotator.pipelines.build_folder import lay_out, link
from annotator.pipelines.prepare import ensure_store
from annotator.queries.runs import class_ids
from annotator.queries.suspects import Surveyed, to_survey
from clipjury.algorithms import doubts
from clipjury.algorithms.windows import Sampling, first_frames
from clipjury.errors import ClipjuryError
from clipjury.formats.build import MANIFEST, BuildInstance, BuildVideo, Manifest
from clipjury.formats.progress import Advanced
from clipjury.formats.run import RESULT, SURVEY, WEIGHTS, InstancePrediction, Survey

# Enough to tell whether a video is worth labelling, however long it is.
WINDOWS_A_NEW_VIDEO = 30


def check_labels(attempt: Attempt, run_id: int, reorder: bool) -> None:
    run = Run.objects.select_related("build", "project").filter(pk=run_id).first()
    if run is None:
        raise ClipjuryError("The run has been deleted. Check the labels with another.")
    surveyed = {str(each.video.pk): each for each in to_survey(run.project, reorder)}
    with storage.scratch() as folder:
        attempt.report(0, "Fetching the videos")
        lay_out(run.build, folder / "build")
        _lay_out_stretches(attempt, run, surveyed, folder / "stretches")
        link(run.result_key, folder / RESULT)
        link(run.weights_key, folder / WEIGHTS)
        paths = folder / "build", folder / "stretches"
        options = "--trained", folder, "--cache", train_folders.feature_cache()
        with closing(trainer.events(attempt, "survey", *paths, *options)) as events:
            for event in events:
                if isinstance(event, Advanced):
                    attempt.report(event.fraction, event.stage)
        predictions = Survey.read(folder / "stretches" / SURVEY).predictions
    found, order = judge(run, surveyed, predictions)
    with jobs.as_attempt(attempt.job, last=True):
        suspects.record_check(run.project, found, order if reorder else None)


def _lay_out_stretches(
    attempt: Attempt, run: Run, surveyed: dict[str, Surveyed], folder: Path
) -> None:
    sampling, videos = run.build.chosen, []
    for name, each in surveyed.items():
        media = each.video.media
        if media and (instances := stretches_of(each, sampling)):
            store = ensure_store(attempt, media, sampling, lambda _: attempt.report(0))
            link(store.key, folder / f"{name}.mp4")
            videos.append(
                BuildVideo(
                    name=name,
                    group=each.video.group,
                    side="val",
                    source_hash=media.sha256,
                    store=f"{name}.mp4",
                    instances=instances,
                )
            )
    if not videos:
        raise ClipjuryError("No video outside the test side has a sample's length to check.")
    manifest = Manifest(classes=run.classes, sampling=sampling, videos=videos)
    (folder / MANIFEST).write_text(manifest.model_dump_json(), encoding="utf-8")


def stretches_of(surveyed: Surveyed, sampling: Sampling) -> list[BuildInstance]:
    if surveyed.video.stage != Video.Stage.VOTED:
        sampling = replace(sampling, max_samples=WINDOWS_A_NEW_VIDEO)
    return [
        BuildInstance(start_ms=start_ms, end_ms=end_ms, class_index=0, first_frames=frames)
        for start_ms, end_ms, *_ in [*surveyed.instances, *surveyed.unmarked]
        if (frames := first_frames(start_ms, end_ms, sampling))
    ]


def judge(
    run: Run, surveyed: dict[str, Surveyed], predictions: list[InstancePrediction]
) -> tuple[list[Suspect], list[int]]:
    """The suspects, and the IDs of the unlabelled videos in the order to label them."""
    ids, trained = class_ids(run), run.build.figures.samples["train"]
    counts = [trained.get(name, 0) for name in run.classes]
    background = set(run.project.classes.filter(background=True).values_list("pk", flat=True))
    rare = {index for index in doubts.rare_classes(counts) if ids[index] not in background}
    # The model cannot agree with a class that it has no samples of.
    index_of = {pk: index for index, pk in enumerate(ids) if counts[index]}
    found, promises = [], {}
    for scored in predictions:
        video, instances, _ = surveyed[scored.video]
        if video.stage != Video.Stage.VOTED:
            promises[video.pk] = doubts.promise(scored.probabilities, counts)
            continue
        label = next((mark.label for mark in instances if mark.start_ms == scored.start_ms), None)
        if label is None:
            doubted = list(_lookalikes(scored, rare, run.build.chosen))
        else:
            doubt = label in index_of and doubts.contradiction(
                scored.probabilities, index_of[label]
            )
            doubted = [(scored.start_ms, scored.end_ms, doubt)] if doubt else []
        found += [
            Suspect(
                project_id=run.project_id,
                run=run,
                video=video,
                start_ms=start_ms,
                end_ms=end_ms,
                label_class_id=label,
                predicted_class_id=ids[doubt.predicted],
                confidence=doubt.confidence,
                margin=doubt.margin,
            )
            for start_ms, end_ms, doubt in doubted
            if ids[doubt.predicted] != label  # the two may have been merged since
        ]
    return found, doubts.labelling_order(promises, seed=run.number)


def _lookalikes(
    scored: InstancePrediction, rare: set[int], sampling: Sampling
) -> Iterator[tuple[int, int, doubts.Doubt]]:
    reached_ms = 0  # windows overlap, and suspects must not
    for first, last, doubt in doubts.lookalikes(scored.probabilities, rare):
        start_ms = max(reached_ms, sampling.frame_ms(scored.first_frames[first]))
        last_ms = sampling.frame_ms(scored.first_frames[last])
        reached_ms = min(scored.end_ms, last_ms + sampling.sample_ms)
        if start_ms < reached_ms:
            yield start_ms, reached_ms, doubt
