from celery import Task
from django.db import close_old_connections

from annotator.broker import TASK, app
from annotator.pipelines.runner import run_job


@app.task(name=TASK, bind=True)
def run(task: Task, job_id: int) -> None:
    close_old_connections()
    run_job(job_id, task.request.hostname)
