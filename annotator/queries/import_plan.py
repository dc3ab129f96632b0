"""What an import would change, worked out before any lock is taken."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from django.template.defaultfilters import pluralize

from annotator import access
from annotator.models import Ballot, LabelClass, Project, User, Video
from annotator.models.projects import MAX_CLASSES, MAX_LABELLERS
from annotator.models.videos import MAX_MS
from annotator.names import checked_name
from annotator.queries import imports as held
from annotator.queries.projects import classes
from annotator.queries.records import batches
from clipjury.algorithms.segments import Mark, clip, normalise
from clipjury.errors import ClipjuryError
from clipjury.formats.marks import VideoMarks
from clipjury.formats.paper import whole_seconds
from clipjury.formats.spans import folded
from clipjury.formats.table import Table, video_groups
from clipjury.formats.times import clock_text

MAX_NEW_ACCOUNTS = 5000
OVERRUN_MS = 1000  # an end that is given in whole seconds may pass the video's by this much

Labels = Mapping[str, VideoMarks] | Table


@dataclass
class Imported:
    kind: str  # "ballots", "rulings" or "references"
    videos: int = 0
    without_footage: int = 0
    # Ballots are counted singly; rulings and references by the video.
    new: int = 0
    replaced: int = 0
    unchanged: int = 0
    withheld: int = 0  # whether these are the same as before would tell what is on them
    closed: int = 0
    short: int = 0  # videos that still lack ballots, and so stay out of the table
    overrun: int = 0  # videos on which a mark is cut, well past their end
    downloads: int = 0
    new_videos: list[str] = field(default_factory=list)
    new_classes: list[str] = field(default_factory=list)
    new_accounts: list[str] = field(default_factory=list)

    def __str__(self) -> str:
        further = {
            "Videos with no footage here yet": self.without_footage,
            "Voted on with too few ballots": self.closed,
            "Short of ballots, and so not in the table": self.short,
            "Videos with a mark that is cut at their end": self.overrun,
            "Withheld, so not compared for you": self.withheld,
            "New classes": len(self.new_classes),
            "New accounts, which cannot log in": len(self.new_accounts),
            "Downloads queued": self.downloads,
        }
        return " ".join(
            [
                f"{self.kind.capitalize()} on {self.videos:,} video{pluralize(self.videos)}: "
                f"{self.new:,} new, {self.replaced:,} replaced, {self.unchanged:,} unchanged.",
                *(f"{title}: {count:,}." for title, count in further.items() if count),
            ]
        )


@dataclass
class Change:
    """To one video. A table's rows are under the labeller ""."""

    marks: dict[str, list[Mark[int]]] = field(default_factory=dict)
    duration_ms: int | None = None
    group: str = ""
    close: bool = False


@dataclass
class Plan:
    report: Imported
    changes: dict[str, Change] = field(default_factory=dict)
    # Until they are made, the report's new classes are -1, -2 and so on.
    class_ids: dict[str, int] = field(default_factory=dict)
    downloads: Sequence[str] = ()

    @property
    def rows(self) -> int:
        """A measure of the writing that it takes: its ballots and their marks."""
        return sum(1 + len(own) for each in self.changes.values() for own in each.marks.values())


def plan(
    author: User | None,
    project: Project,
    labels: Labels,
    close: bool = False,
    reference: bool = False,
    new_classes: Sequence[str] = (),
    downloads: Sequence[str] = (),
) -> Plan:
    table, given = (labels, _of_table(labels)) if isinstance(labels, Table) else (None, labels)
    if reference:
        given = {name: _as_reference(name, video) for name, video in given.items()}
    report = Imported("references" if reference else "rulings" if table else "ballots", len(given))
    planner = _Planner(author, project, report, given, new_classes, table, close)
    for batch in batches(list(given)):
        planner.compare({name: given[name] for name in batch})
    planner.plan.downloads = held.never_fetched(project, downloads) if downloads else ()
    report.downloads = len(planner.plan.downloads)
    return planner.plan


def _of_table(table: Table) -> dict[str, VideoMarks]:
    videos: dict[str, VideoMarks] = {}
    for row in table.rows:
        if row.video not in videos:
            videos[row.video] = VideoMarks(table.durations_ms.get(row.video), {"": []}, row.line)
        videos[row.video].ballots[""].append(Mark(row.start_ms, row.end_ms, row.label))
    return videos


def _as_reference(name: str, video: VideoMarks) -> VideoMarks:
    if len(video.ballots) != 1:
        raise ClipjuryError(
            f"A reference is one answer for a video, and {name!r} has those of "
            f"{', '.join(list(video.ballots)[:5])}. Leave out all labellers but one."
        )
    (marks,) = video.ballots.values()
    return video._replace(ballots={"": marks})


