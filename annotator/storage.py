"""Stored objects. Rows hold keys; an object never changes, and a row update makes it visible."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.http import HttpResponse
from django.utils.http import content_disposition_header

# Tells `annotator.asgi` which object to send in place of an empty body.
SEND_HEADER = "x-clipjury-send"


def local_path(key: str) -> Path:
    return settings.HOME / "files" / key


def publish(path: Path, key: str) -> str:
    """Move a finished file from scratch space to its key. It appears whole or not at all."""
    target = local_path(key)
    target.parent.mkdir(parents=True, exist_ok=True)
    with path.open("rb+") as file:
        os.fsync(file.fileno())
    path.replace(target)
    return key


@contextmanager
def scratch() -> Iterator[Path]:
    """A temporary folder on the same disk as the objects."""
    with tempfile.TemporaryDirectory(dir=settings.HOME / "scratch") as folder:
        yield Path(folder)


def response(key: str, content_type: str, download_as: str = "") -> HttpResponse:
    """Send an object to someone whose permission has been checked."""
    headers = {SEND_HEADER: key, "Cache-Control": "private, no-cache"}
    if download_as:
        headers["Content-Disposition"] = content_disposition_header(True, download_as) or ""
    return HttpResponse(content_type=content_type, headers=headers)
