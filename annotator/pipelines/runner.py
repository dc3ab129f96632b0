"""Runs one job, for a Celery worker or a command alike."""

import logging
import traceback
from collections.abc import Callable

from django.db import InterfaceError, OperationalError
from django.utils.module_loading import import_string

from annotator.actions import jobs
from annotator.models import Job
from annotator.pipelines.attempt import Attempt
from clipjury.errors import ClipjuryError
from clipjury.processes import Cancelled

# By name, so that an idle worker has not loaded what it may never need.
PIPELINES = {
    Job.Kind.PREPARE: "annotator.pipelines.prepare.prepare_video",
    Job.Kind.DOWNLOAD: "annotator.pipelines.youtube.download_video",
    Job.Kind.LIST: "annotator.pipelines.youtube.add_listed",
    Job.Kind.IMPORT: "annotator.pipelines.import_job.import_file",
    Job.Kind.BUILD: "annotator.pipelines.build.make_build",
    Job.Kind.TRAIN: "annotator.pipelines.train.train",
    Job.Kind.SURVEY: "annotator.pipelines.survey.check_labels",
    Job.Kind.ONNX: "annotator.pipelines.train.export_onnx",
    Job.Kind.CLASSIFY: "annotator.pipelines.classify.classify",
}

logger = logging.getLogger(__name__)


def run_job(job_id: int, worker: str) -> None:
    job = jobs.claim(job_id, worker)
    if job is None:
        return
    logger.info("%s started, attempt %s", job, job.attempt)
    attempt = Attempt(job)
    try:
        with attempt.heartbeat():
            pipeline: Callable[..., None] = import_string(PIPELINES[Job.Kind(job.kind)])
            pipeline(attempt, **job.payload)
    except Cancelled:
        logger.info("%s was stopped", job)
    except (InterfaceError, OperationalError) as error:
        # Its lease runs out, and the sweeper has it tried again.
        logger.warning("%s lost the database: %s", job, error)
    except ClipjuryError as error:
        logger.info("%s failed: %s", job, error)
        jobs.end(job, str(error))
    except OSError as error:
        attempt.log(traceback.format_exc())
        jobs.end(job, f"A file could not be read or written: {error.strerror or error}.")
    except Exception as error:
        logger.exception("%s failed", job)
        attempt.log(traceback.format_exc())
        jobs.end(job, f"This is a fault in clipjury ({error!r}). The log has the details.")
    else:
        logger.info("%s is done", job)
        jobs.end(job)
