"""The exports that come from a project's labels as they are today."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any
from urllib.parse import quote

from django.db.models import Exists, OuterRef, QuerySet

from annotator import access, storage
from annotator.actions import sightings
from annotator.models import Ballot, Project, User, Video
from annotator.pipelines.streams import Export, encoded, file_pieces, zipped
from annotator.queries import exports as rows
from annotator.queries.projects import classes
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


def _in_table(project: Project) -> QuerySet[Video]:
    return project.videos.filter(excluded=False, practice=False)


def _shown(viewer: User | None, videos: QuerySet[Video]) -> list[rows.VideoRow]:
    shown = rows.by_name(videos)
    sightings.record(viewer, (video.id for video in shown))
    return shown


def _voted(viewer: User | None, project: Project) -> list[rows.VideoRow]:
    return _shown(viewer, _in_table(project).filter(stage=Video.Stage.VOTED))


def _not_withheld(
    viewer: User | None, project: Project, videos: QuerySet[Video]
) -> tuple[list[rows.VideoRow], list[str]]:
    withheld = access.withheld(viewer, project)
    count = videos.filter(pk__in=withheld).count()
    notes = [f"Withheld: {count} videos that you hold or could still be given."] if count else []
    return _shown(viewer, videos.exclude(pk__in=withheld)), notes


def _labelled(viewer: User | None, project: Project) -> tuple[list[rows.VideoRow], list[str]]:
    return _not_withheld(viewer, project, _in_table(project).filter(ballots_counted__gt=0))


def _too_short(project: Project) -> list[str]:
    stretches = project.instances.filter(length_ms__lt=2000).values_list("start_ms", "end_ms")
    count = sum(whole_seconds(*stretch) is None for stretch in stretches.iterator())
    return [f"Left out: {count} instances too short to hold a whole second."] if count else []


def table(viewer: User | None, project: Project) -> Export:
    instances = rows.instances(project, _voted(viewer, project))
    cells = ((*row[:-1], _yes(row.ruled)) for row in instances)
    return Export(encoded(table_lines(cells, TABLE_EXTRAS)))


def paper(viewer: User | None, project: Project) -> Export:
    instances = rows.instances(project, _voted(viewer, project))
    return Export(encoded(paper_lines(row[:4] for row in instances)), _too_short(project))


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
    cells = (
        (v.name, v.group, v.duration_ms and seconds_text(v.duration_ms), v.width, v.height)
        for v in rows.by_name(project.videos.all())
    )
    return Export(encoded(csv_lines(VIDEOS_HEADER, cells)))


def activitynet(viewer: User | None, project: Project) -> Export:
    from clipjury.formats.activitynet import activitynet_lines

    voted = _voted(viewer, project)

    def entries() -> Iterator[tuple[str, int | None, str, list[tuple[int, int, str]]]]:
        by_video = groupby(rows.instances(project, voted), key=lambda row: row.video)
        name, instances = next(by_video, (None, ()))
        for video in voted:
            own = [row[1:4] for row in instances] if name == video.name else []
            yield video.name, video.duration_ms, video.side, own
            if own:
                name, instances = next(by_video, (None, ()))

    names = [each.name for each in classes(project)]
    return Export(encoded(activitynet_lines(names, entries())), _unsplit(voted))


def kinetics(viewer: User | None, project: Project) -> Export:
    voted = _voted(viewer, project)
    sides = {video.name: video.side for video in voted}
    cells = ((*row[:4], sides[row.video]) for row in rows.instances(project, voted))
    notes = _too_short(project) + _unsplit(voted)
    if count := project.videos.filter(stage=Video.Stage.VOTED, offset_ms__gt=0).count():
        notes.append(f"On {count} videos, times count from the part that screening kept.")
    return Export(encoded(kinetics_lines(cells)), notes)


def _unsplit(voted: list[rows.VideoRow]) -> list[str]:
    count = sum(not video.side for video in voted)
    return [f"{count} videos are in no build yet, and are listed for training."] if count else []


def elan(viewer: User | None, project: Project) -> Export:
    from clipjury.formats.elan import elan_document

    shown, notes = _labelled(viewer, project)

    def files() -> Iterator[tuple[str, bytes]]:
        taken: set[str] = set()
        for video in rows.ballots(project, shown):
            stem = quote(video[0], safe=" ")[:MAX_FILE_NAME]
            if stem.startswith(".") or stem.lower() in taken:  # hidden, or the same on Windows
                stem = f"({len(taken)}) {stem}"
            taken.add(stem.lower())
            yield f"{stem}.eaf", elan_document(*video)

    return Export(zipped(files()), notes)


def xlsx(viewer: User | None, project: Project) -> Export:
    shown, notes = _labelled(viewer, project)
    instances = (
        (row.video, row.start_ms / 1000, row.end_ms / 1000, *row[3:-1], _yes(row.ruled))
        for row in rows.instances(project, _voted(viewer, project))
    )
    marked = marks_format.marks_rows(rows.ballots(project, shown), lambda time_ms: time_ms / 1000)
    listed = (
        (v.name, v.group, v.duration_ms and v.duration_ms / 1000, v.width, v.height)
        for v in rows.by_name(project.videos.all())
    )

    def pieces() -> Iterator[bytes]:
        with storage.scratch() as folder:
            pages = {
                "table": ((*FIELDS, *TABLE_EXTRAS), instances),
                "marks": (marks_format.HEADER, marked),
                "videos": (VIDEOS_HEADER, listed),
            }
            write_workbook(folder / "labels.xlsx", pages)
            yield b""
            yield from file_pieces(folder / "labels.xlsx")

    stream = pieces()
    next(stream)  # a workbook can be refused as too long, which must come before the download
    return Export(stream, notes)
