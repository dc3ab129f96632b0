"""The exports that come from a project's labels as they are today."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any
from urllib.parse import quote

from django.db.models import Exists, OuterRef, QuerySet

from annotator import access, storage
from annotator.actions import sightings
from annotator.models import Ballot, Project, User, Video
from annotator.pipelines.streams import (
    Export,
    Members,
    encoded,
    file_pieces,
    note,
    withheld_note,
    zipped,
)
from annotator.queries import exports as rows
from annotator.queries.projects import classes
from annotator.queries.records import batches
from clipjury.formats import marks as marks_format
from clipjury.formats.kinetics import kinetics_lines
from clipjury.formats.paper import paper_lines, whole_seconds
from clipjury.formats.sheet import csv_lines
from clipjury.formats.spans import FIELDS
from clipjury.formats.table import table_lines
from clipjury.formats.times import seconds_text
from clipjury.formats.workbook import write_workbook

TABLE_EXTRAS = ("group", "support", "ballots", "ruled")
VIDEOS_HEADER = ("video", "group", "duration", "width", "height")
BALLOT_EXTRAS = ("revision", "status", "counts", "blind", "imported", "guideline", "submitted_at")

# Leaves room for a suffix within the 255 bytes that file systems allow a name.
MAX_FILE_NAME = 200


def _yes(flag: bool) -> str:
    return "yes" if flag else "no"


def _seconds(time_ms: int) -> float:
    return time_ms / 1000


def _in_table(project: Project) -> QuerySet[Video]:
    return project.videos.filter(excluded=False, practice=False)


def _shown(viewer: User | None, videos: QuerySet[Video]) -> Sequence[int]:
    video_ids = rows.by_name(videos)
    for batch in batches(video_ids):
        sightings.record(viewer, batch)
    return video_ids


def _voted(project: Project) -> QuerySet[Video]:
    return _in_table(project).filter(stage=Video.Stage.VOTED)


def _not_withheld(
    viewer: User | None, project: Project, videos: QuerySet[Video]
) -> tuple[Sequence[int], list[str]]:
    withheld = access.withheld(viewer, project)
    notes = withheld_note(videos.filter(pk__in=withheld).count())
    return _shown(viewer, videos.exclude(pk__in=withheld)), notes


def _labelled(viewer: User | None, project: Project) -> tuple[Sequence[int], list[str]]:
    return _not_withheld(viewer, project, _in_table(project).filter(ballots_counted__gt=0))


def _too_short(project: Project) -> list[str]:
    stretches = project.instances.filter(length_ms__lt=2000).values_list("start_ms", "end_ms")
    count = sum(whole_seconds(*stretch) is None for stretch in stretches.iterator())
    return note("Left out: instances too short to hold a whole second", count)


def _instances(viewer: User | None, project: Project) -> Iterator[tuple[Any, ...]]:
    """Rows under FIELDS and TABLE_EXTRAS."""
    voted = rows.instances(project, _shown(viewer, _voted(project)))
    return (
        (video.name, *row[:3], video.group, row.support, row.ballots, _yes(row.ruled))
        for video, own in voted
        for row in own
    )


def _videos(project: Project, seconds: Callable[[int], Any]) -> Iterator[tuple[Any, ...]]:
    return (
        (v.name, v.group, v.duration_ms and seconds(v.duration_ms), v.width, v.height)
        for v in rows.videos(rows.by_name(project.videos.all()))
    )


def table(viewer: User | None, project: Project) -> Export:
    return Export(encoded(table_lines(_instances(viewer, project), TABLE_EXTRAS)))


def paper(viewer: User | None, project: Project) -> Export:
    lines = paper_lines(row[:4] for row in _instances(viewer, project))
    return Export(encoded(lines), _too_short(project))


def marks(viewer: User | None, project: Project) -> Export:
    shown, notes = _labelled(viewer, project)
    return Export(encoded(marks_format.marks_lines(rows.ballots(project, shown))), notes)


def ballots(viewer: User | None, project: Project) -> Export:
    with_any = project.videos.filter(Exists(Ballot.objects.filter(video=OuterRef("pk"))))
    shown, notes = _not_withheld(viewer, project, with_any)

    def cells() -> Iterator[tuple[Any, ...]]:
        for video, row in rows.revisions(project, shown):
            flags = map(_yes, (row.status == Ballot.Status.COUNTED, row.blind, row.imported))
            submitted_at = row.submitted_at.isoformat(timespec="seconds")
            about = (row.number, row.status, *flags, row.guideline_version, submitted_at)
            ballot = video.name, video.duration_ms, {row.labeller: row.marks}
            yield from ((*mark, *about) for mark in marks_format.marks_rows([ballot]))

    return Export(encoded(csv_lines([*marks_format.HEADER, *BALLOT_EXTRAS], cells())), notes)


def videos(viewer: User | None, project: Project) -> Export:
    return Export(encoded(csv_lines(VIDEOS_HEADER, _videos(project, seconds_text))))


def activitynet(viewer: User | None, project: Project) -> Export:
    from clipjury.formats.activitynet import activitynet_lines

    voted = rows.instances(project, _shown(viewer, _voted(project)))
    entries = ((v.name, v.duration_ms, v.side, [row[:3] for row in own]) for v, own in voted)
    names = [each.name for each in classes(project)]
    return Export(encoded(activitynet_lines(names, entries)), _unsplit(project))


def kinetics(viewer: User | None, project: Project) -> Export:
    voted = rows.instances(project, _shown(viewer, _voted(project)))
    cells = ((video.name, *row[:3], video.side) for video, own in voted for row in own)
    cut = _voted(project).filter(offset_ms__gt=0).count()
    notes = _too_short(project) + _unsplit(project)
    notes += note("Videos whose times count from the part that screening kept", cut)
    return Export(encoded(kinetics_lines(cells)), notes)


def _unsplit(project: Project) -> list[str]:
    count = _voted(project).filter(side="").count()
    return note("Listed for training: videos that are in no build yet", count)


def elan(viewer: User | None, project: Project) -> Export:
    from clipjury.formats.elan import elan_document

    shown, notes = _labelled(viewer, project)

    def files() -> Members:
        taken: set[str] = set()
        for video in rows.ballots(project, shown):
            stem = quote(video[0], safe=" ")[:MAX_FILE_NAME]
            if stem.startswith(".") or stem.lower() in taken:  # hidden, or the same on Windows
                stem = f"({len(taken)}) {stem}"
            taken.add(stem.lower())
            yield f"{stem}.eaf", [elan_document(*video)]

    return Export(zipped(files()), notes)


def xlsx(viewer: User | None, project: Project) -> Export:
    shown, notes = _labelled(viewer, project)
    instances = (
        (video, _seconds(start_ms), _seconds(end_ms), *rest)
        for video, start_ms, end_ms, *rest in _instances(viewer, project)
    )
    marked = marks_format.marks_rows(rows.ballots(project, shown), _seconds)

    def pieces() -> Iterator[bytes]:
        with storage.scratch() as folder:
            pages = {
                "table": ((*FIELDS, *TABLE_EXTRAS), instances),
                "marks": (marks_format.HEADER, marked),
                "videos": (VIDEOS_HEADER, _videos(project, _seconds)),
            }
            write_workbook(folder / "labels.xlsx", pages)
            yield b""
            yield from file_pieces(folder / "labels.xlsx")

    stream = pieces()
    next(stream)  # a workbook can be refused as too long, which must come before the download
    return Export(stream, notes)
