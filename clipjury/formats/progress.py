"""What `python -m training` writes to standard output: JSON Lines, one event a line."""

from typing import Annotated, Literal

from pydantic import BaseModel, Field, TypeAdapter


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
    val_loss: float
    val_accuracy: float


class Failed(BaseModel):
    event: Literal["failed"] = "failed"
    message: str


Event = Started | Advanced | EpochEnded | Failed
EVENT: TypeAdapter[Event] = TypeAdapter(Annotated[Event, Field(discriminator="event")])
