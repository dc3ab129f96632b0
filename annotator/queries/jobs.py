import os
from collections.abc import Collection
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from annotator.models import Job, Worker

# A worker reports every few seconds.
WORKER_SILENCE = timedelta(seconds=30)
# FFmpeg uses several cores by itself.
MEDIA_JOBS_AT_ONCE = max(2, (os.cpu_count() or 1) // 4)


def by_ids(job_ids: Collection[int]) -> QuerySet[Job]:
    return Job.objects.filter(pk__in=job_ids).order_by("id")


def workers() -> QuerySet[Worker]:
    return Worker.objects.filter(seen_at__gt=timezone.now() - WORKER_SILENCE).order_by("name")


def is_served(queue: str) -> bool:
    return workers().filter(queue=queue).exists()


def has_work(queue: str) -> bool:
    return Job.objects.filter(state=Job.State.QUEUED, queue=queue).exists()


def at_work(queue: str, most: int) -> int:
    """How many jobs run or are about to, counted no further than `most`."""
    return Job.objects.filter(state__in=Job.ACTIVE, queue=queue, held=False)[:most].count()
