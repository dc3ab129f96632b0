"""Bringing stored data to this version's schema."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.conf import settings
from django.db import connection
from django.db.migrations.executor import MigrationExecutor
from filelock import FileLock

from clipjury.errors import ClipjuryError

ADVISORY_LOCK = 0x636C6970  # "clip"


def upgrade() -> None:
    if connection.vendor == "sqlite" and sqlite3.sqlite_version_info < (3, 35):
        raise ClipjuryError(
            f"This Python has SQLite {sqlite3.sqlite_version}, and clipjury needs 3.35. "
            "Use a newer one, or set DATABASE_URL to a PostgreSQL."
        )
    with _alone():
        executor = MigrationExecutor(connection)
        loader = executor.loader
        applied = sorted(name for app, name in loader.applied_migrations if app == "annotator")
        refuse_newer(executor, applied, "The data")
        latest = loader.graph.leaf_nodes()
        if executor.migration_plan(latest):
            if applied and connection.vendor == "sqlite":
                _save_copy(f"before-upgrade-from-{applied[-1]}.sqlite3")
            executor.migrate(latest)


def refuse_newer(executor: MigrationExecutor, migrations: list[str], what: str) -> None:
    if unknown := [m for m in migrations if ("annotator", m) not in executor.loader.graph.nodes]:
        raise ClipjuryError(
            f"{what} was written by a newer clipjury (it has the migration {unknown[-1]}). "
            "Upgrade this program; nothing was changed."
        )


@contextmanager
def _alone() -> Iterator[None]:
    """One process at a time, and on PostgreSQL one machine at a time."""
    if connection.vendor != "postgresql":
        with FileLock(settings.HOME / "upgrade.lock"):
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_lock(%s)", [ADVISORY_LOCK])
        try:
            yield
        finally:
            cursor.execute("SELECT pg_advisory_unlock(%s)", [ADVISORY_LOCK])


def _save_copy(name: str) -> None:
    with closing(sqlite3.connect(settings.SQLITE_FILE.with_name(name))) as copy:
        connection.connection.backup(copy)
