"""Label Studio's JSON export. Each submitted annotation is a ballot.

Timeline labels count frames from 1 with the last included, at a rate that the file does not hold.
Labels made on the audio track are in seconds.
"""

from typing import Annotated, Any

from pydantic import BaseModel, Field, TypeAdapter

from clipjury.errors import ClipjuryError
from clipjury.formats.converted import Converted, Stretch, validated
from clipjury.formats.options import Question, ReadOptions
from clipjury.formats.sheet import Sheet
from clipjury.formats.times import frame_ms
from clipjury.formats.video_names import MEDIA_SUFFIX

TITLE = "Label Studio"

Number = Annotated[float, Field(gt=-1e9, lt=1e9)]


class Range(BaseModel):
    start: Annotated[int, Field(ge=0, lt=10**9)]
    end: Annotated[int, Field(ge=0, lt=10**9)]


class Value(BaseModel):
    ranges: list[Range] = []
    timelinelabels: list[str] = []
    # Regions of text have these too, with other contents.
    start: Number | str | None = None
    end: Number | str | None = None
    labels: list[str] = []


class Region(BaseModel):
    type: str = ""
    value: Value = Value()


class Person(BaseModel):
    id: int | None = None
    email: str | None = None


class Annotation(BaseModel):
    completed_by: int | str | Person | None = None
    result: list[Region] = Field([], fail_fast=True)
    was_cancelled: bool = False
    updated_at: str | None = None

    @property
    def labeller(self) -> str:
        who = self.completed_by
        who = (who.email or who.id) if isinstance(who, Person) else who
        return who if isinstance(who, str) else f"label-studio-{who or 'user'}"


class Task(BaseModel):
    id: int | None = None
    data: dict[str, Any]
    annotations: list[Annotation] = Field(fail_fast=True)
    drafts: list[Any] = []


_TASKS: TypeAdapter[list[Task]] = TypeAdapter(Annotated[list[Task], Field(fail_fast=True)])


def read(document: list[Any], name: str, options: ReadOptions) -> Sheet:
    if document and isinstance(document[0], dict) and "annotation_id" in document[0]:
        raise ClipjuryError(f"{name} is Label Studio's JSON-MIN. Export the project as JSON.")
    out = Converted(name, TITLE, by_labeller=True)
    ballots: dict[tuple[str, str], tuple[str, Annotation]] = {}
    for number, task in enumerate(validated(_TASKS, document, name, TITLE), start=1):
        place, video = f"task {task.id or number}", _video(task, name, options)
        out.left_out["drafts"] += len(task.drafts)
        for annotation in task.annotations:
            if annotation.was_cancelled:
                out.left_out["skips"] += 1
                continue
            if earlier := ballots.get((video, annotation.labeller)):
                out.left_out["annotations that their author made again"] += 1
                if (earlier[1].updated_at or "") > (annotation.updated_at or ""):
                    continue
            ballots[video, annotation.labeller] = f"{place}, {annotation.labeller}", annotation
    for (video, labeller), (place, annotation) in ballots.items():
        stretches = [s for region in annotation.result for s in _stretches(region, out, options)]
        out.add(place, video, None, labeller=labeller)
        for stretch in stretches:
            out.add(place, video, stretch, labeller=labeller)
    return out.done()


def _video(task: Task, name: str, options: ReadOptions) -> str:
    data = {key: value for key, value in task.data.items() if isinstance(value, str)}
    files = [key for key, value in data.items() if MEDIA_SUFFIX.search(value.partition("?")[0])]
    guesses = ["video", "video_url", *(files if len(files) == 1 else [])]
    for key in [options.columns["video"]] if options.columns.get("video") else guesses:
        if key in data:
            return data[key]
    raise Question(
        f"{name}: task {task.id} does not say which of its fields is the video. "
        f"Choose one of {', '.join(list(data)[:20])} (--column video=FIELD).",
        {"video": list(data)},
    )


def _stretches(region: Region, out: Converted, options: ReadOptions) -> list[Stretch]:
    value = region.value
    if region.type == "timelinelabels":
        out.sheet.offers["fps"] = []
        if not (fps := options.fps):
            raise Question(
                f"{out.sheet.name} counts frames, and does not say at what rate. Give the "
                "frameRate of the Video tag in Label Studio, or 24 if it has none (--fps RATE).",
                out.sheet.offers,
            )
        return [
            (frame_ms(max(frames.start - 1, 0), fps), frame_ms(frames.end, fps), label)
            for frames in value.ranges
            for label in value.timelinelabels or [""]
        ]
    if region.type == "labels" and isinstance(value.start, float) and isinstance(value.end, float):
        start_ms, end_ms = round(value.start * 1000), round(value.end * 1000)
        return [(start_ms, end_ms, label) for label in value.labels or [""]]
    out.left_out["results that are no stretch of time"] += 1
    return []
