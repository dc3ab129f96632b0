"""One person's look at a new video, before it costs several viewings.

A limit makes the chosen part a file of its own, so nothing downstream knows of a second clock.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from annotator.actions.revote import changing_video
from annotator.actions.videos import changing_for, keep_media, prepare_again
from annotator.errors import Conflict
from annotator.models import Job, Video
from annotator.queries.videos import has_labels
from clipjury.errors import ClipjuryError
from clipjury.formats.times import clock_text

DECISIONS = ("keep", "reject", "undo")


def decide(video: Video, decision: str, start_ms: int | None, end_ms: int | None) -> None:
    """A video that is kept with a start or an end is limited to that part."""
    if decision == "undo":
        _undo(video)
        return
    with _deciding(video):
        assert video.duration_ms is not None
        part = (start_ms or 0, video.duration_ms if end_ms is None else end_ms)
        if decision == "reject":
            video.excluded = True
        elif part[0] > 0 or part[1] < video.duration_ms:
            _limit(video, part[0], min(part[1], video.duration_ms))


@contextmanager
def _deciding(video: Video) -> Iterator[None]:
    with changing_video(video):
        if video.stage != Video.Stage.SCREENING:
            raise Conflict(f"{video} is not waiting to be screened: someone may have just done it.")
        yield
        video.unscreened = False
        video.save()


def _limit(video: Video, start_ms: int, end_ms: int) -> None:
    if end_ms - start_ms < video.project.sample_ms:
        raise ClipjuryError(
            f"From {clock_text(start_ms)} to {clock_text(end_ms)} is shorter than a sample "
            f"({video.project.sample_ms / 1000:g} s). Choose a longer part, or reject the video."
        )
    if has_labels(video):
        raise Conflict(f"{video} has labels, whose times would move. Keep it whole or reject it.")
    video.uncut, video.playable, video.duration_ms = video.media, False, None
    prepare_again(video, limit_ms=[start_ms, end_ms])


def _undo(video: Video) -> None:
    with changing_video(video):
        if not (video.project.screening or video.proposed_by_id):
            raise Conflict(f"{video.project} does not screen its videos.")
        if video.assignments.exists() or (video.uncut and has_labels(video)):
            raise Conflict(f"Labelling of {video} has begun. You can still exclude it.")
        if video.uncut:
            video.media, video.uncut, video.offset_ms = video.uncut, None, 0
            video.playable, video.duration_ms = True, video.media.duration_ms
            prepare_again(video)
        video.unscreened, video.excluded = True, False
        video.save()


def record_excerpt(job: Job, video: Video, facts: dict[str, Any], offset_ms: int) -> None:
    media = keep_media(facts)
    with changing_for(job, video):
        video.media, video.offset_ms = media, offset_ms
        video.save(update_fields=["media", "offset_ms"])
