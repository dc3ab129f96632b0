"""One training step of a model on this machine, to find out before a long run does."""

import math
import time

import numpy as np
import torch

from clipjury.algorithms.windows import Sampling
from clipjury.errors import ClipjuryError
from clipjury.formats.run import RunConfig
from training.models import make_model
from training.quick.head import fit_head
from training.recipe import plan_epoch
from training.stepper import Stepper
from training.world import World


def check(config: RunConfig, world: World) -> str:
    """Says what worked, or raises what did not."""
    sampling = Sampling()
    model = make_model(config.model, 2, config.weights).to(world.device)
    count = config.batch_size if world.on_gpu else 2
    shape = (count, sampling.frames_seen, sampling.size, sampling.size, 3)
    frames = torch.randint(256, shape, dtype=torch.uint8, device=world.device)
    labels = torch.arange(count, device=world.device) % 2
    began = time.monotonic()
    if config.model == "quick":
        features = model.backbone(frames).cpu()
        head = fit_head(features, labels.cpu().numpy(), np.arange(count), torch.ones(2), 0)
        outcome, at_once = float(head["weight"].sum()), count
    else:
        stepper = Stepper(model, config, sampling, torch.ones(2), world)
        parts = plan_epoch(count, 1, config, stepper.micro_batch_size, world)[0]
        outcome, _ = stepper.step(parts, ([frames[p.indices], labels[p.indices]] for p in parts))
        at_once = len(parts[0].indices)
    if not math.isfinite(outcome):
        raise ClipjuryError("The step gave no finite number. Try it with mixed precision off.")
    return f"A step on {count} samples, {at_once} at once, took {time.monotonic() - began:.1f} s."
