"""Gathers an upload's pieces on disk, and hands the whole to `ingest` without copying it."""

from collections.abc import Callable

from filelock import FileLock

from annotator import storage
from annotator.actions import uploads
from annotator.errors import Conflict
from annotator.models import Upload
from annotator.pipelines.ingest import ingest
from clipjury.errors import ClipjuryError

BLOCK_BYTES = 2**20


def received_bytes(upload: Upload) -> int:
    """The last byte counts only once the video is in, so that a crash before that is resumed."""
    if upload.video_id:
        return upload.size_bytes
    try:
        return min(storage.upload_part(upload.pk).stat().st_size, upload.size_bytes - 1)
    except FileNotFoundError:
        return 0


def receive(upload: Upload, offset: int, read: Callable[[int], bytes]) -> None:
    """Add what `read` gives. Whatever arrived before a break is kept."""
    part = storage.upload_part(upload.pk)
    uploads.keep_alive(upload)
    _check_offset(upload, offset)
    while block := read(BLOCK_BYTES):
        if offset + len(block) > upload.size_bytes:
            raise ClipjuryError(f"That is more than the {upload.size_bytes} bytes announced.")
        # Not held while reading: a connection that has died silently must not block its successor.
        with FileLock(part.with_suffix(".lock")):
            upload.refresh_from_db(fields=["video"])
            _check_offset(upload, offset)
            with part.open("ab") as file:
                file.truncate(offset)
                offset += file.write(block)
            if offset == upload.size_bytes:
                _finish(upload)


def _check_offset(upload: Upload, offset: int) -> None:
    if offset != (received := received_bytes(upload)):
        raise Conflict(f"The upload stands at byte {received}, not {offset}. Go on from there.")


def _finish(upload: Upload) -> None:
    try:
        added = ingest(upload.project, storage.upload_part(upload.pk), move=True, **upload.wishes)
    except ClipjuryError as error:
        uploads.drop(upload)
        # To a client of tus a conflict would mean "ask for the offset, and try again".
        raise ClipjuryError(str(error)) from None
    uploads.finish(upload, *added)
