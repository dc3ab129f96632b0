"""What videos take on the disk, and what deleting some would free."""

from dataclasses import dataclass

from django.db.models import Q, QuerySet, Sum

from annotator import storage
from annotator.models import Ballot, Build, FrameStore, Media, Project, Video
from annotator.queries.builds import touching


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
