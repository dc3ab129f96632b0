"""Every export, by the name that the page, the API and the command know it by."""

from django.db.models import QuerySet

from annotator import access
from annotator.actions import sightings
from annotator.models import Project, User, Video
from annotator.pipelines.streams import Export, Format, encoded
from annotator.queries import exports as rows
from clipjury.formats.marks import marks_lines
from clipjury.formats.paper import paper_lines, whole_seconds
from clipjury.formats.sheet import csv_lines
from clipjury.formats.table import table_lines
from clipjury.formats.times import seconds_text


def _shown(viewer: User | None, videos: QuerySet[Video]) -> list[rows.VideoRow]:
    shown = rows.by_name(videos.filter(excluded=False, practice=False))
    sightings.record(viewer, (video.id for video in shown))
    return shown


def _marks(viewer: User | None, project: Project) -> Export:
    labelled = project.videos.filter(ballots_counted__gt=0)
    withheld = access.withheld(viewer, project)
    shown = _shown(viewer, labelled.exclude(pk__in=withheld))
    export = Export(encoded(marks_lines(rows.ballots(project, shown))))
    if count := labelled.filter(pk__in=withheld).count():
        export.notes.append(f"Withheld: {count} videos that you hold or could still be given.")
    return export


def _voted(viewer: User | None, project: Project) -> list[rows.VideoRow]:
    return _shown(viewer, project.videos.filter(stage=Video.Stage.VOTED))


def _table(viewer: User | None, project: Project) -> Export:
    instances = rows.instances(project, _voted(viewer, project))
    cells = ((*row[:-1], "yes" if row.ruled else "no") for row in instances)
    return Export(encoded(table_lines(cells, ["group", "support", "ballots", "ruled"])))


def _paper(viewer: User | None, project: Project) -> Export:
    instances = rows.instances(project, _voted(viewer, project))
    export = Export(encoded(paper_lines(row[:4] for row in instances)))
    stretches = project.instances.values_list("start_ms", "end_ms").iterator()
    if count := sum(whole_seconds(*stretch) is None for stretch in stretches):
        export.notes.append(f"Left out: {count} instances too short to hold a whole second.")
    return export


def _videos(viewer: User | None, project: Project) -> Export:
    cells = (
        (v.name, v.group, v.duration_ms and seconds_text(v.duration_ms), v.width, v.height)
        for v in rows.by_name(project.videos.all())
    )
    return Export(encoded(csv_lines(["video", "group", "duration", "width", "height"], cells)))


FORMATS = {
    "table": Format("Annotation table", "One row an instance, with its support.", _table),
    "paper": Format("The paper's table", "Whole seconds, with the end included.", _paper),
    "marks": Format("Marks", "The ballots that count, one row a mark.", _marks),
    "videos": Format("Videos", "Each video's group, length and size.", _videos),
}
