import os
import socket
import threading
import warnings
from typing import Any

from django.conf import settings
from django.core.management.base import CommandParser
from filelock import FileLock

from annotator.management.base import DataCommand
from annotator.models import Job


class Command(DataCommand):
    help = "Run one Celery worker. `serve` starts one for each queue by itself."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("queue", choices=Job.Queue.values)
        parser.add_argument("--jobs", type=int, help="how many at once")
        parser.add_argument("--name", help="NAME@HOST, as shown to admins")

    def handle(self, *, queue: str, jobs: int | None, name: str | None, **options: Any) -> None:
        from annotator import broker, tasks
        from annotator.pipelines.sweeper import sweep_forever
        from annotator.pipelines.trainer import report_gpus

        # FFmpeg uses several cores by itself, and a run takes a whole device.
        usual = 1 if queue == Job.Queue.TRAIN else max(2, (os.cpu_count() or 1) // 4)
        name = name or f"{queue}-{os.getpid()}@{socket.gethostname()}"
        with FileLock(settings.HOME / "upgrade.lock"):
            broker.create_embedded(Job.Queue.values)
        # Its warning about root concerns pickled messages, and this worker accepts only JSON.
        warnings.filterwarnings("ignore", module="celery.platforms")
        threading.Thread(target=sweep_forever, args=(name, queue), daemon=True).start()
        if queue == Job.Queue.TRAIN:
            threading.Thread(target=report_gpus, args=(name,), daemon=True).start()
        tasks.app.Worker(
            hostname=name,
            queues=[queue],
            pool_cls="threads",
            concurrency=jobs or usual,
            quiet=True,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()
