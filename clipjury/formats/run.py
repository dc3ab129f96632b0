"""A run's folder: the settings going in, and the result and weights coming out."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from clipjury.formats.build import Side
from clipjury.formats.progress import EpochEnded

CONFIG = "config.json"
RESULT = "result.json"
WEIGHTS = "weights.safetensors"

ModelName = Literal["quick", "r3d_18", "r2plus1d_18", "swin3d_t"]


class RunConfig(BaseModel):
    model_config = ConfigDict(extra="forbid")

    model: ModelName = "quick"
    weights: str = "pretrained"  # or "none", or a file's path
    seed: int = 0


class InstancePrediction(BaseModel):
    video: str
    group: str
    side: Side
    start_ms: int
    end_ms: int
    class_index: int
    first_frames: list[int]
    probabilities: list[list[float]]  # one row a sample, one column a class


class RunResult(BaseModel):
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
