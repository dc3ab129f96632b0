"""Every model takes uint8 frames (batch, time, height, width, RGB) and gives a logit a class."""

import pickle
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import nn
from torch.nn import functional

from clipjury.errors import ClipjuryError
from clipjury.formats.run import ModelName
from training.quick import layout, pretrained

# The ResNets shrink a picture 16 times, and batch norm cannot train on a single value.
MIN_SIDE = 32


class Classifier(nn.Module):
    def __init__(self, backbone: nn.Module, width: int, class_count: int) -> None:
        super().__init__()
        self.backbone = backbone
        self.head = nn.Linear(width, class_count)

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        return self.head(self.backbone(frames))


class KineticsBackbone(nn.Module):
    """A torchvision video model without its head, behind its own weights' normalisation."""

    mean: torch.Tensor
    std: torch.Tensor

    def __init__(self, name: str) -> None:
        from torchvision.models import get_model, get_model_weights  # slow, and not for `quick`

        super().__init__()
        self.name = name
        self.kinetics = get_model_weights(name)["KINETICS400_V1"]
        self.network = get_model(name, weights=None)
        self.head_name = "head" if name == "swin3d_t" else "fc"
        self.width = getattr(self.network, self.head_name).in_features
        setattr(self.network, self.head_name, nn.Identity())
        preset = self.kinetics.transforms()
        self.register_buffer("mean", torch.tensor(preset.mean) * 255, persistent=False)
        self.register_buffer("std", torch.tensor(preset.std) * 255, persistent=False)

    def forward(self, frames: torch.Tensor) -> torch.Tensor:
        # The permuted view is already channels-last in memory.
        clips = ((frames.float() - self.mean) / self.std).permute(0, 4, 1, 2, 3)
        if clips.shape[-1] < MIN_SIDE:
            clips = functional.interpolate(clips, (clips.shape[2], MIN_SIDE, MIN_SIDE))
        return self.network(clips)

    def start_from(self, weights: str) -> None:
        """Load "pretrained" or a file, less its head."""
        state = self._download() if weights == "pretrained" else _read_tensors(Path(weights))
        # An earlier run's weights will do as well as torchvision's.
        state = {key.removeprefix("backbone.network."): value for key, value in state.items()}
        wanted = self.network.state_dict()
        for key, value in wanted.items():
            if getattr(state.get(key), "shape", None) != value.shape:
                raise ClipjuryError(
                    f"{weights} does not hold weights for {self.name}: {key} is missing or has "
                    f"another shape. The right file is at {self.kinetics.url}."
                )
        self.network.load_state_dict({key: state[key] for key in wanted})

    def _download(self) -> dict[str, torch.Tensor]:
        try:
            return self.kinetics.get_state_dict(progress=False, check_hash=True, weights_only=True)
        except (OSError, RuntimeError) as error:
            raise ClipjuryError(
                f"The Kinetics-400 weights of {self.name} could not be downloaded ({error}). "
                f"Fetch {self.kinetics.url} on another machine and give it with --weights FILE, "
                "or train the quick model."
            ) from None


def _read_tensors(path: Path) -> dict[str, torch.Tensor]:
    """A safetensors file, or a PyTorch one of plain tensors. Neither can run code."""
    try:
        with path.open("rb") as file:
            is_safetensors = file.read(9).endswith(b"{")  # the header follows its 8-byte length
        state = load_file(path) if is_safetensors else torch.load(path, "cpu", weights_only=True)
    except OSError as error:
        raise ClipjuryError(f"Cannot read the weights at {path}: {error.strerror}.") from None
    except (SafetensorError, pickle.UnpicklingError, RuntimeError, EOFError, LookupError):
        state = None
    if not isinstance(state, dict) or not all(isinstance(key, str) for key in state):
        raise ClipjuryError(
            f"{path} is damaged, or holds more than plain tensors. Give a safetensors file, "
            "or torchvision's .pth file."
        )
    return state


def make_model(name: ModelName, class_count: int, weights: str) -> Classifier:
    """A backbone from "pretrained", "none" or a path, under a new head."""
    if name == "quick":
        return Classifier(pretrained.make_backbone(weights), layout.WIDTH, class_count)
    backbone = KineticsBackbone(name)
    if weights != "none":
        backbone.start_from(weights)
    return Classifier(backbone, backbone.width, class_count)
