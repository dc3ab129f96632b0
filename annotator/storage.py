"""Stored objects. Rows hold keys; an object never changes, and a row update makes it visible."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from pathlib import Path
from uuid import UUID

from django.conf import settings
from django.http import HttpResponse
from django.utils.http import content_disposition_header
from filelock import FileLock, Timeout

# Tells `annotator.asgi` which object to send in place of an empty body.
SEND_HEADER = "x-clipjury-send"


def local_path(key: str) -> Path:
    return settings.HOME / "files" / key


def exists(key: str) -> bool:
    return local_path(key).exists()


def publish(path: Path, key: str) -> str:
    """Move a finished file from scratch space to its key. It appears whole or not at all."""
    target = local_path(key)
    with path.open("rb+") as file:
        os.fsync(file.fileno())
    with _objects_lock():
        target.parent.mkdir(parents=True, exist_ok=True)
        os.utime(path)  # the sweep's grace counts from now
        path.replace(target)
    return key


def objects() -> Iterator[tuple[str, datetime]]:
    """Every key, with the time at which it was published."""
    root = local_path("")
    for folder, _, names in os.walk(root):
        for path in (Path(folder, name) for name in names):
            with suppress(FileNotFoundError):
                yield path.relative_to(root).as_posix(), _changed_at(path)


def remove(key: str, published_before: datetime) -> None:
    """Remove an object, unless someone has published it again since."""
    path = local_path(key)
    with _objects_lock(), suppress(FileNotFoundError):
        if _changed_at(path) < published_before:
            path.unlink()
            with suppress(OSError):  # a folder that is not empty
                for folder in Path(key).parents[:-1]:
                    local_path(str(folder)).rmdir()


def _objects_lock() -> FileLock:
    return FileLock(settings.HOME / "files.lock", poll_interval=0.005)


def _changed_at(path: Path) -> datetime:
    return datetime.fromtimestamp(path.lstat().st_mtime, UTC)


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
                if _changed_at(path) < files_before:
                    path.unlink()
            elif _changed_at(path) < folders_before:
                with FileLock(path / "in-use", timeout=0):
                    shutil.rmtree(path)


def response(key: str, content_type: str, download_as: str = "") -> HttpResponse:
    """Send an object to someone whose permission has been checked."""
    headers = {SEND_HEADER: key, "Cache-Control": "private, no-cache"}
    if download_as:
        headers["Content-Disposition"] = content_disposition_header(True, download_as) or ""
    return HttpResponse(content_type=content_type, headers=headers)
