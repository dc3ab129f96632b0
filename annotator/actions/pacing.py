"""Jobs that ask YouTube take turns: one at a time, at a guest's rate, with pauses when refused.

Until its turn such a job is only a held row, so it occupies no worker and delays no other work.
"""

from collections.abc import Collection
from datetime import timedelta

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from annotator.actions import jobs
from annotator.models import Job, YouTubePace
from clipjury.media.youtube_failures import Cause, YouTubeFailed

INTERVAL = timedelta(hours=1) / 300
BURST = 10
# How long a job waits after each passing failure. After the last it fails.
WAITS = {
    Cause.NETWORK: [timedelta(seconds=s) for s in (5, 30)],
    Cause.RATE: [timedelta(minutes=m) for m in (5, 15, 60, 60, 180)],
}


def _locked_pace() -> YouTubePace:
    defaults = {"free_at": timezone.now() - BURST * INTERVAL}
    return YouTubePace.objects.select_for_update().get_or_create(pk=1, defaults=defaults)[0]


def give_turn(among: Collection[int] | None = None) -> None:
    """Let the next job go, if it is time. A command chooses `among` its own."""
    now = timezone.now()
    due = Job.objects.filter(state=Job.State.QUEUED, held=True, send_at__lte=now)
    if among is not None:
        due = due.filter(pk__in=among)
    if not due.exists():
        return
    with transaction.atomic():
        pace = _locked_pace()
        if max(pace.free_at, pace.paused_until or now) > now or _has_its_turn(pace.job):
            return
        # Lists, which have no video, come first.
        if job := due.order_by(F("videos__priority").desc(nulls_first=True), "id").first():
            jobs.let_go(job)
            pace.job = job
            pace.free_at = max(pace.free_at, now - (BURST - 1) * INTERVAL) + INTERVAL
            pace.save()


def _has_its_turn(job: Job | None) -> bool:
    """One that no worker has picked up in time loses it."""
    if not job or not job.active or job.held:
        return False
    return job.state == Job.State.RUNNING or job.send_at > timezone.now()


def end_turn(job: Job) -> None:
    """YouTube has given what was asked; the job may go on to work of its own."""
    YouTubePace.objects.filter(job=job).update(job=None, refusals=0)


def wait_after(job: Job, failure: YouTubeFailed) -> bool:
    """Hold the job for another try, if the failure may pass and it has tries left."""
    waits = WAITS.get(failure.cause, [])
    with transaction.atomic():
        if failure.cause is Cause.RATE:
            pace = _locked_pace()
            pace.paused_until = timezone.now() + waits[min(pace.refusals, len(waits) - 1)]
            pace.refusals = min(pace.refusals + 1, len(waits))
            pace.save()
        if job.setbacks >= len(waits):
            return False
        # A limit's pause holds every job, this one too, and new cookies can lift it.
        wait = timedelta() if failure.cause is Cause.RATE else waits[job.setbacks]
        jobs.hold(job, wait, f"{failure} It will be tried again.")
    return True


def lift_pause() -> None:
    YouTubePace.objects.update(paused_until=None, refusals=0)
