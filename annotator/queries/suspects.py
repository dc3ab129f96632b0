"""The labels that a model doubts, and the stretches that it is asked about."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from django.db.models import Exists, F, Model, OuterRef, Q, QuerySet

from annotator.models import Dispute, Instance, Job, Prediction, Project, Ruling, Suspect, Video
from clipjury.algorithms.segments import Mark, normalise


class Surveyed(NamedTuple):
    """A voted video with its instances and unmarked time, or one that is still to be labelled."""

    video: Video
    instances: list[Mark[int]]
    unmarked: list[tuple[int, int]]


def _at_its_middle(model: type[Model]) -> QuerySet:
    middle_ms = (OuterRef("start_ms") + OuterRef("end_ms")) / 2
    rows = model._default_manager.filter(video=OuterRef("video"))
    return rows.filter(start_ms__lte=middle_ms, end_ms__gt=middle_ms)


def queue(project: Project) -> QuerySet[Suspect]:
    """Those that the table still says and that no lead has ruled on, the surest first.

    Keeping a label is a ruling too, so no later check brings it back. The test side stays out,
    even if a video has moved there since.
    """
    instances = _at_its_middle(Instance)
    still_labelled = Exists(instances.filter(label_class=OuterRef("label_class")))
    still_unmarked = Q(label_class=None) & ~Exists(instances) & ~Exists(_at_its_middle(Dispute))
    ruled = Exists(_at_its_middle(Ruling).filter(undone_at=None, imported=False))
    return (
        project.suspects.filter(still_labelled | still_unmarked, ~ruled)
        .filter(video__stage=Video.Stage.VOTED, video__practice=False)
        .filter(predicted_class__merged_into=None)
        .exclude(video__side="test")
        .select_related("video", "label_class", "predicted_class")
        .order_by("-margin", "id")
    )


def is_correction(video: Video, start_ms: int, end_ms: int, class_id: int | None) -> bool:
    """Would this ruling change a label that a model has contradicted?"""
    middle_ms = (start_ms + end_ms) // 2
    there = Q(video=video, start_ms__lte=middle_ms, end_ms__gt=middle_ms)
    contradicted = (
        Suspect.objects.filter(there).exists()
        or Prediction.objects.filter(there).exclude(predicted=F("actual")).exists()
    )
    label = Instance.objects.filter(there).values_list("label_class", flat=True)
    return contradicted and label.first() != class_id


def latest_check(project: Project) -> Job | None:
    return project.jobs.filter(kind=Job.Kind.SURVEY).order_by("id").last()


def ordered_videos(project: Project) -> QuerySet[Video]:
    return project.videos.filter(promise__gt=0)


def to_survey(project: Project, unlabelled_too: bool) -> Iterator[Surveyed]:
    tested = project.videos.filter(side="test").values("group")
    stages = [Video.Stage.VOTED, *([Video.Stage.OPEN] if unlabelled_too else [])]
    videos = project.videos.filter(playable=True, practice=False, stage__in=stages)
    instances, taken = defaultdict(list), defaultdict(list)
    for video_id, *mark in project.instances.values_list(
        "video", "start_ms", "end_ms", "label_class"
    ):
        instances[video_id].append(Mark(*mark))
        taken[video_id].append(Mark(mark[0], mark[1], 0))
    for video_id, start_ms, end_ms in project.disputes.values_list("video", "start_ms", "end_ms"):
        taken[video_id].append(Mark(start_ms, end_ms, 0))
    for video in videos.exclude(group__in=tested).select_related("media").order_by("id"):
        edges = [0, *(ms for mark in normalise(taken[video.pk]) for ms in mark[:2])]
        gaps = list(zip(edges[::2], [*edges[1::2], video.duration_ms or 0], strict=True))
        yield Surveyed(video, sorted(instances[video.pk]), gaps)
