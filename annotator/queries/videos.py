"""The library of a project's videos."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import PureWindowsPath

import django_filters as filters
from django.db.models import Count, Exists, Min, OuterRef, Q, QuerySet
from django.utils import timezone

from annotator.models import Instance, Job, Project, Video
from annotator.queries.totals import totals
from clipjury.errors import ClipjuryError
from clipjury.media.recipe import VIDEO_SUFFIXES

STATES = {
    **{stage: (title, Q(stage=stage)) for stage, title in Video.Stage.choices},
    "working": ("On its way in", Q(job__state__in=Job.ACTIVE)),
    "failed": ("Failed", Q(job__state__in=Job.GAVE_UP)),
    "no-footage": ("Labelled, with no footage", Q(stage=Video.Stage.VOTED, playable=False)),
    "stuck": ("Nobody left to label it", Q(stuck=True)),
    "practice": ("Practice", Q(practice=True)),
}
MAX_ID = 2**63 - 1
ENOUGH_FOR_A_PACE = 3
SEARCHED = ("name", "group", "event", "title", "channel", "query")
NUMBERED = re.compile(r"video ([0-9]{1,18})", re.IGNORECASE)  # as labellers know it


class VideoFilter(filters.FilterSet):
    search = filters.CharFilter(
        method="by_text", label="Part of the ID, group, event, title, channel or query"
    )
    state = filters.ChoiceFilter(
        method="by_state",
        choices=[(state, title) for state, (title, _) in STATES.items()],
        empty_label="Any state",
    )
    source = filters.ChoiceFilter(choices=Video.Source.choices, empty_label="Any source")
    class_id = filters.NumberFilter(
        method="by_class", label="Has this class in the table", min_value=0, max_value=MAX_ID
    )
    group = filters.CharFilter()

    def by_text(self, videos: QuerySet[Video], _: str, text: str) -> QuerySet[Video]:
        found = Q(*((f"{field}__icontains", text) for field in SEARCHED), _connector=Q.OR)
        if numbered := NUMBERED.fullmatch(text):
            found |= Q(pk=numbered[1])
        return videos.filter(found)

    def by_state(self, videos: QuerySet[Video], _: str, state: str) -> QuerySet[Video]:
        return videos.filter(STATES[state][1])

    def by_class(self, videos: QuerySet[Video], _: str, class_id: int) -> QuerySet[Video]:
        rows = Instance.objects.filter(video=OuterRef("pk"), label_class=int(class_id))
        return videos.filter(Exists(rows))


def library(project: Project) -> QuerySet[Video]:
    videos = project.videos.select_related("media", "job", "proposed_by")
    return videos.defer("job__log").order_by("-id")


def by_ids(project: Project, video_ids: list[int]) -> QuerySet[Video]:
    found = project.videos.filter(pk__in=video_ids)
    if missing := set(video_ids) - set(found.values_list("pk", flat=True)):
        raise ClipjuryError(
            f"{project} has no video number {min(missing)} (was it just deleted?), "
            "so nothing was done."
        )
    return found


def indexed(project: Project, index: Mapping[str, str]) -> dict[int, str]:
    """The group of each video that an index names: by its ID, or else by its file."""
    ids = dict(project.videos.values_list("name", "pk"))
    found: dict[int, str] = {}
    for listed, group in index.items():
        file = PureWindowsPath(listed)  # which takes either slash
        stem = file.stem if file.suffix.lower() in VIDEO_SUFFIXES else file.name
        name = listed if listed in ids else stem
        if name in ids and found.setdefault(ids[name], group) != group:
            raise ClipjuryError(
                f"Two rows could mean the video {name}, and give it different groups. "
                "Name such videos by the IDs that they have here."
            )
    if not found:
        raise ClipjuryError(
            "The file gives a group to no video of this project. Add the videos first, and name "
            "them in the file by their IDs or their files."
        )
    return found


def stage_counts(project: Project) -> dict[str, int]:
    """From the running totals, which take no longer for more videos."""
    counts = totals(project, *(("stage", stage) for stage in Video.Stage.values))
    return {stage: counts["stage", stage] for stage in Video.Stage.values}


@dataclass(frozen=True)
class Intake:
    """The videos on their way in, and those that have arrived since the oldest of them set out."""

    left: int
    done: int
    seconds_left: float | None


def intake(project: Project) -> Intake | None:
    jobs = project.jobs.filter(kind__in=[Job.Kind.PREPARE, Job.Kind.DOWNLOAD])
    active = jobs.filter(state__in=Job.ACTIVE).aggregate(left=Count("pk"), since=Min("created_at"))
    if not (left := active["left"]):
        return None
    done = jobs.filter(state=Job.State.DONE, ended_at__gte=active["since"]).count()
    elapsed_s = (timezone.now() - active["since"]).total_seconds()
    return Intake(left, done, elapsed_s / done * left if done >= ENOUGH_FOR_A_PACE else None)


def fileless(project: Project) -> QuerySet[Video]:
    """Those that came as labels, and still wait for their files."""
    return project.videos.filter(media=None, source=Video.Source.LABELS, excluded=False)


def troubles(project: Project) -> dict[str, int]:
    """How many videos cannot be watched or built until a lead does something."""
    failed = project.jobs.filter(state__in=Job.GAVE_UP, videos__excluded=False)
    return {"failed": failed.count(), "fileless": fileless(project).count()}


def to_screen(project: Project) -> QuerySet[Video]:
    waiting = project.videos.filter(stage=Video.Stage.SCREENING)
    return waiting.select_related("media", "proposed_by").order_by("id")


def has_labels(video: Video) -> bool:
    labelled = Q(ballots__isnull=False) | Q(rulings__isnull=False) | Q(reference__isnull=False)
    return Video.objects.filter(labelled | Q(examples__isnull=False), pk=video.pk).exists()
