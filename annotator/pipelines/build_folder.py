"""A build as the folder that `python -m training` reads."""

import os
import shutil
from pathlib import Path

from annotator import storage
from annotator.models import Build
from annotator.queries.builds import files


def lay_out(build: Build, folder: Path) -> None:
    """build.json and the frame stores."""
    for name, key in files(build).items():
        link(key, folder / name)


def link(key: str, target: Path) -> None:
    """Put a stored object at a path: as a hard link, where the disk allows."""
    source = storage.local_path(key)
    target.parent.mkdir(parents=True, exist_ok=True)
    target.unlink(missing_ok=True)
    try:
        os.link(source, target)
    except OSError:
        shutil.copyfile(source, target)
