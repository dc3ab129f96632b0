"""One step of SGD, on any device, in as many parts as memory needs."""

import copy
from collections.abc import Iterator
from contextlib import nullcontext
from typing import Any, cast

import torch
from torch import nn
from torch.nn import functional
from torch.nn.parallel import DistributedDataParallel

from clipjury.algorithms.windows import Sampling
from clipjury.errors import ClipjuryError
from clipjury.formats.run import RunConfig
from training.failures import is_out_of_memory
from training.models import Classifier
from training.recipe import Part, flipped, make_optimizer
from training.world import World

# A CPU that runs out of memory is killed rather than told, so it cannot be probed. This is four
# of the paper's samples.
CPU_PIXELS_AT_ONCE = 4 * 10 * 224 * 224
# What the probe leaves free on a GPU: for momentum, DDP's buckets and fragmentation.
GPU_HEADROOM_BYTES = 2**30


def cpu_batch_size(sampling: Sampling) -> int:
    """How many samples a CPU is given at once."""
    return max(1, CPU_PIXELS_AT_ONCE // (sampling.frames_seen * sampling.size**2))


class Stepper:
    def __init__(
        self,
        model: Classifier,
        config: RunConfig,
        sampling: Sampling,
        loss_weights: torch.Tensor,
        world: World,
    ) -> None:
        self.model, self.config, self.world = model.to(world.device), config, world
        self.loss_weights = loss_weights.to(world.device)
        model.backbone.requires_grad_(not config.freeze_backbone)
        self.half_type = None
        if world.on_gpu:
            torch.backends.cudnn.benchmark = True
            if config.model != "swin3d_t":
                model.to(memory_format=torch.channels_last_3d)
            if config.mixed_precision:
                has_bfloat16 = torch.cuda.is_bf16_supported(including_emulation=False)
                # All cards alike: float16's gradients are scaled, and could not be added to others.
                everywhere = all(world.gather(has_bfloat16))
                self.half_type = torch.bfloat16 if everywhere else torch.float16
        self.scaler = torch.GradScaler(world.device.type, enabled=self.half_type == torch.float16)
        self.micro_batch_size = config.micro_batch_size or min(world.gather(self._fit(sampling)))

        self.network: nn.Module = model
        self.parallel = None
        if world.size > 1:
            if world.on_gpu:
                nn.SyncBatchNorm.convert_sync_batchnorm(model)  # statistics over all devices
            devices = [world.device] if world.on_gpu else None
            self.network = self.parallel = DistributedDataParallel(model, devices)
        if world.on_gpu and config.compile:
            self.network = cast(nn.Module, torch.compile(self.network))  # validation stays eager
        self.optimizer = make_optimizer(model, config)

    def step(self, parts: list[Part], batches: Iterator[list[Any]]) -> tuple[float, int]:
        """Learn from the next batch of each part. Gives the mean loss, and how many were right."""
        self.network.train()
        self.model.backbone.train(not self.config.freeze_backbone)  # frozen means batch norm too
        self.optimizer.zero_grad()
        totals = torch.zeros(2, device=self.world.device)
        for part in parts:
            frames, labels = next(batches)
            torch.manual_seed(part.seed)
            with (
                self.parallel.no_sync()
                if self.parallel and part is not parts[-1]
                else nullcontext()
            ):
                with self._autocast():
                    logits = self.network(flipped(frames, part.flips))
                loss = part.weight * functional.cross_entropy(
                    logits.float(), labels, self.loss_weights, reduction="sum"
                )
                self.scaler.scale(loss * self.world.size).backward()  # DDP takes the mean
            if part.weight:
                totals += torch.stack([loss.detach(), (logits.argmax(1) == labels).sum().float()])
        self.scaler.step(self.optimizer)
        self.scaler.update()
        mean_loss, correct = self.world.sum(totals).tolist()
        return mean_loss, round(correct)

    def _autocast(self) -> torch.autocast:
        return torch.autocast(self.world.device.type, self.half_type, self.half_type is not None)

    def _fit(self, sampling: Sampling) -> int:
        """The most samples that this device can train on, and validate, at once."""
        size = -(-self.config.batch_size // self.world.size)
        if not self.world.on_gpu:
            return min(size, cpu_batch_size(sampling))
        while not self._fits(size, sampling):
            if size == 1:
                raise ClipjuryError(
                    f"The GPU is out of memory with a single sample of {self.config.model}. Close "
                    "what else uses it, freeze the backbone, or build with smaller frames."
                )
            size = -(-size // 2)
        return size

    def _fits(self, size: int, sampling: Sampling) -> bool:
        torch.cuda.empty_cache()
        shape = (size, sampling.frames_seen, sampling.size, sampling.size, 3)
        try:
            _headroom = torch.empty(GPU_HEADROOM_BYTES, dtype=torch.uint8, device=self.world.device)
            frames = torch.zeros(shape, dtype=torch.uint8, device=self.world.device)
            trial = copy.deepcopy(self.model).train()  # the real one keeps its batch statistics
            with self._autocast():
                logits = trial(frames)
            logits.sum().backward()
            with torch.no_grad():  # validation is in float32: with a frozen backbone, the larger
                trial.eval()(frames)
        except RuntimeError as error:
            if is_out_of_memory(error):
                return False
            raise
        return True
