"""Objects in an S3 bucket, read through a cache of limited size on each machine."""

import os
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import boto3
from boto3.exceptions import Boto3Error
from botocore.exceptions import BotoCoreError, ClientError
from django.conf import settings
from filelock import FileLock

from annotator.errors import StorageError

# Whoever was just given a path has yet to open it, so the limit yields to the files used lately.
IN_USE_S = 600
TRIM_EVERY_S = 10

_trimmed_at = -float("inf")


def local_path(key: str) -> Path:
    path = _cached(key)
    with suppress(FileNotFoundError):
        # Not the time of change, from which browsers' ETags are made.
        os.utime(path, ns=(time.time_ns(), path.stat().st_mtime_ns))
        return path
    # Four people may ask for one video at once; one download serves them all.
    with FileLock(settings.HOME / "cache" / f".lock-{path.name[:2]}"):
        if not path.exists():
            with tempfile.TemporaryDirectory(dir=settings.HOME / "scratch") as folder, _s3() as s3:
                s3.download_file(settings.S3_BUCKET, key, f"{folder}/download")
                _keep(Path(folder, "download"), key)
    return path


def exists(key: str) -> bool:
    return any(found == key for found, _ in objects(key))


def publish(path: Path, key: str) -> str:
    with _s3() as s3:
        s3.upload_file(str(path), settings.S3_BUCKET, key)
    _keep(path, key)
    return key


def objects(prefix: str = "") -> Iterator[tuple[str, datetime]]:
    with _s3() as s3:
        pages = s3.get_paginator("list_objects_v2")
        for page in pages.paginate(Bucket=settings.S3_BUCKET, Prefix=prefix):
            yield from ((each["Key"], each["LastModified"]) for each in page.get("Contents", []))


def remove(key: str, published_before: datetime) -> None:
    if any(found == key and at < published_before for found, at in objects(key)):
        with _s3() as s3:
            s3.delete_object(Bucket=settings.S3_BUCKET, Key=key)
        _cached(key).unlink(missing_ok=True)


def trim_cache(limit_bytes: int, unused_since_s: float) -> None:
    """Remove the files that were used longest ago, until the rest fit."""
    files = []
    for path in (settings.HOME / "cache").glob("[!.]*"):
        with suppress(FileNotFoundError):
            status = path.stat()
            files.append((status.st_atime, status.st_size, path))
    excess = sum(size for _, size, _ in files) - limit_bytes
    for used_at, size, path in sorted(files):
        if excess <= 0 or used_at > unused_since_s:
            break
        path.unlink(missing_ok=True)
        excess -= size


def _cached(key: str) -> Path:
    return settings.HOME / "cache" / (sha256(key.encode()).hexdigest() + Path(key).suffix)


def _keep(path: Path, key: str) -> None:
    global _trimmed_at
    with path.open("rb+") as file:
        os.fsync(file.fileno())
    os.utime(path)
    path.replace(_cached(key))
    if time.monotonic() > _trimmed_at + TRIM_EVERY_S:
        _trimmed_at = time.monotonic()
        trim_cache(settings.CACHE_BYTES, time.time() - IN_USE_S)


@cache
def _client() -> Any:
    """Set up by the usual AWS_* variables. A session of its own, as threads may race to here."""
    return boto3.Session().client("s3")


@contextmanager
def _s3() -> Iterator[Any]:
    try:
        yield _client()
    except (Boto3Error, BotoCoreError, ClientError) as error:
        raise StorageError(f"The bucket {settings.S3_BUCKET} could not be used: {error}") from None
