"""The library of a project's videos."""

from dataclasses import dataclass

import django_filters as filters
from django.db.models import Exists, OuterRef, Q, QuerySet, Sum

from annotator import storage
from annotator.models import Ballot, Build, FrameStore, Instance, Job, Media, Project, Video
from annotator.queries.builds import touching
from annotator.queries.totals import totals
from clipjury.errors import ClipjuryError

STATES = {
    **{stage: (title, Q(stage=stage)) for stage, title in Video.Stage.choices},
    "working": ("On its way in", Q(job__state__in=Job.ACTIVE)),
    "failed": ("Failed", Q(job__state__in=Job.GAVE_UP)),
    "stuck": ("Nobody left to label it", Q(stuck=True)),
    "practice": ("Practice", Q(practice=True)),
}
MAX_ID = 2**63 - 1
SEARCHED = ("name", "group", "event", "title", "channel", "query")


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
        return videos.filter(Q(*((f"{f}__icontains", text) for f in SEARCHED), _connector=Q.OR))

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


def stage_counts(project: Project) -> dict[str, int]:
    """From the running totals, which take no longer for more videos."""
    counts = totals(project, *(("stage", stage) for stage in Video.Stage.values))
    return {stage: counts["stage", stage] for stage in Video.Stage.values}


def to_screen(project: Project) -> QuerySet[Video]:
    waiting = project.videos.filter(stage=Video.Stage.SCREENING)
    return waiting.select_related("media", "proposed_by").order_by("id")


def has_labels(video: Video) -> bool:
    labelled = Q(ballots__isnull=False) | Q(rulings__isnull=False) | Q(reference__isnull=False)
    return Video.objects.filter(labelled | Q(examples__isnull=False), pk=video.pk).exists()


@dataclass(frozen=True)
class DiskUse:
    originals_bytes: int
    derived_bytes: int  # browser copies, filmstrips and frame stores
    free_bytes: int


@dataclass(frozen=True)
class Deletion:
    count: int
    ballots: int
    freed_bytes: int
    builds: list[Build]


def _media_of(videos: QuerySet[Video]) -> Q:
    # NOT IN matches nothing once the list holds a NULL.
    used, uncut = videos.exclude(media=None), videos.exclude(uncut=None)
    return Q(pk__in=used.values("media")) | Q(pk__in=uncut.values("uncut"))


def _sizes(media: QuerySet[Media], stores: QuerySet[FrameStore]) -> tuple[int, int]:
    sums = media.aggregate(a=Sum("size_bytes", default=0), b=Sum("derived_bytes", default=0))
    stored = stores.filter(media__in=media).aggregate(sum=Sum("size_bytes", default=0))["sum"]
    return sums["a"], sums["b"] + stored


def disk_use(project: Project) -> DiskUse:
    """Bytes that several videos share count once."""
    media = Media.objects.filter(_media_of(project.videos.all()))
    return DiskUse(*_sizes(media, FrameStore.objects.all()), storage.free_bytes())


def deletion(videos: QuerySet[Video]) -> Deletion:
    """What deleting these would take with it. Other videos and builds keep what they use."""
    others = Video.objects.exclude(pk__in=videos.values("pk"))
    theirs_alone = Media.objects.filter(_media_of(videos)).exclude(_media_of(others))
    return Deletion(
        videos.count(),
        Ballot.objects.filter(video__in=videos).count(),
        sum(_sizes(theirs_alone, FrameStore.objects.filter(sources=None))),
        list(touching(videos)),
    )
