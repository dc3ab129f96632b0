"""Housekeeping that each worker does on a timer. It needs the database, and not the broker."""

import logging
import time
from typing import NoReturn

from django.db import connection

from annotator import broker
from annotator.actions import jobs, pacing
from annotator.models import Job
from annotator.pipelines import cleanup, train_folders
from annotator.pipelines.attempt import GRACE_S

INTERVAL_S = 5
CLEANUP_INTERVAL_S = 1800

logger = logging.getLogger(__name__)


def sweep(worker: str, queue: str) -> None:
    jobs.report_worker(worker, queue)
    jobs.requeue_lost(GRACE_S)
    jobs.resend_overdue(queue)
    if queue == Job.Queue.MEDIA:
        pacing.give_turn()
    broker.prune_embedded()
    train_folders.remove_unneeded()


def sweep_forever(worker: str, queue: str) -> NoReturn:
    clean_at = time.monotonic() + 60
    while True:
        try:
            sweep(worker, queue)
            if time.monotonic() > clean_at:
                clean_at = time.monotonic() + CLEANUP_INTERVAL_S
                cleanup.sweep()
        except Exception:
            logger.exception("The sweep failed, and will be tried again")
            connection.close()
        time.sleep(INTERVAL_S)
