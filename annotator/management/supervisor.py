"""The workers of `serve`: kept alive, and kept small while there is nothing to do.

Python gives back no memory that its libraries took. So a worker that has rested since its last
job is replaced, and the one for training is started only when a job waits for it.
"""

import logging
import os
import socket
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import DatabaseError, connection

from annotator.actions import jobs
from annotator.models import Job
from annotator.pipelines import sweeper
from annotator.pipelines.gpus import report_gpus
from annotator.queries.jobs import has_work
from clipjury.processes import child

POLL_S = 0.5
AFTER_FAILURE_S = 2

logger = logging.getLogger(__name__)


@contextmanager
def workers(queues: list[str]) -> Iterator[None]:
    stop = threading.Event()
    threads = [threading.Thread(target=_supervise, args=(queue, stop)) for queue in queues]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        stop.set()
        for thread in threads:
            thread.join()


def _supervise(queue: str, stop: threading.Event) -> None:
    """Run one worker after another until told to stop; then put back what was being done."""
    name = f"{queue}-{os.getpid()}@{socket.gethostname()}"
    command = [sys.executable, "-P", "-m", "annotator.cli", "worker", queue, "--name", name]
    command += ["--rest", str(settings.JOB_LEASE_S / 2)]
    if on_demand := queue == Job.Queue.TRAIN:
        threading.Thread(target=report_gpus, args=(name,), daemon=True).start()
    while not on_demand or _wait_for_work(name, queue, stop):
        try:
            with child(command) as worker:
                while not stop.wait(POLL_S) and worker.poll() is None:
                    pass
            failure: object = worker.returncode
        except OSError as error:
            failure = error
        if stop.is_set():
            break
        if failure:
            logger.warning("The %s worker ended with %s", queue, failure)
            stop.wait(AFTER_FAILURE_S)
    with suppress(DatabaseError):  # then its leases run out instead
        jobs.release(name)
    connection.close()


def _wait_for_work(name: str, queue: str, stop: threading.Event) -> bool:
    """Report in the worker's place, so that pages know that its queue is served."""
    report_at = 0.0
    while True:
        try:
            if time.monotonic() >= report_at:
                report_at = time.monotonic() + sweeper.INTERVAL_S
                jobs.report_worker(name, queue)
            if has_work(queue):
                return True
        except DatabaseError:
            connection.close()
        if stop.wait(POLL_S):
            return False
