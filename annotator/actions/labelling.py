"""A labeller's steps: take a video, save a draft, submit, skip, write to the leads."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from annotator import access
from annotator.actions.ballots import store_ballots
from annotator.actions.bulk import assign, insert
from annotator.actions.revote import changing, changing_video, lock_video, revote
from annotator.compiled import first
from annotator.errors import Conflict, Locked
from annotator.models import Assignment, Ballot, Note, Project, User, Video
from annotator.queries import labelling as queries
from annotator.queries.projects import current_class_ids
from clipjury.algorithms.segments import Mark, normalise
from clipjury.errors import ClipjuryError

UNTOUCHED_HOLD = timedelta(minutes=15)
STARTED_HOLD = timedelta(hours=24)
SENT_BACK_HOLD = timedelta(days=7)


@dataclass(frozen=True)
class Draft:
    marks: Sequence[Mark[int]]
    version: int | None = None  # the one it was edited from; None overwrites whatever is there
    watched: Sequence[Sequence[int]] | None = None
    worked_ms: int = 0


def take_next(labeller: User, project: Project, after: int = 0) -> Video | None:
    """The video that this labeller holds, or a new one. `after` asks for a second, to preload."""
    _take_back_abandoned(project)
    while access.is_given_videos(labeller, project):  # which can end while they wait for a lock
        if held := queries.held_videos(labeller, project, after):
            return first(queries.with_footage(held[0]))
        video_id = queries.best_on_offer(labeller, project, after)
        if video_id is None:
            return None
        with transaction.atomic():
            # Someone else may have taken the last place since it was chosen.
            if (video := lock_video(video_id)) and video.on_offer:
                _hold_place(labeller, video)
                revote(project.pk, [video_id])
    raise ClipjuryError(
        "You are not given videos in this project. Leads and admins opt in on its first page."
    )


def _hold_place(labeller: User, video: Video) -> None:
    hold = {"state": Assignment.State.HELD, "held_until": timezone.now() + UNTOUCHED_HOLD}
    if not (own := queries.assignment(labeller, video)):
        insert([Assignment(video=video, labeller=labeller, **hold)])
    elif own.state == Assignment.State.LAPSED:
        assign(Assignment, [own.pk], **hold)


def _take_back_abandoned(project: Project) -> None:
    now = timezone.now()
    if video_ids := queries.abandoned_videos(project, now):
        with changing(project, Video.objects.filter(pk__in=video_ids)) as locked:
            abandoned = queries.abandoned(project, now).filter(video__in=locked)
            abandoned.update(state=Assignment.State.LAPSED)


def save_draft(labeller: User, video: Video, draft: Draft) -> Assignment:
    """Keep a draft, and with it the labeller's place."""
    with transaction.atomic():
        locked = lock_video(video.pk)
        assignment = _apply_draft(labeller, video, draft)
        regained = assignment.state == Assignment.State.LAPSED and locked and locked.on_offer
        if regained:
            assignment.state = Assignment.State.HELD
        now = timezone.now()
        assignment.held_until = max(assignment.held_until or now, now + STARTED_HOLD)
        _store(assignment)
        if regained:
            revote(video.project_id, [video.pk])
    # A long video must not cost its labeller the one that is preloaded.
    soon = now + UNTOUCHED_HOLD / 2
    if waiting := queries.holds_ending(labeller, soon):
        still = Assignment.objects.filter(pk__in=waiting, held_until__lt=soon)
        still.update(held_until=now + UNTOUCHED_HOLD)
    return assignment


def _store(assignment: Assignment) -> None:
    names = ("state", "held_until", "sent_back", "draft", "watched", "version", "worked_ms")
    assign(Assignment, [assignment.pk], **{name: getattr(assignment, name) for name in names})


