"""What a build would hold if it were made now. Nothing here reads a video or writes a row."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

from annotator.models import Project, Video
from annotator.queries.builds import next_settings
from annotator.queries.derivation import histogram, length_bin
from clipjury.algorithms.groups import join_copies, last_sides
from clipjury.algorithms.split import drift, split
from clipjury.algorithms.windows import first_frames, sample_count
from clipjury.errors import ClipjuryError
from clipjury.formats.build import Manifest, store_path
from clipjury.formats.build_summary import (
    MAX_DRIFT_POINTS,
    ClassSummary,
    LeftOut,
    Mended,
    Settings,
    Summary,
)

# A fresh split costs the comparison with earlier runs, so it is offered only for a real gain.
WORTHWHILE_POINTS = 1


class Source(NamedTuple):
    """A video, as far as a build cares."""

    name: str
    id: int
    group: str
    side: str
    stage: str
    practice: bool
    playable: bool
    media_id: int
    sha256: str


class Row(NamedTuple):
    start_ms: int
    end_ms: int
    class_index: int


class Plan:
    def __init__(self, project: Project, settings: Settings) -> None:
        self.settings, self.sampling = settings, settings.sampling
        # A preview holds no lock. Read in this order, no instance names a class that is missing.
        instances = list(
            project.instances.values_list("video", "start_ms", "end_ms", "label_class")
        )
        self.disputes = project.disputes.count()
        named = {class_id for *_, class_id in instances}
        self.classes = [c for c in project.classes.all() if not c.merged_into_id or c.pk in named]
        videos = project.videos.values_list(*Source._fields[:-1], "media__sha256")
        # Sorted here, since databases order text differently.
        self.videos = sorted(map(Source._make, videos))
        self.group_of = join_copies((video.group, video.sha256) for video in self.videos)

        index_of = {each.pk: index for index, each in enumerate(self.classes)}
        self.table: defaultdict[int, list[Row]] = defaultdict(list)
        for video_id, start_ms, end_ms, class_id in sorted(instances):
            self.table[video_id].append(Row(start_ms, end_ms, index_of[class_id]))
        self.built = [video for video in self.videos if video.playable and self._rows(video)]

    def _rows(self, video: Source) -> list[Row]:
        """Its instances that are long enough for a sample."""
        least_ms = self.sampling.sample_ms
        return [row for row in self.table[video.id] if row.end_ms - row.start_ms >= least_ms]

    @cached_property
    def _sizes(self) -> dict[str, dict[int, tuple[int, int]]]:
        """Each group's (samples, instances) by class."""
        groups: defaultdict[str, dict[int, tuple[int, int]]] = defaultdict(dict)
        for video in self.built:
            sizes = groups[self.group_of[video.group]]
            for start_ms, end_ms, index in self._rows(video):
                samples, instances = sizes.get(index, (0, 0))
                samples += sample_count(end_ms - start_ms, self.sampling)
                sizes[index] = samples, instances + 1
        return dict(groups)

    @cached_property
    def _last_sides(self) -> Mapping[str, list[str]]:
        if self.settings.fresh_split:
            return {}
        return last_sides((self.group_of[video.group], video.side) for video in self.videos)

    @cached_property
    def sides(self) -> dict[str, str]:
        """By group."""
        previous = {group: sides[0] for group, sides in self._last_sides.items()}
        return split(self._sizes, self.settings.shares, previous, self.settings.seed)

    def side_of(self, video: Source) -> str:
        return self.sides.get(self.group_of[video.group], "")

    def moves(self) -> dict[str, list[int]]:
        """The videos whose last side changes, by their new one."""
        built = {video.id for video in self.built}
        moved = defaultdict(list)
        for video in self.videos:
            if video.id in built or video.side:
                side = self.side_of(video) or ("" if self.settings.fresh_split else video.side)
                if side != video.side:
                    moved[side].append(video.id)
        return moved

    def check(self) -> None:
        """Refuse a build that no model could be trained and scored on."""
        if not self.built:
            raise ClipjuryError(f"There are no samples to build from. {self._why_empty()}")
        if len(self._sizes) < 2:
            raise ClipjuryError(
                "There is nothing to validate on: every sample is in the group "
                f"{min(self._sizes)!r}, and a group is never split. Label a video of another "
                "group, or regroup these."
            )
        for side, doing in (("train", "train"), ("val", "validate")):
            if side not in self.sides.values():
                raise ClipjuryError(
                    f"There is nothing to {doing} on: all {len(self._sizes)} groups are on other "
                    f"sides. {self._way_to_both_sides()}"
                )

    def _way_to_both_sides(self) -> str:
        if max(self._groups_by_class().values()) == 1:
            return "No class is in two groups: label each class in more videos."
        other_way = "ask for a fresh split" if self._last_sides else "change the shares"
        return f"Label more videos, or {other_way}."

    def _groups_by_class(self) -> Counter[int]:
        return Counter(index for sizes in self._sizes.values() for index in sizes)

    def _why_empty(self) -> str:
        lengths = [
            row.end_ms - row.start_ms
            for video in self.videos
            if video.playable
            for row in self.table[video.id]
        ]
        if lengths:
            return (
                f"A sample is {self.sampling.sample_ms} ms and the longest instance is "
                f"{max(lengths)} ms. Choose a shorter sample."
            )
        if any(self.table.values()):
            return "The labelled videos have no footage yet. Add their files, under the same IDs."
        if self.disputes:
            return "The table is empty. Rule on the open disputes, or label more videos."
        return "The table is empty. Label some videos, close those that lack ballots, or import."

    def manifest(self) -> Manifest:
        videos = [
            {
                "name": video.name,
                "group": self.group_of[video.group],
                "side": self.side_of(video),
                "source_hash": video.sha256,
                "store": store_path(video.sha256),
                "instances": [
                    {**row._asdict(), "first_frames": first_frames(*row[:2], self.sampling)}
                    for row in self._rows(video)
                ],
            }
            for video in self.built
        ]
        classes = [each.name for each in self.classes]
        return Manifest.model_validate(
            {"classes": classes, "sampling": self.sampling, "videos": videos}
        )

    def summary(self) -> Summary:
        shares, names = self.settings.shares, [each.name for each in self.classes]
        samples = {side: dict.fromkeys(names, 0) for side in shares}
        instances = {side: dict.fromkeys(names, 0) for side in shares}
        for group, sizes in self._sizes.items():
            for index, (sample_total, instance_total) in sizes.items():
                samples[self.sides[group]][names[index]] += sample_total
                instances[self.sides[group]][names[index]] += instance_total
        videos, groups = Counter(map(self.side_of, self.built)), Counter(self.sides.values())
        drift_points = drift(self._sizes, self.sides, shares)
        rows = [row for video in self.built for row in self._rows(video)]
        return Summary(
            classes=self._classes(rows),
            samples=samples,
            instances=instances,
            videos={side: videos[side] for side in shares},
            groups={side: groups[side] for side in shares},
            lengths=histogram(Counter(length_bin(row.end_ms - row.start_ms) for row in rows)),
            drift_points=round(drift_points, 3),
            fresh_split_helps=self._fresh_split_helps(drift_points),
            mended=[
                Mended(group=group, was=sides, side=self.sides[group])
                for group, sides in sorted(self._last_sides.items())
                if len(sides) > 1 and group in self.sides
            ],
            left_out=self._left_out(rows),
        )

    def _classes(self, rows: list[Row]) -> list[ClassSummary]:
        groups = self._groups_by_class()
        length_ms: Counter[int] = Counter()
        for start_ms, end_ms, index in rows:
            length_ms[index] += end_ms - start_ms
        return [
            ClassSummary(
                id=each.pk,
                name=each.name,
                title=each.title,
                colour=each.colour,
                groups=groups[index],
                length_ms=length_ms[index],
            )
            for index, each in enumerate(self.classes)
        ]

    def _fresh_split_helps(self, drift_points: float) -> bool:
        if drift_points <= MAX_DRIFT_POINTS or not self._last_sides:
            return False
        fresh = split(self._sizes, self.settings.shares, seed=self.settings.seed)
        return drift(self._sizes, fresh, self.settings.shares) < drift_points - WORTHWHILE_POINTS

    def _left_out(self, rows: list[Row]) -> LeftOut:
        stages = Counter("practice" if video.practice else video.stage for video in self.videos)
        labelled = [video for video in self.videos if self.table[video.id]]
        uncapped = replace(self.sampling, max_samples=2**62)
        possible = sum(sample_count(row.end_ms - row.start_ms, uncapped) for row in rows)
        taken = sum(samples for sizes in self._sizes.values() for samples, _ in sizes.values())
        return LeftOut(
            disputes=self.disputes,
            unfinished_videos=sum(stages[stage] for stage in Video.UNFINISHED),
            videos_without_footage=sum(not video.playable for video in labelled),
            excluded_videos=stages[Video.Stage.EXCLUDED],
            practice_videos=stages["practice"],
            short_instances=sum(len(self.table[v.id]) for v in labelled if v.playable) - len(rows),
            capped_samples=possible - taken,
        )


def preview(project: Project, **chosen: Any) -> Summary:
    plan = Plan(project, next_settings(project, **chosen))
    plan.check()
    return plan.summary()
