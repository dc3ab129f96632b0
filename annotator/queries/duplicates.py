"""The index of footage, and the matches that it has led to."""

from collections.abc import Collection, Sequence

import django_filters as filters
from django.db.models import Count, F, Q, QuerySet

from annotator.compiled import compiled
from annotator.models import FootageKey, Job, Match, Project, Video
from annotator.queries.records import batches


def hits(video: Video, keys: Collection[int]) -> list[tuple[int, int]]:
    """The (key, video) pairs that the other videos of its project have under these keys."""
    found = (hit for batch in batches(sorted(keys)) for hit in _filed(video.project_id, batch))
    return [hit for hit in found if hit[1] != video.pk]


@compiled
def _filed(project_id: int, keys: Sequence[int]) -> QuerySet[FootageKey, tuple[int, int]]:
    return FootageKey.objects.filter(project=project_id, key__in=keys).values_list("key", "video")


def matches(project: Project) -> QuerySet[Match]:
    return project.matches.select_related("first", "second").order_by("-id")


def counts(chosen: QuerySet[Match]) -> dict[str, int]:
    """By state."""
    return dict(chosen.order_by().values_list("state").annotate(Count("id")))


def unsearched(project: Project) -> QuerySet[Video]:
    """The videos whose search failed or was cancelled."""
    idle = project.videos.filter(playable=True).exclude(job__state__in=Job.ACTIVE)
    return idle.filter(Q(searched=None) | ~Q(searched__media=F("media")))


class MatchFilter(filters.FilterSet):
    state = filters.ChoiceFilter(choices=Match.State.choices)
    search = filters.CharFilter(method="by_text", label="Part of a video's ID, or a group")

    def by_text(self, chosen: QuerySet[Match], name: str, text: str) -> QuerySet[Match]:
        either = Q(first__name__icontains=text) | Q(second__name__icontains=text)
        return chosen.filter(either | Q(first__group=text) | Q(second__group=text))
