"""Housekeeping that each worker does on a timer. It needs the database, and not the broker."""

import logging
import time
from typing import NoReturn

from django.db import connection

from annotator import broker
from annotator.actions import jobs

INTERVAL_S = 5

logger = logging.getLogger(__name__)


def sweep(worker: str, queue: str) -> None:
    jobs.report_worker(worker, queue)
    jobs.requeue_lost()
    jobs.resend_overdue(queue)
    broker.prune_embedded()


def sweep_forever(worker: str, queue: str) -> NoReturn:
    while True:
        try:
            sweep(worker, queue)
        except Exception:
            logger.exception("The sweep failed, and will be tried again")
            connection.close()
        time.sleep(INTERVAL_S)
