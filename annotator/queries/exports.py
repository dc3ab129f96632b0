"""The rows behind exports, in the order of the videos given, a batch of videos at a time."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import datetime
from itertools import compress
from typing import Any, NamedTuple

from django.db.models import QuerySet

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
    video: str
    start_ms: int
    end_ms: int
    label: str
    group: str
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


def by_name(videos: QuerySet[Video]) -> list[VideoRow]:
    """Sorted here, since databases order text differently."""
    rows = videos.values_list(
        "id", "name", "group", "duration_ms", "media__width", "media__height", "side"
    )
    return sorted((VideoRow(*row) for row in rows), key=lambda video: video.name)


def class_names(project: Project) -> dict[int, str]:
    return dict(project.classes.values_list("pk", "name"))


def instances(project: Project, videos: Sequence[VideoRow]) -> Iterator[InstanceRow]:
    names = class_names(project)
    for batch in batches(videos):
        found = defaultdict(list)
        rows = Instance.objects.filter(video__in=[video.id for video in batch]).values_list(
            "video", "start_ms", "end_ms", "label_class", "support", "ballots", "ruled"
        )
        for row in rows:
            found[row[0]].append(row)
        for video in batch:
            for _, start_ms, end_ms, class_id, support, voters, ruled in sorted(found[video.id]):
                yield InstanceRow(
                    video.name,
                    start_ms,
                    end_ms,
                    names[class_id],
                    video.group,
                    support,
                    voters,
                    ruled,
                )


def ballots(
    project: Project, videos: Sequence[VideoRow]
) -> Iterator[tuple[str, int | None, dict[str, list[Mark[str]]]]]:
    """Each video's name, length and the ballots that count, by labeller."""
    names = class_names(project)
    counted = Ballot.objects.filter(status=Ballot.Status.COUNTED, set_aside=False)
    for batch in batches(videos):
        found: defaultdict[int, dict[str, list[Mark[str]]]] = defaultdict(dict)
        rows = counted.filter(video__in=[video.id for video in batch])
        for video_id, labeller, marks in rows.values_list("video", "labeller__username", "marks"):
            found[video_id][labeller] = [Mark(start, end, names[pk]) for start, end, pk in marks]
        for video in batch:
            yield video.name, video.duration_ms, dict(sorted(found[video.id].items()))


def revisions(
    project: Project, videos: Sequence[VideoRow]
) -> Iterator[tuple[VideoRow, RevisionRow]]:
    """All that was ever handed in. A ballot's last revision is in today's classes."""
    names = class_names(project)
    for batch in batches(videos):
        video_ids = [video.id for video in batch]
        held = Ballot.objects.filter(video__in=video_ids).values_list(
            *("pk", "video", "labeller__username", "revision", "marks"),
            *("status", "set_aside", "video__excluded", "video__practice"),
        )
        history = BallotRevision.objects.filter(ballot__video__in=video_ids).values_list(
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
