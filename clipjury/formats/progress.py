"""What `python -m training` writes to standard output: JSON Lines, one event a line."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter

# Progress counts passes of a sample through the model. A backward one costs about two forward ones.
TRAINING_PASSES = 3


class Started(BaseModel):
    event: Literal["started"] = "started"
    version: Literal[1] = 1
    device: str


class Advanced(BaseModel):
    event: Literal["advanced"] = "advanced"
    stage: str
    fraction: float  # of the whole run
    samples_per_second: float | None = None
    loss: float | None = None


class EpochEnded(BaseModel):
    event: Literal["epoch"] = "epoch"
    epoch: int
    train_loss: float
    train_accuracy: float | None = None
    val_loss: float | None  # None where the build has no validation side
    val_accuracy: float | None


class Failed(BaseModel):
    event: Literal["failed"] = "failed"
    message: str


Event = Started | Advanced | EpochEnded | Failed
EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="event")])


class Hardware(BaseModel):
    """The one line of `python -m training device`."""

    gpus: list[str]  # names; empty where training would use the CPU


class Checked(BaseModel):
    """A line of `python -m training check`."""

    model: str
    device: str
    ok: bool
    message: str