class _Planner:
    def __init__(
        self,
        author: User | None,
        project: Project,
        report: Imported,
        given: Mapping[str, VideoMarks],
        new_classes: Sequence[str],
        table: Table | None,
        close: bool,
    ) -> None:
        self.project, self.report, self.close = project, report, close
        self.coarse = bool(table and table.whole_seconds)
        self.groups = video_groups(table.rows) if table else {}
        ballots = [ballot for video in given.values() for ballot in video.ballots.items()]
        labels = {mark.label for _, marks in ballots for mark in marks}
        self.plan = Plan(report, class_ids=self._class_ids(labels, new_classes))
        labellers = sorted({name for name, _ in ballots} - {""})
        self.user_ids = held.user_ids(labellers)
        report.new_accounts = [
            checked_name(name, "A person's name", User, "username")
            for name in labellers
            if name not in self.user_ids
        ]
        if len(report.new_accounts) > MAX_NEW_ACCOUNTS:
            raise ClipjuryError(
                f"The file names more than {MAX_NEW_ACCOUNTS:,} new labellers. "
                "Check which column is taken for the labeller."
            )
        self.all_withheld = access.withheld(author, project).values_list("pk", flat=True)

    def _class_ids(self, labels: Iterable[str], new_classes: Sequence[str]) -> dict[str, int]:
        ours = classes(self.project)
        if len(ours) + len(new_classes) > MAX_CLASSES:
            raise ClipjuryError(
                f"A project can have at most {MAX_CLASSES} classes, and this would add "
                f"{len(new_classes):,} to its {len(ours)}. Leave some out."
            )
        ids = {folded(each.name): each.pk for each in ours}
        for name in new_classes:
            self.report.new_classes.append(checked_name(name, "A class's name", LabelClass, "name"))
            ids[folded(name)] = -len(self.report.new_classes)
        if unknown := sorted(label for label in labels if folded(label) not in ids):
            raise ClipjuryError(f"{self.project} has no class called {unknown[0]!r}.")
        return {label: ids[folded(label)] for label in labels}

    def compare(self, given: Mapping[str, VideoMarks]) -> None:
        videos = held.videos_named(self.project, list(given))
        video_ids = [video.id for video in videos.values()]
        earlier = self._earlier(video_ids)
        self.withheld = set(self.all_withheld.filter(pk__in=video_ids))
        for name, labels in given.items():
            if not (video := videos.get(name)):
                self.report.new_videos.append(checked_name(name, "A video's ID", Video, "name"))
                video = held.HeldVideo(0, None, False, False, True, self.project.labellers)
            self.report.without_footage += not video.has_footage
            change = self._change(name, video, labels, earlier)
            if change.marks or change.duration_ms or change.group or change.close:
                self.plan.changes[name] = change

    def _earlier(self, video_ids: list[int]) -> Mapping[tuple[int, int], list[held.Marks]]:
        """By video and labeller: whatever the file may say that would be no news. An empty list
        is something that the file replaces, whatever it says."""
        if self.report.kind == "ballots":
            return {
                key: [ballot.marks] if ballot.status == Ballot.Status.COUNTED else []
                for key, ballot in held.ballots(video_ids).items()
            }
        if self.report.kind == "references":
            return {(pk, 0): [marks] for pk, marks in held.references(video_ids).items()}
        same = defaultdict(list)
        for video_id, marks in held.imported_rulings(video_ids).items():
            same[video_id, 0].append(marks)
        for video_id, marks in held.instances(video_ids).items():
            same[video_id, 0] += [marks, _coarsened(marks)] if self.coarse else [marks]
        return same

    def _change(
        self,
        name: str,
        video: held.HeldVideo,
        labels: VideoMarks,
        earlier: Mapping[tuple[int, int], list[held.Marks]],
    ) -> Change:
        if len(labels.ballots) > MAX_LABELLERS:
            raise ClipjuryError(f"{name!r} has more than {MAX_LABELLERS} labellers.")
        change, report = Change(), self.report
        # Footage knows its own length better than a file of labels does.
        if not video.playable and labels.duration_ms != video.duration_ms:
            change.duration_ms = labels.duration_ms
        if video.has_own_group and (group := self.groups.get(name, name)) != name:
            change.group = checked_name(group, "A group's name", Video, "group")
        end_ms = change.duration_ms or video.duration_ms or MAX_MS
        owed = video.ballots_owed
        for labeller, marks in labels.ballots.items():
            own = self._on_video(name, marks, end_ms)
            before = earlier.get((video.id, self.user_ids.get(labeller, 0)))
            is_same = any(own == clip(each, 0, end_ms) for each in before or ())
            if not is_same:
                change.marks[labeller] = own
            owed -= not before
            if video.id in self.withheld and before is not None:
                report.withheld += 1
            else:
                report.new += before is None
                report.unchanged += is_same
                report.replaced += before is not None and not is_same
        ends_ms = (marks[-1].end_ms for marks in labels.ballots.values() if marks)
        report.overrun += max(ends_ms, default=0) > end_ms + OVERRUN_MS
        if report.kind == "rulings":
            change.close = bool(change.marks)
        elif report.kind == "ballots" and owed > 0:
            change.close = self.close
            report.closed += self.close
            report.short += not self.close
        return change

    def _on_video(self, name: str, marks: Sequence[Mark[str]], end_ms: int) -> held.Marks:
        """Cut at the video's end. A mark wholly past it means the wrong video or unit."""
        if marks and (start_ms := max(marks).start_ms) >= end_ms:
            raise ClipjuryError(
                f"Video {name!r} has a mark that starts at {clock_text(start_ms)}, after its end "
                f"at {clock_text(end_ms)}. Check the unit or the frame rate of the times."
            )
        ids = self.plan.class_ids
        return normalise(Mark(start, min(end, end_ms), ids[label]) for start, end, label in marks)


def _coarsened(marks: held.Marks) -> held.Marks:
    """As a format with whole seconds holds them."""
    return normalise(
        Mark(seconds[0] * 1000, (seconds[1] + 1) * 1000, mark.label)
        for mark in marks
        if (seconds := whole_seconds(mark.start_ms, mark.end_ms))
    )
