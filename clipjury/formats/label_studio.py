"""Label Studio's exports: JSON, JSON-MIN, CSV and TSV. Each submitted annotation is a ballot.

Timeline labels count frames from 1 with the last included, at a rate that the file does not hold.
Labels made on the audio track are in seconds. In a project with neither, a choice is the class of
its whole video.
"""

from typing import Annotated, Any

from pydantic import BaseModel, Field, TypeAdapter, ValidationError

from clipjury.errors import ClipjuryError
from clipjury.formats.converted import Converted, Stretch, validated
from clipjury.formats.options import Question, ReadOptions
from clipjury.formats.sheet import Sheet
from clipjury.formats.times import frame_ms
from clipjury.formats.video_names import MEDIA_SUFFIX, VideoNames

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
    labels: list[str] | None = None
    choices: list[Any] = []

    @property
    def in_seconds(self) -> tuple[float, float] | None:
        if self.labels is None or not (
            isinstance(self.start, float) and isinstance(self.end, float)
        ):
            return None
        return self.start, self.end


class Region(BaseModel):
    value: Value = Value()


class Person(BaseModel):
    id: int | None = None
    email: str | None = None


class Annotation(BaseModel):
    completed_by: int | str | Person | None = Field(None, union_mode="left_to_right")  # "2" is 2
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
_LIST = TypeAdapter(list[Any])


def read_rows(sheet: Sheet, options: ReadOptions) -> Sheet:
    """CSV and TSV have the records of JSON-MIN, with each list of regions as JSON in a cell."""
    of_regions = {at for row in sheet.rows for at, cell in enumerate(row.cells) if cell[:2] == "[{"}
    names, records = [name.lower() for name in sheet.header], []
    for line, cells in sheet.rows:
        try:
            regions = {names[at]: _LIST.validate_json(cells[at] or "[]") for at in of_regions}
        except ValidationError:
            sheet.problems.append((line, "Its labels are not a list in sound JSON."))
        else:
            records.append(dict(zip(names, cells, strict=True)) | regions)
    sheet.refuse_problems()
    return read(records, sheet.name, options)


def _task_of(record: dict[str, Any]) -> dict[str, Any]:
    """A flat record is one annotation, or a task that has none. Skips have no record."""
    lists = [value for value in record.values() if isinstance(value, list)]
    annotation = {
        "completed_by": record.get("annotator") or None,
        "result": [{"value": each} for some in lists for each in some if isinstance(each, dict)],
        "updated_at": record.get("updated_at"),
    }
    annotations = [annotation] if record.get("annotation_id") else []
    return {"id": record.get("id") or None, "data": record, "annotations": annotations}


def read(document: list[Any], name: str, options: ReadOptions) -> Sheet:
    is_flat = all(isinstance(each, dict) and "annotation_id" in each for each in document)
    document = [_task_of(record) for record in document] if is_flat else document
    out = Converted(name, TITLE, by_labeller=True)
    ballots: dict[tuple[str, str], tuple[str, Annotation]] = {}
    for number, task in enumerate(validated(_TASKS, document, name, TITLE), start=1):
        place, video = f"task {task.id or number}", _video(task, out.sheet, options)
        out.left_out["tasks that nobody annotated"] += not task.annotations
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
    values = [region.value for _, annotation in ballots.values() for region in annotation.result]
    is_timed = any(value.ranges or value.in_seconds for value in values)
    # Else every annotation would become a ballot that says "nothing here".
    if ballots and (values or is_flat) and not (is_timed or any(v.choices for v in values)):
        raise ClipjuryError(
            f"{name} has no labels on a timeline or an audio track. Boxes cannot be read, and "
            "choices for whole videos only from Label Studio's full JSON export."
        )
    names = VideoNames(options.videos)
    for (video, labeller), (place, annotation) in ballots.items():
        out.add(place, video, None, labeller=labeller)
        for region in annotation.result:
            stretches = (
                _stretches(region.value, out, options)
                if is_timed
                else _throughout(region.value, video, names, name)
            )
            out.left_out["results that are no stretch of time"] += not stretches
            for stretch in stretches:
                out.add(place, video, stretch, labeller=labeller)
    return out.done()


def _video(task: Task, sheet: Sheet, options: ReadOptions) -> str:
    data = {key: value for key, value in task.data.items() if isinstance(value, str)}
    files = [key for key, value in data.items() if MEDIA_SUFFIX.search(value.partition("?")[0])]
    guesses = ["video", "video_url", *(files if len(files) == 1 else [])]
    chosen = options.columns.get("video")
    key = next((key for key in ([chosen] if chosen else guesses) if key in data), None)
    if chosen or key is None:  # a choice stays on offer, or the page would forget it
        sheet.offers["video"] = list(data)
    if key is None:
        raise Question(
            f"{sheet.name}: task {task.id} does not say which of its fields is the video. "
            f"Choose one of {', '.join(list(data)[:20])} (--column video=FIELD).",
            sheet.offers,
        )
    return data[key]


def _throughout(value: Value, video: str, names: VideoNames, name: str) -> list[Stretch]:
    if not (duration_ms := names.duration_ms(video)):
        raise ClipjuryError(
            f"{name} gives a class to each whole video, and so needs their lengths. Add the videos "
            f"to a project first, and wait until they are ready: {video[:200]!r} is not."
        )
    return [(0, duration_ms, str(choice)) for choice in value.choices]


def _stretches(value: Value, out: Converted, options: ReadOptions) -> list[Stretch]:
    if value.ranges:
        out.sheet.offers["fps"] = []
        if not (fps := options.fps):
            raise Question(
                f"{out.sheet.name} counts frames, and does not say at what rate. Give the "
                "frameRate of the Video tag in Label Studio's labelling config, or 24 if it has "
                "none, whatever the videos' own rate (--fps RATE).",
                out.sheet.offers,
            )
        return [
            (frame_ms(max(frames.start - 1, 0), fps), frame_ms(frames.end, fps), label)
            for frames in value.ranges
            for label in value.timelinelabels or [""]
        ]
    if seconds := value.in_seconds:
        start_ms, end_ms = (round(time_s * 1000) for time_s in seconds)
        return [(start_ms, end_ms, label) for label in value.labels or [""]]
    return []
