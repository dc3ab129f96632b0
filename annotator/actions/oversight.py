"""How a lead steers videos and ballots, short of ruling."""

from django.db.models import F, QuerySet
from django.utils import timezone

from annotator.actions import audit
from annotator.actions.bulk import assign
from annotator.actions.labelling import SENT_BACK_HOLD
from annotator.actions.revote import changing, changing_video
from annotator.errors import Conflict
from annotator.models import Assignment, Ballot, Note, Project, Reference, User, Video
from annotator.queries.oversight import returnable
from annotator.queries.records import batches, records
from clipjury.algorithms.segments import Mark
from clipjury.errors import ClipjuryError


def close(project: Project, videos: QuerySet[Video]) -> int:
    """Vote on these videos with the ballots that they have. One with none stays open."""
    closable = videos.filter(stage__in=Video.UNFINISHED, ballots_counted__gt=0)
    with changing(project, closable) as video_ids:
        for batch in batches(video_ids):
            Video.objects.filter(pk__in=batch).update(ballots_override=F("ballots_counted"))
            holds = Assignment.objects.filter(video__in=batch, state=Assignment.State.HELD)
            holds.update(state=Assignment.State.LAPSED)
        if video_ids:
            audit.record(f"Closed videos with fewer ballots: {len(video_ids)}", project)
    return len(video_ids)


def close_video(video: Video) -> None:
    if not close(video.project, Video.objects.filter(pk=video.pk)):
        raise Conflict(f"{video} cannot be closed: it has no ballot yet, or is not being labelled.")


def close_stuck(project: Project) -> int:
    return close(project, project.videos.filter(stuck=True))


def ask_for_one_more(video: Video) -> None:
    with changing_video(video):
        if video.stage != Video.Stage.VOTED:
            raise Conflict(f"{video} is not voted on yet, so it needs no further ballot.")
        if not video.playable:
            raise ClipjuryError(f"{video} has no footage to show a labeller. Add its file first.")
        video.ballots_override = video.ballots_counted + 1
        video.save(update_fields=["ballots_override"])


def send_back(project: Project, ballots: QuerySet[Ballot], message: str) -> int:
    """Return ballots to their labellers, and say how many. Until they are handed in again they
    do not count, and their videos leave the table."""
    ballots = returnable(project, ballots)
    with changing(project, project.videos.filter(pk__in=ballots.values("video"))) as video_ids:
        locked = set(video_ids)
        chosen = [ballot for ballot in ballots if ballot.video_id in locked]
        for batch in batches(chosen):
            sent = Ballot.objects.filter(pk__in=[ballot.pk for ballot in batch])
            sent.update(status=Ballot.Status.SENT_BACK)
            Assignment.objects.filter(
                video__ballots__in=sent, video__ballots__labeller=F("labeller")
            ).update(
                state=Assignment.State.HELD,
                held_until=timezone.now() + SENT_BACK_HOLD,
                sent_back=True,
                message=message,
            )
        audit.record(f"Sent back ballots: {len(chosen)}", project)
    return len(chosen)


def set_aside(project: Project, labeller: User, aside: bool) -> int:
    """Stop counting all of one labeller's ballots, or count them again."""
    ballots = labeller.ballots.filter(video__project=project)
    with changing(project, project.videos.filter(pk__in=ballots.values("video"))) as video_ids:
        for batch in batches(video_ids):
            ballots.filter(video__in=batch).update(set_aside=aside)
        audit.record(f"{'Set aside' if aside else 'Brought back'} {labeller}'s ballots", project)
    return len(video_ids)


def set_flags(project: Project, videos: QuerySet[Video], **flags: bool) -> int:
    """Set `excluded` or `practice`. No ballot or ruling is lost either way."""
    with changing(project, videos) as video_ids:
        assign(Video, video_ids, **flags)
    return len(video_ids)


def adopt_as_reference(video: Video, labeller_id: int | None = None) -> None:
    """Make the video gold, with one person's ballot or else the table as its answer."""
    with changing_video(video):
        (record,) = records([video.pk])
        if labeller_id is not None:
            if not (ballot := video.ballots.filter(labeller=labeller_id).first()):
                raise ClipjuryError(f"That person has no ballot on {video}.")
            marks = ballot.marks
        elif video.stage == Video.Stage.VOTED:
            marks = [Mark(*row[:3]) for row in record.outcome(video.project).instances]
        else:
            raise Conflict(f"{video} has not been voted on, so it has no table to adopt.")
        Reference.objects.update_or_create(video=video, defaults={"marks": marks})


def remove_reference(video: Video) -> None:
    with changing_video(video):
        Reference.objects.filter(video=video).delete()


def answer_note(lead: User, note: Note, answer: str) -> None:
    """An empty answer just marks the note as read."""
    note.answer, note.answered_by = answer, lead
    note.save(update_fields=["answer", "answered_by"])
