"""Stored objects. Rows hold keys; an object never changes, and a row update makes it visible."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING
from uuid import UUID

from django.conf import settings
from django.http import HttpResponse
from django.utils.http import content_disposition_header
from filelock import FileLock, Timeout

from annotator.objects.folder import changed_at

if TYPE_CHECKING or not settings.S3_BUCKET:
    from annotator.objects import folder as _place
else:
    from annotator.objects import bucket as _place

local_path, exists, publish = _place.local_path, _place.exists, _place.publish
objects, remove = _place.objects, _place.remove

# Tells `annotator.asgi` which object to send in place of an empty body.
SEND_HEADER = "x-clipjury-send"


@contextmanager
def scratch() -> Iterator[Path]:
    """A temporary folder on the same disk as the objects."""
    with (
        tempfile.TemporaryDirectory(dir=settings.HOME / "scratch") as name,
        FileLock(Path(name, "in-use")),
    ):
        folder = Path(name, "work")
        folder.mkdir()
        yield folder


def upload_part(upload_id: UUID) -> Path:
    """Where an upload gathers, on the machine that receives it."""
    return settings.HOME / "scratch" / f"{upload_id}.part"


def free_bytes() -> int:
    return shutil.disk_usage(settings.HOME / "scratch").free


def clear_scratch(folders_before: datetime, files_before: datetime) -> None:
    """Remove the folders of processes that died, and the parts of uploads that stopped."""
    for path in (settings.HOME / "scratch").iterdir():
        with suppress(FileNotFoundError, Timeout):
            if not path.is_dir():
                if changed_at(path) < files_before:
                    path.unlink()
            elif changed_at(path) < folders_before:
                with FileLock(path / "in-use", timeout=0):
                    shutil.rmtree(path)


def response(key: str, content_type: str, download_as: str = "") -> HttpResponse:
    """Send an object to someone whose permission has been checked."""
    local_path(key)  # any download happens in this thread, and not in the event loop
    headers = {SEND_HEADER: key, "Cache-Control": "private, no-cache"}
    if download_as:
        headers["Content-Disposition"] = content_disposition_header(True, download_as) or ""
    return HttpResponse(content_type=content_type, headers=headers)
