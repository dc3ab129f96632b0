from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from operator import attrgetter
from uuid import uuid4

from django.db.models import QuerySet
from django.utils import timezone

from annotator.actions import sightings
from annotator.actions.bulk import insert
from annotator.actions.revote import changing, changing_video
from annotator.errors import Conflict
from annotator.models import Dispute, Project, Ruling, User, Video
from annotator.queries.projects import current_class_ids
from annotator.queries.suspects import is_correction
from annotator.queries.table import gaps
from clipjury.algorithms import vote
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
    along_with: Sequence[vote.Ruling[int]] = (),
) -> Ruling:
    """Decide a stretch, and any others `along_with` it: all are made, and undone, as one.

    `last_seen` is the newest ruling on the video that the lead knows of.
    """
    with changing_video(video):
        if video.stage != Video.Stage.VOTED:
            raise Conflict(f"{video} has not been voted on. Wait for its ballots, or close it.")
        stretches = _checked(video, [vote.Ruling(start_ms, end_ms, class_id), *along_with])
        unseen = video.rulings.filter(pk__gt=last_seen, undone_at=None).exclude(author=lead)
        for other in unseen.reverse():
            if any(s.start_ms < other.end_ms and other.start_ms < s.end_ms for s in stretches):
                raise Conflict(
                    f"{other.author or 'An import'} ruled {other.label_class or 'nothing'} on "
                    f"{clock_text(other.start_ms)}–{clock_text(other.end_ms)} in the meantime. "
                    "Look at that ruling before you replace it."
                )
        sightings.record(lead, [video.pk])
        made = _decision(lead, video.pk, stretches, reason)
        made[0].prompted = is_correction(video, *stretches[0])
        return Ruling.objects.bulk_create(made)[0]


def _checked(video: Video, stretches: list[vote.Ruling[int]]) -> list[vote.Ruling[int]]:
    """In today's classes: the page may have been open while two were merged."""
    class_ids: dict[int | None, int | None] = {None: None}
    class_ids.update(current_class_ids(video.project).items())
    for start_ms, end_ms, class_id in stretches:
        if not start_ms < end_ms <= (video.duration_ms or end_ms):
            raise ClipjuryError("A ruling must end after it starts, and within the video.")
        if class_id not in class_ids:
            raise ClipjuryError(f"This project has no class with the ID {class_id}.")
    for before, after in pairwise(sorted(stretches, key=lambda stretch: stretch.start_ms)):
        if after.start_ms < before.end_ms:
            raise ClipjuryError(f"Two of these rulings overlap at {clock_text(after.start_ms)}.")
    return [stretch._replace(label=class_ids[stretch.label]) for stretch in stretches]


def _decision(
    lead: User, video_id: int, stretches: Iterable[vote.Ruling[int]], reason: str
) -> list[Ruling]:
    shared = {"video_id": video_id, "decision": uuid4(), "reason": reason, "author": lead}
    return [
        Ruling(start_ms=start_ms, end_ms=end_ms, label_class_id=class_id, **shared)
        for start_ms, end_ms, class_id in stretches
    ]


def undo(lead: User, ruling: Ruling) -> None:
    """Undo it and those made with it. They stay in the history; what lay under them comes back."""
    with changing_video(ruling.video):
        in_force = ruling.video.rulings.filter(decision=ruling.decision, undone_at=None)
        in_force.update(undone_by=lead, undone_at=timezone.now())


def leave_out(lead: User, project: Project, disputes: QuerySet[Dispute]) -> int:
    """Rule nothing on each of these disputes, and say how many there were."""
    fresh = disputes.filter(stale_ruling=False)
    return _rule_each(lead, project, fresh, lambda _: None, "Left out in bulk.")


def join_gaps(lead: User, project: Project, disputes: QuerySet[Dispute]) -> int:
    """Give each that is a gap in one class to that class, and say how many there were."""
    return _rule_each(lead, project, gaps(disputes), attrgetter("around_id"), "Joined in bulk.")


def _rule_each(
    lead: User,
    project: Project,
    disputes: QuerySet[Dispute],
    choose: Callable[[Dispute], int | None],
    reason: str,
) -> int:
    with changing(project, project.videos.filter(pk__in=disputes.values("video"))) as video_ids:
        locked = set(video_ids)
        chosen = [dispute for dispute in disputes if dispute.video_id in locked]
        made = []
        for dispute in chosen:
            stretches = (vote.Ruling(part[0], part[1], choose(dispute)) for part in dispute.parts)
            made += _decision(lead, dispute.video_id, stretches, reason)
        insert(made)
    return len(chosen)
