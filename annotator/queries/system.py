"""The state of the whole server, for its site admins and their monitoring."""

from dataclasses import dataclass
from datetime import datetime

import django_filters as filters
from django.db.models import Count, Min, Q, QuerySet

from annotator.models import AuditEntry, Job, Project
from annotator.queries.jobs import workers


@dataclass(frozen=True)
class QueueState:
    name: str
    workers: int
    queued: int
    running: int
    waiting_since: datetime | None


class JobFilter(filters.FilterSet):
    state = filters.ChoiceFilter(choices=Job.State.choices, empty_label="Any state")
    kind = filters.ChoiceFilter(choices=Job.Kind.choices, empty_label="Any kind")


def queues() -> list[QueueState]:
    queued = Q(state=Job.State.QUEUED)
    return [
        QueueState(
            name,
            workers().filter(queue=name).count(),
            **Job.objects.filter(queue=name, state__in=Job.ACTIVE).aggregate(
                queued=Count("pk", filter=queued),
                running=Count("pk", filter=~queued),
                waiting_since=Min("created_at", filter=queued),
            ),
        )
        for name in Job.Queue.values
    ]


def jobs() -> QuerySet[Job]:
    return Job.objects.select_related("project").defer("log").order_by("-id")


def job_counts() -> QuerySet[Job, tuple[str, str, int]]:
    return Job.objects.values_list("kind", "state").annotate(Count("pk"))


def audit(project: Project | None = None) -> QuerySet[AuditEntry]:
    return (project.audit if project else AuditEntry.objects).select_related("project")
