"""What is inside a build, less the videos that blindness keeps from the viewer."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, NamedTuple
from zlib import crc32

import numpy as np

from annotator import access
from annotator.models import Build, Project, User
from annotator.models.videos import MAX_MS
from annotator.queries import builds
from annotator.queries.build_plan import Plan
from annotator.queries.records import batches
from clipjury.formats.build import Manifest
from clipjury.formats.build_changes import Changes, compare


class Sample(NamedTuple):
    video: str
    first_frame: int
    side: str
    class_index: int


def withheld_names(viewer: User | None, project: Project) -> set[str]:
    """A build holds only voted videos, but one can be opened again afterwards."""
    return set(access.withheld(viewer, project).values_list("name", flat=True))


def video_ids(project: Project, names: Iterable[str]) -> dict[str, int]:
    """Of those that the project still has."""
    return {
        name: pk
        for batch in batches(sorted(set(names)))
        for name, pk in project.videos.filter(name__in=batch).values_list("name", "pk")
    }


def manifest_for(viewer: User | None, build: Build) -> tuple[Manifest, int]:
    """With how many videos were withheld from it."""
    manifest, hidden = builds.manifest(build), withheld_names(viewer, build.project)
    shown = [video for video in manifest.videos if video.name not in hidden]
    return manifest.model_copy(update={"videos": shown}), len(manifest.videos) - len(shown)


class Samples(Sequence[Sample]):
    """Those that match, for browsing: classes take turns, and so do each class's instances."""

    def __init__(
        self,
        manifest: Manifest,
        side: str = "",
        class_index: int | None = None,
        min_length_ms: int | None = None,
        below_length_ms: int | None = None,
    ) -> None:
        lengths = range(min_length_ms or 0, below_length_ms or MAX_MS + 1)
        self._instances = [
            (video, each)
            for video in manifest.videos
            if side in ("", video.side)
            for each in video.instances
            if class_index in (None, each.class_index) and each.end_ms - each.start_ms in lengths
        ]
        self._instances.sort(key=lambda pair: crc32(f"{pair[1].start_ms}{pair[0].name}".encode()))
        # Arrays, since a page needs only a few of what may be a million samples.
        counts = np.array([len(each.first_frames) for _, each in self._instances], dtype=int)
        classes = np.repeat([each.class_index for _, each in self._instances], counts)
        self._owners = np.repeat(np.arange(len(counts)), counts)
        self._nths = np.arange(len(classes)) - (counts.cumsum() - counts)[self._owners]
        by_class = np.lexsort((self._nths, classes))
        turns = np.arange(len(classes)) - np.searchsorted(classes[by_class], classes[by_class])
        self._order = by_class[np.argsort(turns, kind="stable")]

    def __len__(self) -> int:
        return len(self._order)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[each] for each in range(*index.indices(len(self)))]
        place = self._order[index]
        video, instance = self._instances[self._owners[place]]
        first_frame = instance.first_frames[self._nths[place]]
        return Sample(video.name, first_frame, video.side, instance.class_index)


def changes(build: Build, other: Build | None = None) -> Changes:
    """From one build to another, or to what its settings would give now."""
    old = builds.manifest(build)
    if other:
        return compare(old, builds.manifest(other))
    return compare(old, Plan(build.project, replace(build.chosen, fresh_split=False)).manifest())


def changes_for(viewer: User, build: Build, other: Build | None) -> tuple[Changes, int]:
    """With how many videos were withheld from them."""
    found, hidden = changes(build, other), withheld_names(viewer, build.project)
    shown = [change for change in found.videos if change.video not in hidden]
    return found._replace(videos=shown), len(found.videos) - len(shown)
