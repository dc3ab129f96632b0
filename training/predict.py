"""A model's outputs for a dataset, each sample once however many processes share the work."""

from pathlib import Path

import torch
from torch.nn import functional

from clipjury.formats.run import InstancePrediction
from training.dataset import Samples
from training.models import Classifier
from training.progress import Progress
from training.quick.features import FeatureCache
from training.stepper import cpu_batch_size
from training.weights import Weights
from training.world import World


@torch.no_grad()
def predict(
    model: Classifier, samples: Samples, batch_size: int, world: World, progress: Progress
) -> torch.Tensor:
    """Logits, in float32 on every device so that `classify` gives the same."""
    model.to(world.device).eval()
    share = world.share(len(samples))
    batches = [share[first : first + batch_size] for first in range(0, len(share), batch_size)]
    logits = torch.empty(len(share), model.head.out_features)
    for batch, (frames, _) in zip(batches, world.load(samples, batches), strict=True):
        logits[batch.start - share.start : batch.stop - share.start] = model(frames)
        progress.advance(len(batch) * world.size)
    return torch.cat(world.gather(logits))


def loss_and_accuracy(logits: torch.Tensor, samples: Samples) -> tuple[float, float]:
    labels = torch.from_numpy(samples.labels)
    correct = int((logits.argmax(1) == labels).sum())
    return functional.cross_entropy(logits, labels).item(), correct / len(labels)


def feature_cache(weights: Weights, cache_folder: Path, world: World) -> FeatureCache:
    return FeatureCache(cache_folder, lambda: weights.model.backbone, weights.backbone_id(), world)


def logits_of(
    weights: Weights, sides: list[Samples], cache_folder: Path, world: World, progress: Progress
) -> list[torch.Tensor]:
    if weights.description.model == "quick":
        features = feature_cache(weights, cache_folder, world)
        head = weights.tensors["head.weight"], weights.tensors["head.bias"]
        return [functional.linear(features.features(side, progress), *head) for side in sides]
    batch_size = cpu_batch_size(weights.description.sampling)
    return [predict(weights.model, side, batch_size, world, progress) for side in sides]


def predictions_of(
    sides: list[Samples], probabilities: list[torch.Tensor]
) -> list[InstancePrediction]:
    rows = iter(torch.cat(probabilities).double().round(decimals=7).tolist())
    return [
        InstancePrediction(
            video=video.name,
            group=video.group,
            side=video.side,
            probabilities=[next(rows) for _ in instance.first_frames],
            **instance.model_dump(),
        )
        for side in sides
        for video in side.videos
        for instance in video.instances
    ]
