"""Whatever shows a person labels that are not their own goes through here first."""

from collections.abc import Iterable

from django.db import connection
from django.utils import timezone

from annotator import access
from annotator.actions.bulk import insert_values
from annotator.actions.revote import changing_video
from annotator.errors import Locked
from annotator.models import Assignment, Sighting, User, Video
from annotator.queries.records import batches


def record(viewer: User | None, video_ids: Iterable[int]) -> None:
    """Note that labels on these videos, none of them withheld, are being shown."""
    if viewer is None:
        return
    now = connection.ops.adapt_datetimefield_value(timezone.now())
    for batch in batches(sorted(set(video_ids))):
        seen = viewer.sightings.filter(video__in=batch).values_list("video", flat=True)
        new = [(pk, viewer.pk, now) for pk in sorted(set(batch) - set(seen))]
        insert_values(Sighting, ["video", "user", "created_at"], new, "ON CONFLICT DO NOTHING")


def reveal(viewer: User, video: Video) -> None:
    """Refuse, or note that this person now sees everything on the video."""
    if access.is_withheld(viewer, video):
        raise Locked(
            "You hold this video or could still be given it, so other labels on it are hidden. "
            "Label it first, or give it up."
        )
    record(viewer, [video.pk])


def give_up(lead: User, video: Video) -> None:
    """Trade one's own turn on a video for the right to see it."""
    with changing_video(video):
        own = video.assignments.filter(labeller=lead).exclude(state__in=Assignment.FINISHED)
        own.update(state=Assignment.State.LAPSED, sent_back=False)
        record(lead, [video.pk])
