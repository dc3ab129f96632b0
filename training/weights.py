"""A run's weights as one safetensors file that says what it is. Reading it runs no code."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal, Self

import torch
from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from clipjury.algorithms.windows import Sampling
from clipjury.errors import ClipjuryError
from clipjury.formats.run import ModelName
from training.files import write_whole
from training.models import Classifier, make_model
from training.quick import layout, pretrained

METADATA_KEY = "clipjury"


class Description(BaseModel):
    version: Literal[1] = 1
    model: ModelName
    classes: list[str]
    sampling: Sampling
    features: int | None = None  # the quick model's `layout.VERSION`
    hub_backbone: list[str] = []  # pinned hub models that stand in for the backbone's tensors


@dataclass
class Weights:
    description: Description
    tensors: dict[str, torch.Tensor]

    def write(self, path: Path) -> None:
        tensors = {key: value.cpu().contiguous() for key, value in self.tensors.items()}
        write_whole(path, save(tensors, {METADATA_KEY: self.description.model_dump_json()}))

    @classmethod
    def read(cls, path: Path) -> Self:
        if not path.is_file():
            raise ClipjuryError(f"There is no weights file at {path}.")
        try:
            with safe_open(path, "pt") as file:
                description = Description.model_validate_json((file.metadata() or {})[METADATA_KEY])
                tensors = {key: file.get_tensor(key) for key in file.keys()}  # noqa: SIM118
        except (SafetensorError, KeyError, ValueError):
            raise ClipjuryError(
                f"{path} is not the weights of a run, or is damaged. Download them again."
            ) from None
        if description.model == "quick" and (
            description.features != layout.VERSION
            or description.hub_backbone not in ([], pretrained.PINNED)
        ):
            raise ClipjuryError(f"{path} is for another version of the quick model. Train again.")
        return cls(description, tensors)

    @cached_property
    def model(self) -> Classifier:
        """On the CPU, ready to predict."""
        about = self.description
        start = "pretrained" if about.hub_backbone else "none"
        model = make_model(about.model, len(about.classes), start)
        held = model.backbone.state_dict(prefix="backbone.") if about.hub_backbone else {}
        try:
            model.load_state_dict(held | self.tensors)
        except RuntimeError as error:
            raise ClipjuryError(
                f"The weights file does not fit {about.model} with {len(about.classes)} classes. "
                "Download it again, or train again."
            ) from error
        return model.eval()

    def backbone_id(self) -> str:
        """The same for the same backbone, whatever the head."""
        digest = hashlib.sha256(" ".join(self.description.hub_backbone).encode())
        for key in sorted(self.tensors):
            if key.startswith("backbone."):
                digest.update(self.tensors[key].cpu().contiguous().numpy().data)
        return digest.hexdigest()
