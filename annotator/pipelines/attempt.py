"""What a pipeline holds while it runs: its job, and the way to report on it."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import DatabaseError, connection

from annotator.actions import jobs
from annotator.models import Job
from clipjury.processes import Cancelled

HEARTBEAT_S = 1.0
GRACE_S = 2 * HEARTBEAT_S
LOG_CHARACTERS = 20_000

logger = logging.getLogger(__name__)


class Attempt:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.cancelled = threading.Event()

    def report(self, fraction: float, stage: str | None = None) -> None:
        """Note progress for the next heartbeat, and stop the work if it is no longer wanted."""
        if self.cancelled.is_set():
            raise Cancelled
        self.job.progress = fraction
        self.job.stage = self.job.stage if stage is None else stage

    def log(self, text: str) -> None:
        self.job.log = (self.job.log + text.replace("\0", ""))[-LOG_CHARACTERS:]

    @contextmanager
    def heartbeat(self) -> Iterator[None]:
        """Renew the lease from a thread, since some steps report nothing for minutes."""
        over = threading.Event()

        def beat() -> None:
            while not over.wait(HEARTBEAT_S):
                try:
                    if not jobs.renew(self.job):
                        self.cancelled.set()
                except DatabaseError as error:
                    logger.warning("Could not renew %s: %s", self.job, error)
                    connection.close()
            connection.close()

        thread = threading.Thread(target=beat, daemon=True)
        thread.start()
        try:
            yield
        finally:
            over.set()
            thread.join()
