"""Checks of everything that the app depends on. Each gives what it found, or raises the cause."""

from collections.abc import Callable, Iterator
from datetime import timedelta
from typing import NamedTuple
from uuid import uuid4

from django.conf import settings
from django.db import connection
from django.template.defaultfilters import filesizeformat
from django.utils import timezone

from annotator import broker, storage
from annotator.models import Job
from annotator.pipelines import trainer
from annotator.pipelines.upgrade import upgrade
from annotator.queries.jobs import workers
from annotator.queries.stored import referenced_keys
from clipjury.errors import ClipjuryError
from clipjury.formats.progress import Checked
from clipjury.media import youtube
from clipjury.media.prepare import make_playable
from clipjury.media.probe import probe
from clipjury.media.synthetic import draw_video

LOW_DISK_BYTES = 10**9


class Finding(NamedTuple):
    subject: str
    ok: bool
    text: str


def examine() -> Iterator[Finding]:
    yield _finding("data folder", _folder)
    yield (database := _finding("database", _database))
    yield _finding("broker", _broker)
    yield _finding("storage", _storage)
    yield _finding("FFmpeg", _ffmpeg)
    yield _finding("torch", lambda: ", ".join(trainer.gpus()) or "works, and finds no GPU")
    if database.ok:
        yield _finding("stored files", _stored_files)
        yield _finding("workers", _workers)


def examine_training() -> Iterator[Finding]:
    """One step of each model, from its real weights, on this machine's device."""
    failures = 0
    try:
        for line in trainer.lines("check"):
            checked = Checked.model_validate_json(line)
            failures += not checked.ok
            yield Finding(f"{checked.model} on {checked.device}", checked.ok, checked.message)
    except ClipjuryError as error:
        if not failures:
            yield Finding("training", False, str(error))


def examine_youtube(video_id: str) -> Finding:
    def download() -> str:
        with storage.scratch() as folder:
            got = youtube.download(video_id, folder, "", lambda _: None)
            return f"downloaded {got.title!r}, {probe(got.path).duration_ms / 1000:.0f} s"

    return _finding("YouTube", download)


def _finding(subject: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(subject, True, check())
    except Exception as error:  # whatever it is, it is what was asked for
        return Finding(subject, False, " ".join(str(error).split()) or repr(error))


def _folder() -> str:
    free = storage.free_bytes()
    text = f"{settings.HOME}, with {filesizeformat(free)} free"
    if free < LOW_DISK_BYTES:
        raise ClipjuryError(f"{text}. Make room before it is full.")
    return text


def _database() -> str:
    upgrade()
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            (verdict,) = cursor.execute("PRAGMA quick_check(1)").fetchone()
        if verdict != "ok":
            raise ClipjuryError(f"It is damaged ({verdict}). Restore a backup.")
    return f"{connection.display_name} {'.'.join(map(str, connection.get_database_version()))}"


def _broker() -> str:
    with broker.app.connection_for_write() as link:
        link.ensure_connection(max_retries=0)
    return "Redis" if settings.REDIS_URL else "a SQLite file"


def _storage() -> str:
    key = f"doctor/{uuid4()}"
    with storage.scratch() as folder:
        (folder / "probe").write_text(key)
        storage.publish(folder / "probe", key)
    if not storage.exists(key):
        raise ClipjuryError("A file that was just stored cannot be found.")
    storage.remove(key, published_before=timezone.now() + timedelta(days=1))
    return f"the bucket {settings.S3_BUCKET}" if settings.S3_BUCKET else "the data folder"


def _ffmpeg() -> str:
    with storage.scratch() as folder:
        draw_video(folder / "drawn.mp4", [("N", 500)], seed=0)
        make_playable(folder / "drawn.mp4", probe(folder / "drawn.mp4"), folder, lambda _: None)
    return "writes and reads video"


def _stored_files() -> str:
    wanted = referenced_keys() - {""}
    if missing := sorted(wanted - {key for key, _ in storage.objects()}):
        raise ClipjuryError(
            f"{len(missing):,} of {len(wanted):,} are missing, such as {missing[0]}. Check "
            "CLIPJURY_HOME and CLIPJURY_S3_BUCKET, or restore a backup."
        )
    return f"all {len(wanted):,} are there"


def _workers() -> str:
    """None is no fault: commands do their own work."""
    counts = {queue: workers().filter(queue=queue).count() for queue in Job.Queue.values}
    return ", ".join(f"{count or 'none'} for {queue}" for queue, count in counts.items())
