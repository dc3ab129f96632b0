"""The device that this process computes on, and its place among torchrun's processes."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any, TypeVar

import torch
import torch.distributed as dist
from torch.utils.data import DataLoader, Dataset

from clipjury.errors import ClipjuryError
from training.reservation import reserved

T = TypeVar("T")
MAX_LOADER_WORKERS = 12


def best_device() -> torch.device:
    if not torch.cuda.is_available():
        return torch.device("cpu")
    index = int(os.environ.get("LOCAL_RANK", 0))
    if index >= torch.cuda.device_count():
        raise ClipjuryError(
            f"There are more processes than this machine's {torch.cuda.device_count()} GPUs. "
            "Start torchrun with --nproc-per-node gpu."
        )
    return torch.device("cuda", index)


@dataclass(frozen=True)
class World:
    device: torch.device = field(default_factory=best_device)
    rank: int = 0
    size: int = 1

    @property
    def on_gpu(self) -> bool:
        return self.device.type == "cuda"

    @property
    def leads(self) -> bool:
        """Only the first process writes the run's folder."""
        return self.rank == 0

    def describe(self) -> str:
        name = torch.cuda.get_device_name(self.device) if self.on_gpu else "CPU"
        return name if self.size == 1 else f"{self.size} × {name}"

    def gather(self, value: T) -> list[T]:
        """Every process's value, in order of rank."""
        if self.size == 1:
            return [value]
        values: list[Any] = [None] * self.size
        dist.all_gather_object(values, value)
        return values

    def of_first(self, value: T) -> T:
        """The first process's value. Unlike `gather`, this puts only one copy on each GPU."""
        values = [value]
        if self.size > 1:
            dist.broadcast_object_list(values, 0)
        return values[0]

    def sum(self, values: torch.Tensor) -> torch.Tensor:
        if self.size > 1:
            dist.all_reduce(values)
        return values

    def copy_from_first(self, tensors: Iterable[torch.Tensor]) -> None:
        if self.size > 1:
            for tensor in tensors:
                dist.broadcast(tensor, 0)

    def share(self, count: int) -> range:
        """This process's part of `count` items; the parts, in order of rank, hold each once."""
        return range(count * self.rank // self.size, count * (self.rank + 1) // self.size)

    def load(self, dataset: Dataset, batches: Sequence[Sequence[int]]) -> Iterator[list[Any]]:
        """The given batches, on the device. Frames travel as bytes, a quarter of their floats."""
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        spare_cores = (cores or 1) // int(os.environ.get("LOCAL_WORLD_SIZE", 1)) - 1
        # On a CPU, decoding is a small share of the work, and workers would take the model's cores.
        workers = min(max(spare_cores, 1), MAX_LOADER_WORKERS, len(batches)) if self.on_gpu else 0
        loader = DataLoader(
            dataset,
            batch_sampler=[list(batch) for batch in batches],
            num_workers=workers,
            pin_memory=self.on_gpu,
        )
        for batch in loader:
            yield [tensor.to(self.device, non_blocking=True) for tensor in batch]


@contextmanager
def _own_device() -> Iterator[torch.device]:
    """Alone, any free GPU. Under torchrun, a machine's first process reserves for all of them."""
    device = best_device()
    if device.type != "cuda":
        yield device
        return
    gpus = map(torch.cuda.get_device_properties, range(torch.cuda.device_count()))
    uuids, local = [str(gpu.uuid) for gpu in gpus], int(os.environ.get("LOCAL_WORLD_SIZE", 1))
    with ExitStack() as stack:
        if local == 1:
            device = torch.device("cuda", stack.enter_context(reserved(uuids))[0])
        elif device.index == 0:
            stack.enter_context(reserved(uuids[:local], local))
        torch.cuda.set_device(device)
        yield device


@contextmanager
def joined() -> Iterator[World]:
    """Join torchrun's other processes, if there are any."""
    with _own_device() as device:
        if int(os.environ.get("WORLD_SIZE", 1)) == 1:
            yield World(device)
            return
        # One process may wait long for another: with a warm cache beside a cold one, say.
        backend = "nccl" if device.type == "cuda" else "gloo"
        dist.init_process_group(backend, timeout=timedelta(hours=2))
        yield World(device, dist.get_rank(), dist.get_world_size())
        # Not after a failure: it would wait for processes that are waiting for this one.
        dist.destroy_process_group()
