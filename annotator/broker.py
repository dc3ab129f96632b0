"""The Celery app. A message carries a job's ID and nothing else, so losing one loses no work."""

import sqlite3
from contextlib import closing

from celery import Celery
from django.conf import settings

TASK = "clipjury.run_job"
SQLITE_FILE = settings.HOME / "database" / "broker.sqlite3"

# Celery's Django fix-up would load every page into each worker, and import from the current folder.
app = Celery("clipjury", broker=settings.REDIS_URL or f"sqla+sqlite:///{SQLITE_FILE}", fixups=[])
app.conf.update(
    task_ignore_result=True,
    task_publish_retry=False,
    broker_connection_retry_on_startup=True,
    broker_connection_max_retries=None,
    worker_prefetch_multiplier=1,
    worker_enable_remote_control=False,
    worker_hijack_root_logger=False,
    worker_redirect_stdouts=False,
)

if settings.REDIS_URL:
    app.conf.broker_transport_options = {"max_retries": 0, "socket_connect_timeout": 2}
else:
    from kombu.transport.sqlalchemy import Transport

    # As a transport option it would be passed on to SQLAlchemy, which refuses it.
    Transport.polling_interval = 0.2


def send(job_id: int, queue: str) -> None:
    app.send_task(TASK, (job_id,), queue=queue)


def create_embedded(queues: list[str]) -> None:
    """Make the SQLite broker's tables before several processes race to."""
    if settings.REDIS_URL:
        return
    with closing(sqlite3.connect(SQLITE_FILE)) as database:
        database.execute("PRAGMA journal_mode=WAL")
    with app.connection_for_write() as connection:
        for queue in queues:
            connection.default_channel.queue_declare(queue)


def prune_embedded() -> None:
    """The SQLite broker only hides delivered messages."""
    if not settings.REDIS_URL:
        with closing(sqlite3.connect(SQLITE_FILE)) as database, database:
            database.execute("DELETE FROM kombu_message WHERE NOT visible")
