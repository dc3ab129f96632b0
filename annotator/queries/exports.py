"""The rows behind exports, for videos in the order of `by_name`, a batch of videos at a time."""

from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import chain, compress
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import QuerySet
from django.db.models.functions import Collate

from annotator.models import Ballot, BallotRevision, Instance, Project, Video
from annotator.queries.records import batches
from clipjury.algorithms.segments import Mark


class VideoRow(NamedTuple):
    id: int
    name: str
    group: str
    duration_ms: int | None
    width: int | None
    height: int | None
    side: str


class InstanceRow(NamedTuple):
    start_ms: int
    end_ms: int
    label: str
    support: int
    ballots: int
    ruled: bool


class RevisionRow(NamedTuple):
    labeller: str
    number: int
    marks: list[Mark[str]]
    status: str
    blind: bool
    imported: bool
    guideline_version: int
    submitted_at: datetime


def by_name(videos: QuerySet[Video]) -> Sequence[int]:
    """Their IDs, which are all that an export holds of them, in the order of Python's `sorted`."""
    name = Collate("name", "BINARY" if connection.vendor == "sqlite" else "C")
    return array("q", videos.order_by(name).values_list("pk", flat=True).iterator())


def _batches(video_ids: Sequence[int]) -> Iterator[list[VideoRow]]:
    for batch in batches(video_ids):
        rows = Video.objects.filter(pk__in=list(batch)).values_list(
            "id", "name", "group", "duration_ms", "media__width", "media__height", "side"
        )
        yield sorted(map(VideoRow._make, rows), key=lambda video: video.name)


def videos(video_ids: Sequence[int]) -> Iterator[VideoRow]:
    return chain.from_iterable(_batches(video_ids))


def _class_names(project: Project) -> dict[int, str]:
    return dict(project.classes.values_list("pk", "name"))


def instances(
    project: Project, video_ids: Sequence[int]
) -> Iterator[tuple[VideoRow, list[InstanceRow]]]:
    names = _class_names(project)
    for batch in _batches(video_ids):
        found = defaultdict(list)
        rows = Instance.objects.filter(video__in=[video.id for video in batch]).values_list(
            "video", "start_ms", "end_ms", "label_class", "support", "ballots", "ruled"
        )
        for video_id, start_ms, end_ms, class_id, support, voters, ruled in rows:
            row = InstanceRow(start_ms, end_ms, names[class_id], support, voters, ruled)
            found[video_id].append(row)
        yield from ((video, sorted(found[video.id])) for video in batch)


def ballots(
    project: Project, video_ids: Sequence[int]
) -> Iterator[tuple[str, int | None, dict[str, list[Mark[str]]]]]:
    """Each video's name, length and the ballots that count, by labeller."""
    names = _class_names(project)
    counted = Ballot.objects.filter(status=Ballot.Status.COUNTED, set_aside=False)
    for batch in _batches(video_ids):
        found: defaultdict[int, dict[str, list[Mark[str]]]] = defaultdict(dict)
        rows = counted.filter(video__in=[video.id for video in batch])
        for video_id, labeller, marks in rows.values_list("video", "labeller__username", "marks"):
            found[video_id][labeller] = [Mark(start, end, names[pk]) for start, end, pk in marks]
        for video in batch:
            yield video.name, video.duration_ms, dict(sorted(found[video.id].items()))


def revisions(project: Project, video_ids: Sequence[int]) -> Iterator[tuple[VideoRow, RevisionRow]]:
    """All that was ever handed in. A ballot's last revision is in today's classes."""
    names = _class_names(project)
    for batch in _batches(video_ids):
        some = [video.id for video in batch]
        held = Ballot.objects.filter(video__in=some).values_list(
            *("pk", "video", "labeller__username", "revision", "marks"),
            *("status", "set_aside", "video__excluded", "video__practice"),
        )
        history = BallotRevision.objects.filter(ballot__video__in=some).values_list(
            "ballot", "number", "marks", "blind", "imported", "guideline_version", "created_at"
        )
        by_ballot: defaultdict[int, list[Any]] = defaultdict(list)
        for ballot_id, *revision in history:
            by_ballot[ballot_id].append(revision)
        found = defaultdict(list)
        for ballot_id, video_id, labeller, last, last_marks, status, *flags in held:
            reasons = compress(("set_aside", "excluded", "practice"), flags)
            status = next(reasons, status)
            for number, marks, *rest in by_ballot[ballot_id]:
                marks, state = (last_marks, status) if number == last else (marks, "revised")
                named = [Mark(start, end, names[pk]) for start, end, pk in marks]
                found[video_id].append(RevisionRow(labeller, number, named, state, *rest))
        for video in batch:
            yield from ((video, row) for row in sorted(found[video.id]))
