import time
from dataclasses import dataclass, field

from celery import Task
from django.db import close_old_connections

from annotator.broker import TASK, app
from annotator.pipelines.runner import run_job


@dataclass
class Activity:
    """What this worker process has been doing."""

    running: set[str] = field(default_factory=set)
    ended_at: float | None = None

    def has_rested(self, seconds: float) -> bool:
        if self.running or self.ended_at is None:
            return False
        return time.monotonic() - self.ended_at > seconds


activity = Activity()


@app.task(name=TASK, bind=True)
def run(task: Task, job_id: int) -> None:
    activity.running.add(task.request.id)
    try:
        close_old_connections()
        run_job(job_id, task.request.hostname)
    finally:
        activity.ended_at = time.monotonic()
        activity.running.discard(task.request.id)
