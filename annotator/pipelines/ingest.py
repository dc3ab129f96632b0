"""From a file on this machine to a video in a project."""

import hashlib
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from django.utils import timezone

from annotator import storage
from annotator.actions import videos
from annotator.actions.groups import checked_group
from annotator.models import Media, Project, Video
from annotator.models.videos import MAX_NAME
from annotator.queries.imports import id_for_file


def ingest(
    project: Project,
    path: Path,
    name: str = "",
    group: str = "",
    *,
    filename: str = "",
    label: dict[str, Any] | None = None,
    move: bool = False,
) -> tuple[Video, bool]:
    """Check the file, keep it, and queue the rest. True if the project did not have it.

    Without a `name` the ID is the stem of `filename`, and a part of the hash is added if another
    file has that. A folder's name would not do: it can tell labellers the class.
    """
    filename, group = filename or path.name, checked_group(group)
    wanted = videos.checked_video_name(name or id_for_file(project, filename))
    with stored(path, move) as facts:
        spare = [] if name else [f"{wanted[: MAX_NAME - 9]}-{facts['sha256'][:8]}"]
        return videos.add_video(project, facts, [wanted, *spare], filename, group, label)


@contextmanager
def stored(path: Path, move: bool) -> Iterator[dict[str, Any]]:
    """The fields of a `Media` for this file, whose bytes are kept if the block makes that row.

    `move` takes over a file in scratch space instead of copying it.
    """
    from clipjury.media.probe import probe  # PyAV stays out of a web process until an upload

    info = probe(path)
    with storage.scratch() as folder:
        # The copy is hashed, not the source, which its owner may still be changing.
        ours = path if move else Path(shutil.copyfile(path, folder / "original"))
        with ours.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
        size_bytes = ours.stat().st_size
        # A key is never used twice, so a deletion can free it at once and race nobody.
        key = storage.publish(ours, f"media/{sha256[:16]}-{secrets.token_hex(8)}/original")
    try:
        yield {
            "sha256": sha256,
            "size_bytes": size_bytes,
            "original_key": key,
            "width": info.width,
            "height": info.height,
            "frame_rate": info.frame_rate,
            "has_audio": info.has_audio,
        }
    finally:
        if not Media.objects.filter(sha256=sha256, original_key=key).exists():
            storage.remove(key, published_before=timezone.now())
