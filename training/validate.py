"""A trained run's scores on another build."""

import time
from dataclasses import asdict
from pathlib import Path

import torch

from clipjury.errors import ClipjuryError
from clipjury.formats.build import MANIFEST, Manifest
from clipjury.formats.progress import Started
from clipjury.formats.run import (
    RESULT,
    WEIGHTS,
    RunResult,
)
from training.dataset import Samples
from training.files import write_whole
from training.predict import logits_of, predictions_of
from training.progress import Emit, Progress
from training.runs import versions
from training.weights import Description, Weights
from training.world import World


def validate(
    build: Path, run: Path, trained: Path, cache_folder: Path, world: World, emit: Emit
) -> RunResult:
    """Score a run's weights on another build, less the videos and groups that they trained on."""
    began = time.monotonic()
    emit(Started(device=world.describe()))
    if run.resolve() == trained.resolve():
        raise ClipjuryError(f"That would replace the result in {run}. Give a new folder.")
    manifest, old = Manifest.read(build / MANIFEST), RunResult.read(trained / RESULT)
    weights = Weights.read(trained / WEIGHTS)
    _check_same_frames(weights.description, manifest)

    hashes = {video.source_hash for video in old.trained_on}
    # A video that was trained on spoils its group, whatever that is called in this build.
    groups = {video.group for video in old.trained_on}
    groups |= {video.group for video in manifest.videos if video.source_hash in hashes}
    held_out = [video for video in manifest.videos if video.side != "train"]
    unseen = manifest.model_copy(update={"videos": [v for v in held_out if v.group not in groups]})
    sides = [Samples(build, side, unseen) for side in ("val", "test")]
    if not any(map(len, sides)):
        raise ClipjuryError(
            "Nothing is left to score: outside its training side, this build has no video from a "
            "group that the run did not train on. Add other videos and build again."
        )

    progress = Progress(emit)
    progress.expect(sum(map(len, sides)))
    progress.begin("Scoring")
    logits = logits_of(weights, sides, cache_folder, world, progress)

    # Classes match by name. One that the model does not know is never predicted.
    classes = list(dict.fromkeys(manifest.classes + old.classes))
    columns = torch.eye(len(classes))[[classes.index(name) for name in old.classes]]
    predictions = predictions_of(sides, [side.softmax(1) @ columns for side in logits])
    chose_the_epoch = {p.group for p in old.predictions if p.side == "val"}
    result = RunResult(
        build_hash=manifest.content_hash(),
        classes=classes,
        config=old.config,
        device=world.describe(),
        versions=versions(),
        seconds=time.monotonic() - began,
        epochs=[],
        best_epoch=old.best_epoch if chose_the_epoch & {p.group for p in predictions} else None,
        predictions=predictions,
        trained_on=old.trained_on,
        left_out=[video.name for video in held_out if video.group in groups],
    )
    if world.leads:
        write_whole(run / RESULT, result.model_dump_json().encode())
    return result


def _check_same_frames(description: Description, manifest: Manifest) -> None:
    trained, built = asdict(description.sampling), asdict(manifest.sampling)
    for name in ("fps", "sample_ms", "frame_step", "size"):
        if trained[name] != built[name]:
            raise ClipjuryError(
                f"The run was trained with {name} {trained[name]}, and this build has "
                f"{built[name]}. Build with the run's settings."
            )
