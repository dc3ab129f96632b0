"""The two jobs that ask YouTube: a video's download, and the listing of a playlist or channel."""

from collections.abc import Iterator
from contextlib import contextmanager

from annotator import storage
from annotator.actions import jobs, pacing
from annotator.actions.youtube import add_youtube, record_download
from annotator.models import Video
from annotator.pipelines.attempt import Attempt
from annotator.pipelines.ingest import stored
from annotator.pipelines.prepare import prepare_video, video_of
from annotator.queries.youtube import cookies_of
from clipjury.errors import ClipjuryError
from clipjury.media import youtube
from clipjury.media.probe import probe
from clipjury.media.youtube_failures import Cause, YouTubeFailed
from clipjury.media.youtube_links import parse_link
from clipjury.processes import Cancelled

# YouTube states whole seconds, and the sound may outlast the picture.
MISSING_S = 3


@contextmanager
def _turn(attempt: Attempt) -> Iterator[None]:
    try:
        yield
    except YouTubeFailed as failure:
        attempt.log(failure.details)
        if pacing.wait_after(attempt.job, failure):
            raise Cancelled from None
        raise
    pacing.end_turn(attempt.job)


def download_video(attempt: Attempt, video_id: int) -> None:
    video = video_of(attempt, video_id)
    with _turn(attempt):
        if not video.playable:
            _download(attempt, video)
    prepare_video(attempt, video_id)


def _download(attempt: Attempt, video: Video) -> None:
    with storage.scratch() as folder:
        got = youtube.download(
            video.name,
            folder,
            cookies_of(video.project),
            lambda fraction: attempt.report(fraction, "Downloading"),
        )
        length_s = probe(got.path).duration_ms / 1000
        if length_s < (got.duration_s or 0) - MISSING_S:
            raise ClipjuryError(
                f"Only {length_s:.0f} of the video's {got.duration_s:.0f} seconds arrived. "
                "Try again later."
            )
        with stored(got.path, move=True) as facts, jobs.as_attempt(attempt.job):
            record_download(attempt.job, video, facts, got)


def add_listed(attempt: Attempt, link: str) -> None:
    project = attempt.job.project
    with _turn(attempt):
        entries = youtube.listed(
            parse_link(link), cookies_of(project), lambda _: attempt.report(0, "Listing")
        )
        if not entries:
            raise YouTubeFailed(Cause.NO_LIST)
    with jobs.as_attempt(attempt.job, last=True):
        added = add_youtube(project, (entry.id for entry in entries), query=link)
        cut = "Its first " if len(entries) == youtube.MAX_LISTED else ""
        attempt.report(1, f"{cut}{len(entries):,} listed, {added.new:,} of them new")
        jobs.renew(attempt.job)
