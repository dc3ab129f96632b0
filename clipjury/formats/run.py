"""A run's folder: the settings going in, and the result and weights coming out."""

import argparse
from collections.abc import Mapping
from typing import Any, Literal, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from clipjury.errors import ClipjuryError
from clipjury.formats.build import Side
from clipjury.formats.json_file import JsonFile
from clipjury.formats.progress import EpochEnded

CONFIG = "config.json"
RESULT = "result.json"
WEIGHTS = "weights.safetensors"
SURVEY = "survey.json"
CARD = "README.md"
CHECKPOINT = "checkpoint.pt"

ModelName = Literal["quick", "r3d_18", "r2plus1d_18", "swin3d_t"]

# The settings that `quick` reads. The others are the paper's recipe, for its three models.
QUICK_SETTINGS = ("model", "weights", "seed", "balance_classes")


class RunConfig(JsonFile):
    """A run's settings. The defaults are the paper's (section 3)."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    model: ModelName = Field(default="quick", description="The paper's three models want a GPU.")
    weights: str = Field(
        default="pretrained",
        min_length=1,
        description="Where the backbone starts: pretrained, none (random), or a path.",
    )
    seed: int = Field(default=0, ge=0, lt=2**31, description="Fixes every random choice.")
    balance_classes: bool = Field(
        default=False, description="Give every class the same total weight in the loss."
    )
    freeze_backbone: bool = Field(default=False, description="Train only the new head.")
    epochs: int = Field(
        default=5, ge=1, le=1000, description="Passes over the training side. The best one is kept."
    )
    batch_size: int = Field(
        default=16, ge=1, le=4096, description="Samples in one step, over all devices together."
    )
    backbone_rate: float = Field(
        default=1e-4, ge=0, le=10, description="The first learning rate of the pretrained layers."
    )
    head_rate: float = Field(
        default=1e-3, gt=0, le=10, description="The first learning rate of the new head."
    )
    rate_decay: float = Field(
        default=0.9, gt=0, le=1, description="What both rates are multiplied by at each decay."
    )
    decays_per_epoch: int = Field(
        default=3, ge=0, le=100, description="Evenly spaced in each epoch."
    )
    momentum: float = Field(default=0.9, ge=0, lt=1, description="SGD's momentum.")
    weight_decay: float = Field(default=1e-4, ge=0, le=1, description="SGD's weight decay.")
    flip_probability: float = Field(
        default=0.5,
        ge=0,
        le=1,
        description="The chance that a training sample is mirrored. Use 0 if left and right "
        "tell classes apart.",
    )
    micro_batch_size: int = Field(
        default=0,
        ge=0,
        le=4096,
        description="The most samples on a device at once; gradients add up to the whole batch. "
        "0 finds a size that fits.",
    )
    mixed_precision: bool = Field(default=True, description="On a GPU, train in 16 bits.")
    compile: bool = Field(
        default=False,
        description="On a GPU, use torch.compile. It takes minutes and needs a C compiler.",
    )

    @classmethod
    def checked(cls, settings: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(settings)
        except ValidationError as error:
            first = error.errors()[0]
            raise ClipjuryError(f"{first['loc'][0]}: {first['msg']}.") from None

    @classmethod
    def add_flags(cls, parser: argparse.ArgumentParser) -> None:
        """One for each setting. Those that are not given are absent from what is parsed."""
        for name, field in cls.model_fields.items():
            reading: dict[str, Any] = (
                {"action": argparse.BooleanOptionalAction}
                if field.annotation is bool
                else {"choices": get_args(field.annotation) or None}
            )
            text = f"{field.description} Default: {field.default}."
            flag = f"--{name.replace('_', '-')}"
            parser.add_argument(flag, default=argparse.SUPPRESS, help=text, **reading)


class TrainedVideo(BaseModel):
    source_hash: str
    group: str


class InstancePrediction(BaseModel):
    video: str
    group: str
    side: Side
    start_ms: int
    end_ms: int
    class_index: int
    first_frames: list[int]
    probabilities: list[list[float]]  # one row a sample, one column a class


class RunResult(JsonFile):
    version: Literal[1] = 1
    build_hash: str
    classes: list[str]
    config: RunConfig
    device: str
    versions: dict[str, str]
    seconds: float
    epochs: list[EpochEnded]
    best_epoch: int | None  # None where validation chose nothing
    predictions: list[InstancePrediction]  # every instance that is not on the training side
    trained_on: list[TrainedVideo] = []
    left_out: list[str] = []  # `validate` only: names of videos that the weights had trained on


class Survey(JsonFile):
    """What `python -m training survey` writes."""

    version: Literal[1] = 1
    predictions: list[InstancePrediction]
