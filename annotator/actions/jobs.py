"""The life of a `Job` row: queued, claimed under a lease, ended."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from annotator.errors import Conflict
from annotator.models import Job, Project, Worker
from clipjury.processes import Cancelled

LEASE = RESEND_AFTER = timedelta(seconds=settings.JOB_LEASE_S)
RESEND_AT_MOST = 100
MAX_CRASHES = 3

_sending = ContextVar("sending", default=True)


@contextmanager
def kept_from_workers() -> Iterator[None]:
    """Send none of the jobs that the block queues: a command runs its own."""
    reset = _sending.set(False)
    try:
        yield
    finally:
        _sending.reset(reset)


def enqueue(project: Project, kind: Job.Kind, **payload: Any) -> Job:
    return enqueue_many(project, kind, [payload])[0]


def enqueue_many(project: Project, kind: Job.Kind, payloads: list[dict[str, Any]]) -> list[Job]:
    queue = Job.Queue.TRAIN if kind in Job.NEED_TORCH else Job.Queue.MEDIA
    shared = {"project": project, "kind": kind, "queue": queue, **_queued(kind)}
    made = Job.objects.bulk_create(Job(payload=payload, **shared) for payload in payloads)
    for job in made:
        _send_on_commit(job)
    return made


def _queued(kind: str) -> dict[str, Any]:
    held = kind in Job.PACED
    send_at = timezone.now() + (timedelta() if held else RESEND_AFTER)
    return {"state": Job.State.QUEUED, "held": held, "send_at": send_at}


def hold(job: Job, wait: timedelta, reason: str) -> None:
    """End an attempt that met a passing failure. The job takes no thread while it waits."""
    _this_attempt(job).update(
        state=Job.State.QUEUED,
        held=True,
        send_at=timezone.now() + wait,
        setbacks=F("setbacks") + 1,
        progress=0,
        stage=reason[:200],
        log=job.log,
    )


def let_go(job: Job) -> None:
    """A held job's turn has come."""
    job.held, job.send_at = False, timezone.now() + RESEND_AFTER
    job.save(update_fields=["held", "send_at"])
    _send_on_commit(job)


def _send_on_commit(job: Job) -> None:
    def send() -> None:
        from annotator import broker  # Celery takes a third of a second to import

        broker.send(job.pk, job.queue)

    if _sending.get() and not job.held:
        # If the broker is down the job still exists, and the sweeper sends it later.
        transaction.on_commit(send, robust=True)


def cancel(job: Job) -> None:
    """Its worker notices at the next renewal, and may write nothing from now on."""
    active = Job.objects.filter(pk=job.pk, state__in=Job.ACTIVE)
    active.update(state=Job.State.CANCELLED, ended_at=timezone.now())


def retry(job: Job) -> None:
    ended = Job.objects.filter(pk=job.pk, state__in=Job.GAVE_UP)
    if not ended.update(error="", stage="", crashes=0, setbacks=0, **_queued(job.kind)):
        raise Conflict("Only work that failed or was cancelled can be tried again.")
    job.refresh_from_db()
    _send_on_commit(job)


def claim(job_id: int, worker: str) -> Job | None:
    """Start a new attempt, unless someone else has or the job is over."""
    now = timezone.now()
    with transaction.atomic():
        claimed = Job.objects.filter(pk=job_id, state=Job.State.QUEUED, held=False).update(
            state=Job.State.RUNNING,
            attempt=F("attempt") + 1,
            worker=worker,
            lease_until=now + LEASE,
            started_at=now,
            ended_at=None,
            progress=0,
            resumed_from=0,
            stage="",
        )
        return Job.objects.select_related("project").get(pk=job_id) if claimed else None


def _this_attempt(job: Job) -> QuerySet[Job]:
    return Job.objects.filter(pk=job.pk, state=Job.State.RUNNING, attempt=job.attempt)


def renew(job: Job) -> bool:
    """Store an attempt's progress. False means that it was cancelled or replaced."""
    renewed = _this_attempt(job).update(
        lease_until=timezone.now() + LEASE,
        progress=job.progress,
        resumed_from=job.resumed_from,
        stage=job.stage,
        log=job.log,
    )
    return bool(renewed)


@contextmanager
def as_attempt(job: Job, last: bool = False) -> Iterator[None]:
    """A transaction that only a job's live attempt can commit. `last` ends the job with it."""
    with transaction.atomic():
        if not renew(job):
            raise Cancelled
        yield
        if last:
            end(job)


def end(job: Job, error: str = "") -> None:
    _this_attempt(job).update(
        state=Job.State.FAILED if error else Job.State.DONE,
        progress=job.progress if error else 1,
        error=error,
        log=job.log,
        ended_at=timezone.now(),
    )


def requeue(worker: str) -> None:
    """Queue again what a worker that ends on purpose had been doing."""
    running = Job.objects.filter(state=Job.State.RUNNING, worker=worker)
    running.update(state=Job.State.QUEUED, send_at=timezone.now())


def release(worker: str) -> None:
    """The same for a worker that will not be back."""
    requeue(worker)
    Worker.objects.filter(name=worker).delete()


def requeue_lost(grace_s: float = 0) -> None:
    """A lease that has run out means that its worker died, unless it is renewed in the grace."""
    now = timezone.now()
    lost = Job.objects.filter(state=Job.State.RUNNING, lease_until__lt=now)
    if lost.exists():
        # On SQLite one long write holds up every renewal. Wait for its end, and then for them.
        with transaction.atomic():
            pass
        time.sleep(grace_s)
        lost.filter(crashes__gte=MAX_CRASHES - 1).update(
            state=Job.State.FAILED,
            ended_at=now,
            error=f"Its worker died {MAX_CRASHES} times while doing this. Is memory running out?",
        )
        lost.update(state=Job.State.QUEUED, crashes=F("crashes") + 1, send_at=now)


def resend_overdue(queue: str) -> None:
    """Send the head of a queue again, in case its messages were lost. A copy finds no claim."""
    now = timezone.now()
    queued = Job.objects.filter(state=Job.State.QUEUED, queue=queue, held=False).order_by("id")
    overdue = [job for job in queued[:RESEND_AT_MOST] if job.send_at <= now]
    Job.objects.filter(pk__in=[job.pk for job in overdue]).update(send_at=now + RESEND_AFTER)
    for job in overdue:
        _send_on_commit(job)


def report_gpus(name: str, gpus: list[str]) -> None:
    report_worker(name, Job.Queue.TRAIN)
    Worker.objects.filter(name=name).update(gpus=gpus)


def report_worker(name: str, queue: str) -> None:
    Worker.objects.update_or_create(name=name, defaults={"queue": queue, "seen_at": timezone.now()})
