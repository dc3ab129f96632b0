"""Objects as files in the data folder."""

import os
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from django.conf import settings
from filelock import FileLock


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
                yield path.relative_to(root).as_posix(), changed_at(path)


def remove(key: str, published_before: datetime) -> None:
    """Remove an object, unless someone has published it again since."""
    path = local_path(key)
    with _objects_lock(), suppress(FileNotFoundError):
        if changed_at(path) < published_before:
            path.unlink()
            with suppress(OSError):  # a folder that is not empty
                for folder in Path(key).parents[:-1]:
                    local_path(str(folder)).rmdir()


def _objects_lock() -> FileLock:
    return FileLock(settings.HOME / "files.lock", poll_interval=0.005)


def changed_at(path: Path) -> datetime:
    return datetime.fromtimestamp(path.lstat().st_mtime, UTC)
