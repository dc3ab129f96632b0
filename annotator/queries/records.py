"""All that the vote needs to know of a video, read for many videos in a fixed number of queries."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from django.db.models import Exists, OuterRef, QuerySet

from annotator.compiled import compiled
from annotator.models import (
    Assignment,
    Ballot,
    Membership,
    Project,
    Reference,
    Ruling,
    Sighting,
    Video,
)
from clipjury.algorithms import vote
from clipjury.algorithms.segments import Mark, reach_edges

BATCH = 500

T = TypeVar("T")


def batches(items: Sequence[T]) -> Iterator[Sequence[T]]:
    """Few enough for one query's parameters."""
    return (items[first : first + BATCH] for first in range(0, len(items), BATCH))


def of_project(project: Project, video: str = "video") -> Exists:
    """For a handful of rows among many videos. With a join, SQLite would start from the videos."""
    return Exists(Video.objects.filter(pk=OuterRef(video), project=project))


class Place(NamedTuple):
    """An assignment without its draft."""

    id: int
    labeller_id: int
    state: str
    sent_back: bool
    worked_ms: int


@dataclass
class Record:
    video: Video
    ballots: dict[int, list[Mark[int]]] = field(default_factory=dict)  # those that count
    places: list[Place] = field(default_factory=list)
    seen_by: set[int] = field(default_factory=set)
    rulings: list[Ruling] = field(default_factory=list)  # those in force, oldest first
    reference: list[Mark[int]] | None = None

    @cached_property
    def counted(self) -> list[list[Mark[int]]]:
        return [reach_edges(marks, self.video.duration_ms) for marks in self.ballots.values()]

    @property
    def ruled(self) -> list[vote.Ruling[int]]:
        return [vote.Ruling(r.start_ms, r.end_ms, r.label_class_id) for r in self.rulings]

    def outcome(self, project: Project) -> vote.Outcome[int]:
        ballots = list(self.ballots.values())
        return vote.vote(ballots, project.rules, self.video.duration_ms, self.ruled)


def records(video_ids: Sequence[int]) -> list[Record]:
    found = {video.pk: Record(video) for video in _videos(video_ids)}
    ids = list(found)
    for video_id, labeller_id, marks in _counted_ballots(ids):
        found[video_id].ballots[labeller_id] = marks
    for video_id, *place in _places(ids):
        found[video_id].places.append(Place(*place))
    for video_id, user_id in _sightings(ids):
        found[video_id].seen_by.add(user_id)
    for ruling in _rulings_in_force(ids):
        found[ruling.video_id].rulings.append(ruling)
    for video_id, marks in _references(ids):
        found[video_id].reference = marks
    return list(found.values())


def labeller_ids(project: Project) -> set[int]:
    """The members who are given videos."""
    return set(_labeller_ids(project))


@compiled
def _videos(ids: Sequence[int]) -> QuerySet[Video]:
    return Video.objects.filter(pk__in=ids)


@compiled
def _counted_ballots(ids: list[int]) -> QuerySet[Ballot, tuple[Any, ...]]:
    counted = Ballot.objects.filter(video__in=ids, status=Ballot.Status.COUNTED, set_aside=False)
    return counted.values_list("video", "labeller", "marks")


@compiled
def _places(ids: list[int]) -> QuerySet[Assignment, tuple[Any, ...]]:
    return Assignment.objects.filter(video__in=ids).values_list("video", *Place._fields)


@compiled
def _sightings(ids: list[int]) -> QuerySet[Sighting, tuple[int, int]]:
    return Sighting.objects.filter(video__in=ids).values_list("video", "user")


@compiled
def _rulings_in_force(ids: list[int]) -> QuerySet[Ruling]:
    return Ruling.objects.filter(video__in=ids, undone_at=None)


@compiled
def _references(ids: list[int]) -> QuerySet[Reference, tuple[Any, ...]]:
    return Reference.objects.filter(video__in=ids).values_list("video", "marks")


@compiled
def _labeller_ids(project: Project) -> QuerySet[Membership, int]:
    return Membership.objects.filter(project=project, labels=True).values_list("user", flat=True)
