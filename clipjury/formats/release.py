"""A release: all that is needed to make a build again, but for its footage."""

from typing import Literal

from pydantic import BaseModel, Field, NonNegativeInt, model_validator

from clipjury.formats.build import Side
from clipjury.formats.build_summary import Settings, Summary

RELEASE = "release.json"

# start_ms, end_ms, and an index into the classes
Stretch = tuple[NonNegativeInt, NonNegativeInt, NonNegativeInt]


def fingerprint_path(source_hash: str) -> str:
    return f"fingerprints/{source_hash}.json"


class ReleaseVideo(BaseModel):
    name: str
    group: str
    side: Side | None = Field(description="None if it gave no sample.")
    source_hash: str | None
    duration_ms: NonNegativeInt | None
    link: str
    offset_ms: NonNegativeInt = Field(description="Where it starts in the linked recording.")
    title: str
    channel: str
    licence: str
    instances: list[Stretch]
    ballots: dict[str, list[Stretch]] = Field(description="Those that count, by pseudonym.")
    rulings: list[tuple[int, int, int | None]] = Field(
        description="The oldest first. A class of None is nothing."
    )


class Release(BaseModel):
    version: Literal[1] = 1
    project: str
    number: int
    hash: str
    date: str
    settings: Settings
    summary: Summary
    labellers: int
    unanimous: bool
    split_slivers: bool
    fleiss_kappa: float | None
    guideline: str
    class_guidelines: list[str]
    videos: list[ReleaseVideo]

    @property
    def classes(self) -> list[str]:
        return [each.name for each in self.summary.classes]

    @model_validator(mode="after")
    def _holds_together(self) -> "Release":
        class_count = len(self.classes)
        for video in self.videos:
            if video.side and not (video.source_hash and video.duration_ms):
                raise ValueError(f"{video.name} has a side but no hash or length")
            if any(index >= class_count for _, _, index in video.instances):
                raise ValueError(f"{video.name} has a class that is not listed")
        return self