def submit_ballot(labeller: User, video: Video, draft: Draft) -> tuple[Assignment, Ballot]:
    """Hand in a ballot; the last one owed triggers the vote. Repeating it changes nothing."""
    with changing_video(video):
        assignment = _apply_draft(labeller, video, draft)
        ballot = first(queries.ballots(labeller, video))
        has_place = (
            assignment.state == Assignment.State.HELD
            or video.on_offer
            or (ballot is not None and ballot.status == Ballot.Status.COUNTED)
        )
        marks = normalise(assignment.draft)
        status = Ballot.Status.COUNTED if has_place else Ballot.Status.LATE
        if not ballot or (ballot.marks, ballot.status) != (marks, status):
            _refuse_if_locked(assignment)  # the draft may be from before they saw the others
            ballot = Ballot(
                video=video,
                labeller=labeller,
                marks=marks,
                status=status,
                revision=ballot.revision + 1 if ballot else 1,
                set_aside=bool(ballot and ballot.set_aside),
                blind=not access.has_seen(labeller.pk, video.pk),
            )
            store_ballots(video.project, [ballot], imported=False)
        assignment.state, assignment.sent_back = Assignment.State.SUBMITTED, False
        _store(assignment)
    return assignment, ballot


def _apply_draft(labeller: User, video: Video, draft: Draft) -> Assignment:
    assignment = queries.own_assignment(labeller, video)
    marks = checked_marks(video, draft.marks)
    if assignment.state == Assignment.State.SKIPPED:
        raise Conflict("You skipped this video, so it has gone to someone else.")
    if marks != assignment.draft or assignment.state != Assignment.State.SUBMITTED:
        _refuse_if_locked(assignment)
    if marks != assignment.draft:
        if draft.version not in (None, assignment.version):
            raise Conflict("Your marks on this video were changed in another tab or window.")
        assignment.draft, assignment.version = marks, assignment.version + 1
    if draft.watched is not None:
        assignment.watched = draft.watched
    assignment.worked_ms += draft.worked_ms
    return assignment


def _refuse_if_locked(assignment: Assignment) -> None:
    if access.ballot_is_locked(assignment):
        raise Locked(
            "You have seen other people's labels on this video, so your ballot is locked. "
            "A lead can send it back to you."
        )


def checked_marks(video: Video, marks: Sequence[Mark[int]]) -> list[Mark[int]]:
    """Sorted, and in today's classes: an editor may have been open while two were merged."""
    class_ids = current_class_ids(video.project)
    for mark in marks:
        if mark.label not in class_ids:
            raise ClipjuryError(f"This project has no class with the ID {mark.label}.")
        if video.duration_ms is not None and mark.end_ms > video.duration_ms:
            raise ClipjuryError(
                f"A mark ends at {mark.end_ms} ms, after the video's end at {video.duration_ms} ms."
            )
    checked = sorted(mark._replace(label=class_ids[mark.label]) for mark in marks)
    normalise(checked)  # refuses overlaps; touching marks stay apart until they are submitted
    return checked


def skip(labeller: User, video: Video, reason: str, text: str = "") -> None:
    """A skip is no ballot: the place goes to someone else, and the leads get the reason."""
    with changing_video(video):
        assignment = queries.own_assignment(labeller, video)
        if assignment.state == Assignment.State.SUBMITTED:
            raise Conflict("You have already handed in a ballot for this video.")
        if assignment.state != Assignment.State.SKIPPED:
            assignment.state, assignment.sent_back = Assignment.State.SKIPPED, False
            _store(assignment)
            video.notes.create(author=labeller, skip_reason=reason, text=text)


def write_note(labeller: User, video: Video, at_ms: int, text: str) -> Note:
    return video.notes.create(author=labeller, at_ms=at_ms, text=text)


def acknowledge_guideline(labeller: User, project: Project, version: int) -> None:
    version = min(version, project.guideline_version)
    unread = project.memberships.filter(user=labeller, guideline_read__lt=version)
    unread.update(guideline_read=version)
