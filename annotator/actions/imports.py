"""Labels from a file. An import applies whole or not at all, and a second time changes nothing."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from django.db import transaction
from django.utils import timezone

from annotator.actions import accounts
from annotator.actions.ballots import store_ballots
from annotator.actions.groups import regroup
from annotator.actions.revote import changing
from annotator.actions.videos import checked_video_name
from annotator.models import Assignment, Ballot, Project, Reference, Ruling, User, Video
from annotator.models.videos import MAX_MS
from annotator.queries.projects import classes, user_named
from annotator.queries.records import batches, records
from clipjury.algorithms.segments import Mark, clip, normalise
from clipjury.errors import ClipjuryError
from clipjury.formats.marks import VideoMarks
from clipjury.formats.table import Table
from clipjury.formats.times import clock_text


@dataclass
class Imported:
    kind: str  # "ballots", "rulings" or "references"
    videos: int = 0
    without_footage: int = 0
    new: int = 0
    replaced: int = 0
    unchanged: int = 0

    def __str__(self) -> str:
        text = (
            f"{self.kind.capitalize()} on {self.videos} videos: {self.new} new, "
            f"{self.replaced} replaced, {self.unchanged} unchanged."
        )
        if self.without_footage:
            text += f" {self.without_footage} of the videos have no footage here yet."
        return text


def import_labels(
    author: User | None,
    project: Project,
    labels: Mapping[str, VideoMarks] | Table,
    close: bool = False,
    reference: bool = False,
) -> Imported:
    if isinstance(labels, Table):
        return _import_table(author, project, labels, reference)
    if reference:
        raise ClipjuryError("A reference is a table, and this file has a labeller column.")
    return _import_marks(project, labels, close)


def _import_marks(project: Project, labels: Mapping[str, VideoMarks], close: bool) -> Imported:
    report = Imported("ballots")
    named = (
        (mark.label, video.line)
        for video in labels.values()
        for marks in video.ballots.values()
        for mark in marks
    )
    class_ids = _class_ids(project, named)
    with _changing_named(project, list(labels), report) as videos:
        names = sorted({name for video in labels.values() for name in video.ballots})
        users = {name: user_named(name) or accounts.create_user(name) for name in names}
        for batch in batches(list(labels)):
            ballots = []
            for name in batch:
                video, given = videos[name], labels[name]
                _take_duration(video, given)
                for labeller, marks in given.ballots.items():
                    ballot = Ballot(video_id=video.pk, labeller_id=users[labeller].pk)
                    ballot.marks = _on_video(video, marks, class_ids, given.line)
                    ballots.append(ballot)
            _store(project, ballots, report)
            if close:
                _close([videos[name].pk for name in batch], project)
    return report


def _take_duration(video: Video, given: VideoMarks) -> None:
    """Footage knows its own length better than a file of labels does."""
    if not video.playable and given.duration_ms not in (None, video.duration_ms):
        video.duration_ms = min(given.duration_ms or 0, MAX_MS)
        video.save(update_fields=["duration_ms"])


def _store(project: Project, ballots: list[Ballot], report: Imported) -> None:
    held = Ballot.objects.filter(video__in={ballot.video_id for ballot in ballots})
    earlier = {(ballot.video_id, ballot.labeller_id): ballot for ballot in held}
    changed = []
    for ballot in ballots:
        old = earlier.get((ballot.video_id, ballot.labeller_id))
        ballot.status = Ballot.Status.COUNTED
        if old and (old.status, old.marks) == (ballot.status, ballot.marks):
            report.unchanged += 1
            continue
        report.replaced += old is not None
        report.new += old is None
        ballot.revision, ballot.blind = (old.revision + 1, old.blind) if old else (1, True)
        changed.append(ballot)
    store_ballots(project, changed, imported=True)
    Assignment.objects.bulk_create(
        [
            Assignment(
                video_id=ballot.video_id,
                labeller_id=ballot.labeller_id,
                state=Assignment.State.SUBMITTED,
                draft=ballot.marks,
            )
            for ballot in changed
        ],
        update_conflicts=True,
        unique_fields=["video", "labeller"],
        update_fields=["state", "draft", "sent_back"],
    )


def _close(video_ids: list[int], project: Project) -> None:
    """Have those that are short of ballots voted on with what they have."""
    by_count = defaultdict(list)
    for record in records(video_ids):
        override = record.video.ballots_override
        if len(record.ballots) < (project.labellers if override is None else override):
            by_count[len(record.ballots)].append(record.video.pk)
    for count, short in by_count.items():
        Video.objects.filter(pk__in=short).update(ballots_override=count)


def _import_table(author: User | None, project: Project, table: Table, reference: bool) -> Imported:
    report = Imported("references" if reference else "rulings")
    class_ids = _class_ids(project, ((row.label, row.line) for row in table.rows))
    names = list(dict.fromkeys(row.video for row in table.rows))
    with _changing_named(project, names, report) as videos:
        marks: defaultdict[int, list[Mark[int]]] = defaultdict(list)
        for row in table.rows:
            video, mark = videos[row.video], Mark(row.start_ms, row.end_ms, row.label)
            marks[video.pk] += _on_video(video, [mark], class_ids, row.line)
            if (group := row.extra.get("group")) and video.group == video.name != group:
                video.group = video.given_group = checked_video_name(group)
                video.save(update_fields=["group", "given_group"])
        regroup(project, project.videos.filter(name__in=names).exclude(given_group=""))
        for batch in batches(list(marks)):
            given = {video_id: normalise(marks[video_id]) for video_id in batch}
            if reference:
                _store_references(given, report)
            else:
                _store_rulings(author, given, report)
                _close(list(batch), project)
    return report


def _store_references(given: dict[int, list[Mark[int]]], report: Imported) -> None:
    earlier = dict(Reference.objects.filter(video__in=given).values_list("video", "marks"))
    Reference.objects.bulk_create(
        [Reference(video_id=pk, marks=given[pk]) for pk in _changed(given, earlier, report)],
        update_conflicts=True,
        unique_fields=["video"],
        update_fields=["marks"],
    )


def _store_rulings(
    author: User | None, given: dict[int, list[Mark[int]]], report: Imported
) -> None:
    """A video's rows take the place of those that an earlier table gave it."""
    imported = Ruling.objects.filter(video__in=given, imported=True, undone_at=None)
    earlier = defaultdict(list)
    for video_id, *mark in imported.values_list("video", "start_ms", "end_ms", "label_class"):
        earlier[video_id].append(Mark(*mark))
    changed = _changed(given, earlier, report)
    imported.filter(video__in=changed).update(undone_by=author, undone_at=timezone.now())
    Ruling.objects.bulk_create(
        Ruling(
            video_id=video_id,
            start_ms=start_ms,
            end_ms=end_ms,
            label_class_id=class_id,
            author=author,
            imported=True,
        )
        for video_id in changed
        for start_ms, end_ms, class_id in given[video_id]
    )


