"""A backup is a zip: `backup.json`, `rows/MODEL.jsonl`, and `files/KEY` for each stored object."""

import json
import os
import shutil
import tempfile
import zlib
from collections import deque
from collections.abc import Iterable, Sequence
from io import TextIOWrapper
from pathlib import Path
from typing import Protocol, TypeVar
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile

from django.apps import apps
from django.conf import settings
from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from annotator import storage
from annotator.actions import audit
from annotator.models import Project, User
from annotator.pipelines import database_dump
from annotator.pipelines.upgrade import refuse_newer, upgrade
from annotator.queries.jobs import workers
from annotator.queries.stored import referenced_keys
from clipjury.errors import ClipjuryError

HEADER = "backup.json"
VERSION = 1

Item = TypeVar("Item")


class Track(Protocol):
    def __call__(self, items: Sequence[Item], /, *, description: str) -> Iterable[Item]: ...


def _has_data() -> bool:
    return Project.objects.exists() or User.objects.exists()


def back_up(target: Path, track: Track) -> None:
    """The file appears whole or not at all, and only its owner can read it."""
    if not _has_data():  # else a job that lacks the server's environment replaces a good backup
        raise ClipjuryError(
            f"There is nothing to back up in {settings.HOME}. "
            "Give this command the server's CLIPJURY_HOME, and its DATABASE_URL if it has one."
        )
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".clipjury-") as folder:
        partial = Path(folder, "backup")
        partial.touch(mode=0o600)
        with ZipFile(partial, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            keys = _write_rows(archive, track)
            for key in track(sorted(keys), description="Files"):
                try:
                    archive.write(storage.local_path(key), f"files/{key}", ZIP_STORED)
                except FileNotFoundError:
                    raise ClipjuryError(
                        f"The stored file {key} is gone. If something was deleted just now, "
                        "back up again; otherwise run `clipjury doctor`."
                    ) from None
        with partial.open("rb+") as file:
            os.fsync(file.fileno())
        partial.replace(target)


def _write_rows(archive: ZipFile, track: Track) -> set[str]:
    graph = MigrationExecutor(connection).loader.graph
    schema = {app: graph.leaf_nodes(app)[0][1] for app in database_dump.APPS}
    archive.writestr(HEADER, json.dumps({"version": VERSION, "schema": schema}))
    with database_dump.snapshot():
        for model in track(database_dump.models(apps), description="Tables"):
            entry = archive.open(f"rows/{model._meta.label_lower}.jsonl", "w", force_zip64=True)
            with TextIOWrapper(entry, "utf-8") as file:
                file.writelines(database_dump.dump(model))
        return referenced_keys() - {""}


def restore(source: Path, track: Track) -> None:
    """Load the rows into the schema that they were written from, then upgrade as usual."""
    if _has_data():
        raise ClipjuryError(
            "There are already projects or people here, and a restore overwrites nothing. "
            "Point CLIPJURY_HOME, and DATABASE_URL if you use it, at empty ones."
        )
    if workers().exists():  # they would sweep away files whose rows are still to come
        raise ClipjuryError("Stop the server and its workers first, and then restore.")
    try:
        with ZipFile(source) as archive:
            _restore(archive, track)
    except (BadZipFile, KeyError, ValueError, zlib.error) as error:
        raise ClipjuryError(f"{source} is no whole clipjury backup: {error}.") from None
    finally:
        upgrade()
    audit.record(f"Restored the backup {source.name}")


def _restore(archive: ZipFile, track: Track) -> None:
    header = json.loads(archive.read(HEADER))
    if header["version"] != VERSION:
        raise ClipjuryError("This backup was written by a newer clipjury. Upgrade this program.")
    executor, schema = MigrationExecutor(connection), list(header["schema"].items())
    refuse_newer(executor, [header["schema"]["annotator"]], "This backup")
    for name in archive.namelist():
        if name.startswith("rows/"):  # a checksum fails only at the end, so read each through
            with archive.open(name) as rows:
                deque(rows, maxlen=0)

    keys = [name.removeprefix("files/") for name in archive.namelist() if name.startswith("files/")]
    for key in track(keys, description="Files"):
        if Path(key).is_absolute() or ".." in Path(key).parts:
            raise ValueError(f"{key} is no key")
        with storage.scratch() as folder:
            with archive.open(f"files/{key}") as packed, (folder / "file").open("wb") as file:
                shutil.copyfileobj(packed, file)
            storage.publish(folder / "file", key)

    executor.migrate(schema)
    models = database_dump.models(executor.loader.project_state(schema).apps)
    with transaction.atomic():
        for model in models:  # a server that has been started has left its first link, at least
            model._default_manager.all().delete()
        for model in track(models, description="Tables"):
            with archive.open(f"rows/{model._meta.label_lower}.jsonl") as rows:
                database_dump.load(model, rows)
