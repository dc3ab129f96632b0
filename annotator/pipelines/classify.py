"""From an uploaded video to a run's scores for each of its windows."""

import hashlib
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from annotator import storage
from annotator.actions import classifications, jobs
from annotator.models import Classification, Run
from annotator.pipelines import trainer
from annotator.pipelines.attempt import Attempt
from annotator.pipelines.train_results import new_key, store_copy
from annotator.queries import runs
from clipjury.algorithms.smoothing import Scored
from clipjury.errors import ClipjuryError
from clipjury.formats.windows import read_window, window_line

PLAYABLE_SHARE = 0.1


def accept(run: Run, path: Path, file_name: str) -> Classification:
    """Check an upload, keep it, and queue the rest."""
    from clipjury.media.probe import probe  # PyAV stays out of a web process until an upload

    runs.weights_owner(run)
    try:
        probe(path)
    except ClipjuryError as error:
        raise ClipjuryError(f"{file_name}: {error}") from None
    with path.open("rb") as file:
        sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    return classifications.start(run, Path(file_name).stem, sha256, store_copy(path, "footage"))


def classify(attempt: Attempt) -> None:
    footage = Classification.objects.filter(job=attempt.job).first()
    if footage is None:
        raise ClipjuryError("Its video or its run has been deleted.")
    source = storage.local_path(footage.original_key)
    weights = storage.local_path(runs.weights_owner(footage.run).weights_key)
    with storage.scratch() as folder:
        playable_key, duration_ms = _playable(attempt, footage, source, folder)
        attempt.report(PLAYABLE_SHARE, "Loading the model")
        output = trainer.lines(
            "classify", weights, source, log=attempt.log, cancelled=attempt.cancelled
        )
        with closing(output), (folder / "windows").open("w", encoding="utf-8") as file:
            for line in output:
                _, window = read_window(line)
                file.write(window_line(footage.name, window))
                share = min(window.end_ms / duration_ms, 1)
                attempt.report(PLAYABLE_SHARE + share * (1 - PLAYABLE_SHARE), "Classifying")
        windows_key = storage.publish(folder / "windows", new_key("windows.jsonl"))
    with jobs.as_attempt(attempt.job, last=True):
        classifications.record(footage, duration_ms, playable_key, windows_key)


def _playable(
    attempt: Attempt, footage: Classification, source: Path, folder: Path
) -> tuple[str, int]:
    """The key of the browser's copy, and its length. A project's video has both already."""
    if (media := footage.video and footage.video.media) and media.duration_ms:
        return media.playable_key, media.duration_ms

    from clipjury.media.prepare import make_playable
    from clipjury.media.probe import probe

    made = make_playable(
        source,
        probe(source),
        folder,
        lambda share: attempt.report(share * PLAYABLE_SHARE, "Making the browser's copy"),
    )
    key = made.video and storage.publish(made.video, new_key("play.mp4"))
    return key or footage.original_key, made.duration_ms


def stored_lines(footage: Classification) -> Iterator[str]:
    with storage.local_path(footage.windows_key).open(encoding="utf-8") as file:
        yield from file


def stored_windows(footage: Classification) -> Iterator[Scored]:
    return (read_window(line)[1] for line in stored_lines(footage))
