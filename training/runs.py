"""Training, from a build's folder to a run's folder."""

import platform
import time
from functools import cache
from importlib.metadata import version
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from clipjury.errors import ClipjuryError
from clipjury.formats.build import MANIFEST, Manifest
from clipjury.formats.progress import EpochEnded, Started
from clipjury.formats.run import (
    CARD,
    CHECKPOINT,
    RESULT,
    WEIGHTS,
    RunConfig,
    RunResult,
    TrainedVideo,
)
from training.card import model_card
from training.dataset import Samples
from training.files import write_whole
from training.finetune import FineTuning
from training.models import make_model
from training.predict import loss_and_accuracy, predict, predictions_of
from training.progress import Emit, Progress
from training.quick import layout, pretrained
from training.quick.features import FeatureCache
from training.quick.head import fit_head
from training.weights import Description, Weights
from training.world import World

PACKAGES = ("clipjury", "torch", "torchvision", "transformers", "av", "numpy")


def train(
    build: Path, run: Path, config: RunConfig, cache_folder: Path, world: World, emit: Emit
) -> RunResult:
    began = time.monotonic()
    emit(Started(device=world.describe()))
    manifest = Manifest.read(build / MANIFEST)
    training, val, test = (Samples(build, side, manifest) for side in ("train", "val", "test"))
    if not len(training):
        raise ClipjuryError("The build has no training samples. Label more videos and build again.")
    run.mkdir(parents=True, exist_ok=True)
    torch.manual_seed(config.seed)
    progress = Progress(emit)
    description = Description(
        model=config.model, classes=manifest.classes, sampling=manifest.sampling
    )

    if config.model == "quick":
        weights, epoch, logits = _train_quick(
            description, training, val, test, config, cache_folder, world, progress
        )
        epochs, best_epoch = [epoch], None
    else:
        progress.begin("Loading the model")
        model = make_model(config.model, len(manifest.classes), config.weights)
        tuning = FineTuning(
            model, training, val, config, manifest.content_hash(), run / CHECKPOINT, world, progress
        )
        tuning.run(work_after=len(val) + len(test))
        began -= tuning.earlier_seconds
        epochs, best_epoch = tuning.state.epochs, tuning.state.best_epoch
        weights = Weights(description, model.state_dict())
        progress.begin("Scoring")
        batch_size = tuning.stepper.micro_batch_size
        logits = [predict(model, side, batch_size, world, progress) for side in (val, test)]

    result = RunResult(
        build_hash=manifest.content_hash(),
        classes=manifest.classes,
        config=config,
        device=world.describe(),
        versions=versions(),
        seconds=time.monotonic() - began,
        epochs=epochs,
        best_epoch=best_epoch,
        predictions=predictions_of([val, test], [side.softmax(1) for side in logits]),
        trained_on=[
            TrainedVideo(source_hash=video.source_hash, group=video.group)
            for video in training.videos
            if video.instances
        ],
    )
    if world.leads:
        weights.write(run / WEIGHTS)
        write_whole(run / CARD, model_card(result, description, len(training)).encode())
        write_whole(run / RESULT, result.model_dump_json().encode())  # last: it says "finished"
        for leftover in run.glob(f"*{CHECKPOINT}*"):  # and any half written when a worker died
            leftover.unlink()
    return result


def _train_quick(
    description: Description,
    training: Samples,
    val: Samples,
    test: Samples,
    config: RunConfig,
    cache_folder: Path,
    world: World,
    progress: Progress,
) -> tuple[Weights, EpochEnded, list[torch.Tensor]]:
    @cache
    def backbone() -> torch.nn.Module:
        fetches = config.weights == "pretrained" and not pretrained.is_downloaded()
        progress.begin("Downloading the model (0.9 GB, once)" if fetches else "Loading the model")
        made = pretrained.make_backbone(config.weights)
        progress.begin("Describing the samples")
        return made

    description.features = layout.VERSION
    weights = Weights(description, {})
    if config.weights == "pretrained":
        description.hub_backbone = pretrained.PINNED
    else:
        weights.tensors = backbone().state_dict(prefix="backbone.")
    features = FeatureCache(cache_folder, backbone, weights.backbone_id(), world)
    progress.expect(len(training) + len(val) + len(test))
    progress.begin("Describing the samples")
    rows = [features.features(side, progress) for side in (training, val, test)]

    progress.begin("Fitting the head")
    groups = np.array([video.group for video in training.videos])[training.video_indices]
    loss_weights = training.loss_weights(config.balance_classes)
    head = fit_head(rows[0], training.labels, groups, loss_weights, config.seed)
    weights.tensors |= {f"head.{key}": value for key, value in head.items()}

    logits = [functional.linear(side, **head) for side in rows]
    train_loss, train_accuracy = loss_and_accuracy(logits[0], training)
    val_loss, val_accuracy = loss_and_accuracy(logits[1], val) if len(val) else (None, None)
    epoch = EpochEnded(
        epoch=1,
        train_loss=train_loss,
        train_accuracy=train_accuracy,
        val_loss=val_loss,
        val_accuracy=val_accuracy,
    )
    progress.emit(epoch)
    return weights, epoch, logits[1:]


def versions() -> dict[str, str]:
    return {"python": platform.python_version()} | {name: version(name) for name in PACKAGES}
