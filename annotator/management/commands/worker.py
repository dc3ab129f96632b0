import argparse
import os
import socket
import threading
import time
import warnings
from contextlib import suppress
from functools import partial
from typing import Any, NoReturn

from django.conf import settings
from django.core.management.base import CommandParser
from django.db import DatabaseError
from filelock import FileLock

from annotator.actions.jobs import release, requeue
from annotator.management.base import DataCommand
from annotator.models import Job
from annotator.queries.jobs import MEDIA_JOBS_AT_ONCE, workers
from clipjury.errors import ClipjuryError


class Command(DataCommand):
    help = "Run one Celery worker. `serve` starts one for each queue by itself."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("queue", choices=Job.Queue.values)
        parser.add_argument("--jobs", type=int, help="how many at once")
        parser.add_argument("--check", action="store_true", help="only ask if one runs here")
        parser.add_argument("--name", help="NAME@HOST, as shown to admins")
        parser.add_argument("--rest", type=float, help=argparse.SUPPRESS)  # see `supervisor`

    def handle(self, *, queue: str, jobs: int | None, name: str | None, **options: Any) -> None:
        if jobs is not None and jobs < 1:
            raise ClipjuryError("--jobs must be at least 1.")
        if options["check"]:
            if not workers().filter(queue=queue, name__endswith=f"@{socket.gethostname()}"):
                raise ClipjuryError(f"No {queue} worker on this machine has reported lately.")
            return

        from celery.signals import worker_shutting_down

        from annotator import broker, tasks
        from annotator.pipelines.gpus import report_gpus
        from annotator.pipelines.sweeper import sweep_forever

        usual = 1 if queue == Job.Queue.TRAIN else MEDIA_JOBS_AT_ONCE  # a run takes a whole device
        name = name or f"{queue}-{os.getpid()}@{socket.gethostname()}"
        with FileLock(settings.HOME / "upgrade.lock"):
            broker.create_embedded(Job.Queue.values)
        # Its warning about root concerns pickled messages, and this worker accepts only JSON.
        warnings.filterwarnings("ignore", module="celery.platforms")
        threading.Thread(target=sweep_forever, args=(name, queue), daemon=True).start()
        if options["rest"]:
            if queue == Job.Queue.TRAIN:  # another may have taken the job that it was started for
                tasks.activity.ended_at = time.monotonic()
            threading.Thread(
                target=_end_after_rest, args=(name, options["rest"]), daemon=True
            ).start()
        elif queue == Job.Queue.TRAIN:
            threading.Thread(target=report_gpus, args=(name,), daemon=True).start()
        worker_shutting_down.connect(partial(_hand_back, name), weak=False)
        tasks.app.Worker(
            hostname=name,
            queues=[queue],
            pool_cls="threads",
            concurrency=jobs or usual,
            quiet=True,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()


def _hand_back(name: str, **_: Any) -> NoReturn:
    """Celery would wait for a run of hours. Queue the work again and go: children die with us."""
    with suppress(DatabaseError):  # then the leases run out instead
        release(name)
    os._exit(0)


def _end_after_rest(name: str, seconds: float) -> NoReturn:
    from annotator.tasks import activity

    while not activity.has_rested(seconds):
        time.sleep(seconds / 10)
    if activity.running:  # it came this very moment
        with suppress(DatabaseError):
            requeue(name)
    os._exit(0)
