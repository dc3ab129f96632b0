"""The library of a project's videos."""

import django_filters as filters
from django.db.models import Q, QuerySet

from annotator.models import Job, Project, Video


class VideoFilter(filters.FilterSet):
    STATES = {
        **{stage: Q(stage=stage) for stage in Video.Stage.values},
        "stuck": Q(stuck=True),
        "practice": Q(practice=True),
        "failed": Q(job__state__in=[Job.State.FAILED, Job.State.CANCELLED]),
    }

    search = filters.CharFilter(method="by_text", label="Part of the ID or the group")
    state = filters.ChoiceFilter(
        method="by_state",
        choices=[
            *Video.Stage.choices,
            ("stuck", "Nobody left to label it"),
            ("practice", "Practice"),
            ("failed", "Could not be prepared"),
        ],
    )

    def by_text(self, videos: QuerySet[Video], _: str, text: str) -> QuerySet[Video]:
        return videos.filter(Q(name__icontains=text) | Q(group__icontains=text))

    def by_state(self, videos: QuerySet[Video], _: str, state: str) -> QuerySet[Video]:
        return videos.filter(self.STATES[state])


def library(project: Project) -> QuerySet[Video]:
    return project.videos.select_related("media", "job").order_by("-id")
