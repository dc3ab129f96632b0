"""A build's folder: `build.json`, and the frame stores that it names."""

import hashlib
from typing import Literal

from pydantic import BaseModel, Field

from clipjury.algorithms.windows import Sampling
from clipjury.formats.json_file import JsonFile

MANIFEST = "build.json"

Side = Literal["train", "val", "test"]


def store_path(source_hash: str) -> str:
    return f"stores/{source_hash}.mp4"


class BuildInstance(BaseModel):
    start_ms: int
    end_ms: int
    class_index: int
    first_frames: list[int] = Field(min_length=1)


class BuildVideo(BaseModel):
    name: str
    group: str
    side: Side
    source_hash: str
    store: str = Field(description="The frame store's path inside the build's folder.")
    instances: list[BuildInstance]


class Manifest(JsonFile):
    version: Literal[1] = 1
    classes: list[str]
    sampling: Sampling
    videos: list[BuildVideo]

    def content_hash(self) -> str:
        """Covers sources, labels, sides and settings; never how the frames were encoded."""
        content = self.model_dump_json(exclude={"videos": {"__all__": {"store"}}})
        return hashlib.sha256(content.encode()).hexdigest()
