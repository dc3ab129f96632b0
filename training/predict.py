"""A model's outputs for a dataset, each sample once however many processes share the work."""

import torch
from torch.nn import functional

from training.dataset import Samples
from training.models import Classifier
from training.progress import Progress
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
