"""What a lead is shown of one video: its ballots, the vote, rulings and their history."""

from dataclasses import dataclass

from django.db.models import Prefetch

from annotator.models import Assignment, Ballot, BallotRevision, Dispute, Note, Ruling, Video
from annotator.queries.derivation import queued
from annotator.queries.records import records
from clipjury.algorithms import vote
from clipjury.algorithms.segments import Mark


@dataclass(frozen=True)
class Review:
    video: Video
    ballots: list[Ballot]
    holders: list[str]
    instances: list[vote.Instance[int]]
    slivers: list[vote.Dispute[int]]
    disputes: list[Dispute]
    rulings: list[Ruling]
    reference: list[Mark[int]] | None
    notes: list[Note]


def review(video: Video, for_lead: bool) -> Review:
    """Labellers review their practice round too, without what was meant for the leads."""
    (record,) = records([video.pk])
    video = record.video
    voted = video.stage == Video.Stage.VOTED
    outcome = record.outcome(video.project) if voted else vote.Outcome([], [], [], [])
    history = Prefetch("revisions", BallotRevision.objects.order_by("number"))
    ballots = video.ballots.select_related("labeller").prefetch_related(history)
    holds = video.assignments.filter(state=Assignment.State.HELD)
    notes = video.notes.select_related("author", "answered_by").order_by("id")
    # Practice videos are in no queue, but the team still looks through their disputes.
    disputes = (
        [queued(record, item, 0, stale_ruling=False) for item in outcome.items]
        if video.practice
        else list(video.disputes.order_by("start_ms"))
    )
    return Review(
        video=video,
        ballots=list(ballots.order_by("labeller__username")),
        holders=sorted(holds.values_list("labeller__username", flat=True)),
        instances=outcome.instances,
        slivers=outcome.slivers,
        disputes=disputes,
        rulings=list(video.rulings.select_related("author", "undone_by")),
        reference=record.reference if for_lead else None,
        notes=list(notes) if for_lead else [],
    )
