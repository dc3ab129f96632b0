"""The last step of preparing a video: finding the others of its project that share its footage."""

import logging
import traceback
from functools import cache
from pathlib import PurePosixPath

import numpy as np
from django.db import InterfaceError, OperationalError
from threadpoolctl import threadpool_limits

from annotator import storage
from annotator.actions import duplicates, jobs, videos
from annotator.models import CopySearch, FrameStore, Media, Video
from annotator.pipelines.attempt import Attempt
from annotator.queries.duplicates import hits
from clipjury.algorithms.duplicates import candidates, filing_keys, with_room
from clipjury.algorithms.footage import Footage
from clipjury.algorithms.matches import Shared, settled
from clipjury.algorithms.shared_footage import best_shared
from clipjury.media.miniature import miniature
from clipjury.processes import Cancelled

STAGE = "Looking for copies"

logger = logging.getLogger(__name__)
# After each small product NumPy's other threads would spin, on the cores that FFmpeg needs.
threadpool_limits(1, "blas")


def find_copies(attempt: Attempt, video: Video, store: FrameStore) -> None:
    """A failure leaves the video as good as it was, and listed as not yet searched."""
    if CopySearch.objects.filter(video=video, media=store.media_id).exists():
        return
    try:
        _search(attempt, video, store)
    except (Cancelled, InterfaceError, OperationalError):
        raise  # the runner has the job tried again, or lets it go
    except Exception:
        logger.exception("Could not look for copies of %s", video)
        attempt.log(traceback.format_exc())


def _search(attempt: Attempt, video: Video, store: FrameStore) -> None:
    attempt.report(1, STAGE)
    if not store.media.miniature_key:
        _make_miniature(attempt, store)
    footage = _footage(store.media)
    keys = filing_keys(footage)
    keys = with_room(keys, hits(video, keys))
    # Filed before it looks: of two copies that arrive together, the later one then sees the other.
    with jobs.as_attempt(attempt.job):
        duplicates.file_footage(video, keys)

    ranked = candidates(footage, lambda asked: hits(video, asked))
    others = Video.objects.exclude(media__miniature_key="").select_related("media").in_bulk(ranked)
    found = {}

    @cache  # by media, since one file can be here under many IDs
    def shared_with(media: Media) -> Shared | None:
        return best_shared(footage, _footage(media))

    for other in (others[pk] for pk in ranked if pk in others):
        attempt.report(1)
        try:
            shared = other.media and shared_with(other.media)
        except FileNotFoundError:
            attempt.log(f"Not compared with {other}, whose files are gone.\n")
            continue
        if shared:
            found[other] = shared
    kept = settled(found)
    with jobs.as_attempt(attempt.job):
        duplicates.record_matches(video, kept)


def _make_miniature(attempt: Attempt, store: FrameStore) -> None:
    pictures = miniature(storage.local_path(store.key), store.fps, lambda: attempt.report(1))
    with storage.scratch() as folder:
        path = folder / "miniature.npz"
        np.savez_compressed(path, pictures=pictures)
        size_bytes = path.stat().st_size
        key = storage.publish(
            path, str(PurePosixPath(store.media.original_key).with_name(path.name))
        )
    with jobs.as_attempt(attempt.job):
        videos.record_miniature(store.media, key, size_bytes)


def _footage(media: Media) -> Footage:
    with np.load(storage.local_path(media.miniature_key)) as stored:
        return Footage(stored["pictures"])