def _changed(
    given: Mapping[int, list[Mark[int]]], earlier: Mapping[int, list[Mark[int]]], report: Imported
) -> list[int]:
    changed = [pk for pk, marks in given.items() if marks != earlier.get(pk)]
    report.unchanged += len(given) - len(changed)
    report.replaced += sum(pk in earlier for pk in changed)
    report.new += sum(pk not in earlier for pk in changed)
    return changed


@contextmanager
def _changing_named(
    project: Project, names: Sequence[str], report: Imported
) -> Iterator[dict[str, Video]]:
    """Lock the named videos, making those that are unknown: their footage can come later."""
    with transaction.atomic():
        known = set(project.videos.filter(name__in=names).values_list("name", flat=True))
        unknown = (checked_video_name(name) for name in names if name not in known)
        Video.objects.bulk_create(
            (Video(project=project, name=name, group=name) for name in unknown),
            ignore_conflicts=True,
        )
        with changing(project, project.videos.filter(name__in=names)):
            videos = {video.name: video for video in project.videos.filter(name__in=names)}
            report.videos = len(videos)
            report.without_footage = sum(video.media_id is None for video in videos.values())
            yield videos


def _class_ids(project: Project, named: Iterator[tuple[str, int]]) -> dict[str, int]:
    """The ID for each class that the file names, in any letter case."""
    ours = classes(project)
    by_name = {each.name.casefold(): each.pk for each in ours}
    first_lines: dict[str, int] = {}
    for name, line in named:
        first_lines[name] = min(line, first_lines.get(name, line))
    if unknown := [name for name in first_lines if name.casefold() not in by_name]:
        listed = ", ".join(f"{name!r} (from line {first_lines[name]})" for name in unknown[:20])
        raise ClipjuryError(
            f"{project} has no class called {listed}. Its classes are "
            f"{', '.join(each.name for each in ours)}. Add the class, or map it (--class OLD=NEW)."
        )
    return {name: by_name[name.casefold()] for name in first_lines}


def _on_video(
    video: Video, marks: Sequence[Mark[str]], class_ids: Mapping[str, int], line: int
) -> list[Mark[int]]:
    """Cut at the video's end. A mark wholly past it means the wrong video or the wrong unit."""
    end_ms = video.duration_ms or MAX_MS
    if late := [mark for mark in marks if mark.start_ms >= end_ms]:
        raise ClipjuryError(
            f"Video {video.name!r} (from line {line}) has a mark that starts at "
            f"{clock_text(late[0].start_ms)}, after its end at {clock_text(end_ms)}. "
            "Check that the times are in seconds."
        )
    return normalise(clip((Mark(*m[:2], class_ids[m.label]) for m in marks), 0, end_ms))
