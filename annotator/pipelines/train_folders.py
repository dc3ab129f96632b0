"""What a training machine keeps between attempts. All of it can be made again."""

import shutil
from pathlib import Path

from django.conf import settings

from annotator.models import Run


def feature_cache() -> Path:
    return settings.HOME / "training" / "features"


def _runs_folder() -> Path:
    return settings.HOME / "training" / "runs"


def working_folder(run: Run) -> Path:
    """Holds the checkpoint, so it outlives a killed worker and a cancelled run."""
    folder = _runs_folder() / run.work_name.hex
    folder.mkdir(parents=True, exist_ok=True)
    return folder


def remove_unneeded() -> None:
    """Remove the working folders of runs that have finished or been deleted."""
    if folders := list(_runs_folder().glob("*")):
        unfinished = Run.objects.filter(result_key="").values_list("work_name", flat=True)
        needed = {name.hex for name in unfinished}
        for folder in folders:
            if folder.name not in needed:
                shutil.rmtree(folder, ignore_errors=True)
