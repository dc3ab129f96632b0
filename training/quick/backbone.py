"""Frozen features of a snippet: X-CLIP and DINOv2, pointed at where the picture moves."""

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any

import torch
from torch import nn
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from training.quick.layout import snippet_indices
from training.quick.motion import TINY, change, describe_motion, moving_view

# These sizes, and two frames of five for each model, are what two CPU cores can afford.
SIDE = 224
DINO_PATCH = 14
MOVER_PATCHES = 11
SCENE_PATCHES = 7

_ONE_DNN_HELPS = (
    torch.backends.mkldnn.is_available() and torch.backends.cpu.get_cpu_capability() == "AVX512"
)


class _OneDnnLinear(TorchFunctionMode):
    """Sends linear layers to oneDNN: MKL, the default, leaves AVX-512 unused on AMD's CPUs."""

    def __torch_function__(
        self, func: Callable, types: Any, args: tuple = (), kwargs: dict | None = None
    ) -> Any:
        if func is functional.linear:
            return func(args[0].to_mkldnn(), *args[1:], **kwargs or {}).to_dense()
        return func(*args, **kwargs or {})


class QuickBackbone(nn.Module):
    mean: torch.Tensor
    std: torch.Tensor

    def __init__(self, xclip: nn.Module, dino: nn.Module) -> None:
        super().__init__()
        self.xclip, self.dino = xclip, dino
        # Both models were trained with ImageNet's constants.
        for name, values in ("mean", [0.485, 0.456, 0.406]), ("std", [0.229, 0.224, 0.225]):
            self.register_buffer(name, torch.tensor(values).view(3, 1, 1), persistent=False)
        self.requires_grad_(False).eval()

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        """A sample's features are the mean of its snippets'."""
        indices = torch.tensor(snippet_indices(frames.shape[1]).tolist(), device=frames.device)
        features = self.embed(frames[:, indices].flatten(0, 1))
        return features.unflatten(0, (-1, len(indices))).mean(1)

    def embed(self, snippets: torch.Tensor) -> torch.Tensor:
        """From uint8 (snippets, 5, height, width, RGB) to the blocks of `layout.BLOCKS`."""
        faster = snippets.is_cpu and _ONE_DNN_HELPS and not torch.compiler.is_exporting()
        with torch.no_grad(), _OneDnnLinear() if faster else nullcontext():
            return self._blocks(snippets)

    def _blocks(self, snippets: torch.Tensor) -> torch.Tensor:
        whole = _resized(snippets.permute(0, 1, 4, 2, 3).contiguous().float() / 255, SIDE)
        grid = moving_view(whole.mean(2))
        view = functional.grid_sample(
            whole.flatten(1, 2), grid, padding_mode="border", align_corners=False
        ).view_as(whole)
        grey = view.mean(2)

        action = self.xclip(self._normalised(view[:, ::4])).pooler_output
        action = action.unflatten(0, (-1, 2)).mean(1)

        pictures = self._normalised(_resized(view[:, 1::2], MOVER_PATCHES * DINO_PATCH))
        patches = self.dino(pictures).last_hidden_state[:, 1:].unflatten(0, (-1, 2)).flatten(1, 2)
        # Each of the two pictures lies between two of the four changes.
        around = change(grey).unflatten(1, (2, 2)).mean(2)
        weights = functional.avg_pool2d(around, SIDE // MOVER_PATCHES).flatten(1).square() + TINY
        movers = (patches * weights[..., None]).sum(1) / weights.sum(1, keepdim=True)

        shrunk = functional.avg_pool2d(whole[:, 2], 2)[:, None]
        picture = self._normalised(_resized(shrunk, SCENE_PATCHES * DINO_PATCH))
        scene = self.dino(picture).last_hidden_state[:, 0]
        return torch.cat([action, movers, describe_motion(grey), scene], 1)

    def _normalised(self, frames: torch.Tensor) -> torch.Tensor:
        return (frames.flatten(0, 1) - self.mean) / self.std


def _resized(frames: torch.Tensor, side: int) -> torch.Tensor:
    """For (snippets, time, RGB, height, width)."""
    if frames.shape[-1] == side:
        return frames
    planes = frames.flatten(1, 2)
    if (excess := frames.shape[-1] // side) > 1:
        planes = functional.avg_pool2d(planes, excess)
    return functional.interpolate(planes, side, mode="bilinear").unflatten(1, (-1, 3))
