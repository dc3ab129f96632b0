"""Which GPUs a train worker has. Only torch can say, so it is asked where there may be any."""

import logging
import shutil
from pathlib import Path

from django.db import connection

from annotator.actions import jobs
from clipjury.errors import ClipjuryError

# NVIDIA's, AMD's, and any card under WSL.
DRIVER_FILES = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")

logger = logging.getLogger(__name__)


def has_driver() -> bool:
    return bool(shutil.which("nvidia-smi")) or any(Path(each).exists() for each in DRIVER_FILES)


def report_gpus(worker: str) -> None:
    """For a thread of its own, as a train worker starts."""
    if not has_driver():
        return
    from annotator.pipelines import trainer  # which an idle worker does without

    try:
        jobs.report_gpus(worker, trainer.gpus())
    except ClipjuryError as error:
        logger.warning("The trainer does not start, so runs will fail: %s", error)
    finally:
        connection.close()
