"""From a file on this machine to a video in a project."""

import hashlib
import shutil
from pathlib import Path

from annotator import storage
from annotator.actions import videos
from annotator.models import Project, Video


def ingest(project: Project, path: Path, name: str, group: str = "") -> tuple[Video, bool]:
    """Check the file, keep a copy by its content, and queue the rest. True if it was new."""
    from clipjury.media.probe import probe  # PyAV stays out of a web process until an upload

    name = videos.checked_video_name(name)
    info = probe(path)
    with storage.scratch() as folder:
        # The copy is hashed, not the source, which its owner may still be changing.
        copy = Path(shutil.copyfile(path, folder / "original"))
        with copy.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        videos.refuse_other_file(project, name, sha256)
        facts = {
            "size_bytes": copy.stat().st_size,
            "original_key": storage.publish(copy, f"originals/{sha256}"),
            "width": info.width,
            "height": info.height,
            "frame_rate": info.frame_rate,
            "has_audio": info.has_audio,
        }
    return videos.add_video(project, name, group, sha256, facts)
