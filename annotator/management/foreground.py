"""A command runs its own jobs, through the same claim as a worker, and waits for them."""

import os
import socket
import time
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait

from django.db import connection
from rich.console import Console
from rich.progress import Progress

from annotator.actions import jobs, pacing
from annotator.models import Job
from annotator.pipelines.attempt import GRACE_S
from annotator.pipelines.runner import run_job
from annotator.queries.jobs import by_ids
from annotator.queries.records import BATCH, batches
from clipjury.errors import ClipjuryError

POLL_S = 0.5


def progress_bar() -> Progress:
    """Drawn on standard error, and only on a terminal."""
    console = Console(stderr=True)
    return Progress(console=console, transient=True, disable=not console.is_terminal)


def run_jobs(job_ids: Sequence[int], title: str) -> list[Job]:
    """Gives the jobs once all have ended. Ctrl-C cancels those that have not."""
    name = f"command-{os.getpid()}@{socket.gethostname()}"
    running: dict[int, Future[None]] = {}
    said = {""}
    with progress_bar() as bar, ThreadPoolExecutor(min(8, os.cpu_count() or 1)) as pool:
        task = bar.add_task(title, total=len(job_ids))
        try:
            while True:
                states = [job for batch in batches(job_ids) for job in by_ids(batch)]
                if not any(job.active for job in states):
                    return states
                bar.update(task, completed=sum(j.progress if j.active else 1 for j in states))
                # A worker of a running server may have claimed some, and may die with them.
                jobs.requeue_lost(GRACE_S)
                running = {pk: future for pk, future in running.items() if not future.done()}
                queued = [job for job in states if job.state == Job.State.QUEUED]
                if held := [job for job in queued if job.held][:BATCH]:
                    with jobs.kept_from_workers():
                        pacing.give_turn(among=[job.pk for job in held])
                    for reason in {job.stage for job in held} - said:
                        bar.console.print(reason, markup=False, highlight=False, soft_wrap=True)
                        said.add(reason)
                for job in queued:
                    if not job.held and job.pk not in running:
                        running[job.pk] = pool.submit(_run, job.pk, name)
                if running:
                    wait(running.values(), POLL_S)
                else:
                    time.sleep(POLL_S)
        except KeyboardInterrupt:
            for job_id in job_ids:
                jobs.cancel(Job(pk=job_id))
            raise


def run_one(job: Job, title: str) -> None:
    (ended,) = run_jobs([job.pk], title)
    if ended.state != Job.State.DONE:
        raise ClipjuryError(ended.error or "It was cancelled.")


def _run(job_id: int, name: str) -> None:
    try:
        run_job(job_id, name)
    finally:
        connection.close()
