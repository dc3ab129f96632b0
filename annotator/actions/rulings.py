from django.db.models import QuerySet
from django.utils import timezone

from annotator.actions import sightings
from annotator.actions.labelling import checked_marks
from annotator.actions.revote import changing, changing_video
from annotator.errors import Conflict
from annotator.models import Dispute, Project, Ruling, User, Video
from clipjury.algorithms.segments import Mark
from clipjury.errors import ClipjuryError
from clipjury.formats.times import clock_text


def rule(
    lead: User,
    video: Video,
    start_ms: int,
    end_ms: int,
    class_id: int | None,
    reason: str = "",
    last_seen: int = 0,
) -> Ruling:
    """Decide a stretch. `last_seen` is the newest ruling on the video that the lead knows of."""
    with changing_video(video):
        if video.stage != Video.Stage.VOTED:
            raise Conflict(f"{video} has not been voted on. Wait for its ballots, or close it.")
        if not start_ms < end_ms <= (video.duration_ms or end_ms):
            raise ClipjuryError("A ruling must end after it starts, and within the video.")
        if class_id is not None:
            class_id = checked_marks(video, [Mark(start_ms, end_ms, class_id)])[0].label
        unseen = video.rulings.filter(
            pk__gt=last_seen, undone_at=None, start_ms__lt=end_ms, end_ms__gt=start_ms
        )
        if other := unseen.exclude(author=lead).last():
            raise Conflict(
                f"{other.author or 'An import'} ruled {other.label_class or 'nothing'} on "
                f"{clock_text(other.start_ms)}–{clock_text(other.end_ms)} in the meantime. "
                "Look at that ruling before you replace it."
            )
        sightings.record(lead, [video.pk])
        return video.rulings.create(
            start_ms=start_ms, end_ms=end_ms, label_class_id=class_id, reason=reason, author=lead
        )


def undo(lead: User, ruling: Ruling) -> None:
    """The ruling stays in the history; whatever lay under it comes back."""
    with changing_video(ruling.video):
        in_force = Ruling.objects.filter(pk=ruling.pk, undone_at=None)
        in_force.update(undone_by=lead, undone_at=timezone.now())


def leave_out(lead: User, project: Project, disputes: QuerySet[Dispute]) -> int:
    """Rule nothing on each of these disputes, and say how many there were."""
    disputes = disputes.filter(stale_ruling=False)
    with changing(project, project.videos.filter(pk__in=disputes.values("video"))) as video_ids:
        locked = set(video_ids)
        chosen = [dispute for dispute in disputes if dispute.video_id in locked]
        Ruling.objects.bulk_create(
            Ruling(
                video_id=dispute.video_id,
                start_ms=start_ms,
                end_ms=end_ms,
                reason="Left out in bulk.",
                author=lead,
            )
            for dispute in chosen
            for start_ms, end_ms, _ in dispute.parts
        )
    return len(chosen)
