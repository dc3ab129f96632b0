"""The paper's recipe (section 3): the order of samples, the flip, SGD and its rates."""

from dataclasses import dataclass

import numpy as np
import torch

from clipjury.formats.run import RunConfig
from training.models import Classifier
from training.world import World


@dataclass(frozen=True)
class Part:
    """What one process puts through the model at once. A step's gradient is its parts' sum."""

    indices: list[int]
    flips: list[bool]
    weight: float  # of each sample in the step's mean loss
    seed: int  # for the model's own randomness


def plan_epoch(
    sample_count: int, epoch: int, config: RunConfig, micro_batch_size: int, world: World
) -> list[list[Part]]:
    """This process's parts of each step.

    Batches and flips follow from the seed and the epoch alone, so neither a resume nor the
    number of processes changes them, and a checkpoint needs no random state.
    """
    random = np.random.default_rng([config.seed, epoch])
    order = random.permutation(sample_count)
    flips = random.random(sample_count) < config.flip_probability
    steps = []
    for first in range(0, sample_count, config.batch_size):
        batch = order[first : first + config.batch_size]
        rounds = -(-len(batch) // (world.size * micro_batch_size))
        parts = []
        for piece in np.array_split(batch, rounds * world.size)[world.rank :: world.size]:
            # Processes move in step, so one with nothing left repeats a sample at no weight.
            indices, weight = (piece, 1 / len(batch)) if len(piece) else (batch[:1], 0.0)
            seed = np.random.SeedSequence([config.seed, epoch, indices[0]]).generate_state(1)[0]
            parts.append(Part(indices.tolist(), flips[indices].tolist(), weight, int(seed)))
        steps.append(parts)
    return steps


def flipped(frames: torch.Tensor, flips: list[bool]) -> torch.Tensor:
    """Mirror the chosen samples, all their frames alike."""
    return torch.stack(
        [sample.flip(-2) if flip else sample for sample, flip in zip(frames, flips, strict=True)]
    )


def make_optimizer(model: Classifier, config: RunConfig) -> torch.optim.SGD:
    """Two groups: the backbone, then the head."""
    return torch.optim.SGD(
        [{"params": model.backbone.parameters()}, {"params": model.head.parameters()}],
        momentum=config.momentum,
        weight_decay=config.weight_decay,
    )


def set_rates(
    optimizer: torch.optim.Optimizer, step: int, steps_per_epoch: int, config: RunConfig
) -> None:
    factor = config.rate_decay ** (step * config.decays_per_epoch // steps_per_epoch)
    backbone, head = optimizer.param_groups
    backbone["lr"], head["lr"] = config.backbone_rate * factor, config.head_rate * factor
