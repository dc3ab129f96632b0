"""ActivityNet's ground-truth JSON: a `database` of videos, each with segments in seconds."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Any

from pydantic import BaseModel, Field, TypeAdapter

from clipjury.formats.converted import Converted, Stretch, validated
from clipjury.formats.sheet import Sheet

TITLE = "ActivityNet"
SUBSETS = {"train": "training", "val": "validation", "test": "testing"}

Seconds = Annotated[float, Field(gt=-1e9, lt=1e9)]


class Annotation(BaseModel):
    segment: tuple[Seconds, Seconds]
    label: str


class Video(BaseModel):
    duration: Seconds | None = None
    annotations: list[Annotation] = Field([], fail_fast=True)


_DATABASE: TypeAdapter[dict[str, Video]] = TypeAdapter(
    Annotated[dict[str, Video], Field(fail_fast=True)]
)


def read(document: dict[str, Any], name: str) -> Sheet:
    out = Converted(name, TITLE, by_labeller=False)
    for video_id, video in validated(_DATABASE, document["database"], name, TITLE).items():
        duration_ms = round((video.duration or 0) * 1000)
        out.left_out["videos with no annotation"] += not video.annotations
        for number, annotation in enumerate(video.annotations, start=1):
            start_ms, end_ms = (round(time_s * 1000) for time_s in annotation.segment)
            if start_ms == end_ms:
                out.left_out["segments with no length"] += 1
            else:
                stretch = start_ms, end_ms, annotation.label
                out.add(f"{video_id[:60]}, annotation {number}", video_id, stretch, duration_ms)
    return out.done()


def activitynet_lines(
    classes: Sequence[str], videos: Iterable[tuple[str, int | None, str, Sequence[Stretch]]]
) -> Iterator[str]:
    """From (video, duration_ms, side, instances), a line for each video."""
    root = {"nodeId": 0, "nodeName": "Root", "parentId": None, "parentName": None}
    taxonomy = [
        {"nodeId": number, "nodeName": name, "parentId": 0, "parentName": "Root"}
        for number, name in enumerate(classes, start=1)
    ]
    yield f'{{"version": "VERSION 1.3", "taxonomy": {json.dumps([root, *taxonomy])}, "database": {{'
    for number, (video, duration_ms, side, instances) in enumerate(videos):
        entry = {
            "duration": duration_ms and duration_ms / 1000,
            "subset": SUBSETS.get(side, SUBSETS["train"]),
            "annotations": [
                {"segment": [start_ms / 1000, end_ms / 1000], "label": label}
                for start_ms, end_ms, label in instances
            ],
        }
        yield f"{',' if number else ''}\n{json.dumps(video)}: {json.dumps(entry)}"
    yield "\n}}\n"
