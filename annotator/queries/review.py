"""What a lead is shown of one video: its ballots, the vote, rulings and their history."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from django.db.models import Prefetch

from annotator.models import (
    Assignment,
    Ballot,
    BallotRevision,
    Dispute,
    Note,
    Ruling,
    Suspect,
    Video,
)
from annotator.queries import suspects
from annotator.queries.derivation import queued
from annotator.queries.records import Record, records
from clipjury.algorithms import vote
from clipjury.algorithms.questions import questions
from clipjury.algorithms.segments import Mark, overlay


class Question(NamedTuple):
    """What one choice settles: disputed parts, or a decision whose ballots have changed."""

    start_ms: int
    end_ms: int
    asked: list[vote.Part[int]]
    following: list[vote.Part[int]]
    stale_ruling: bool


@dataclass(frozen=True)
class Review:
    video: Video
    ballots: list[Ballot]
    holders: list[str]
    instances: list[vote.Instance[int]]
    slivers: list[vote.Dispute[int]]
    disputes: list[Dispute]
    questions: list[Question]
    ruled: list[vote.Ruling[int]]
    rulings: list[Ruling]
    reference: list[Mark[int]] | None
    notes: list[Note]
    suspects: list[Suspect]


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
    in_force = [(shown, record.rulings[shown.label]) for shown in overlay(record.ruled)]
    return Review(
        video=video,
        ballots=list(ballots.order_by("labeller__username")),
        holders=sorted(holds.values_list("labeller__username", flat=True)),
        instances=outcome.instances,
        slivers=outcome.slivers,
        disputes=disputes,
        questions=sorted([*_disputed(record, outcome), *_stale(in_force, disputes)]),
        ruled=[vote.Ruling(*shown[:2], ruling.label_class_id) for shown, ruling in in_force],
        rulings=list(video.rulings.select_related("author", "undone_by")),
        reference=record.reference if for_lead else None,
        notes=list(notes) if for_lead else [],
        suspects=list(suspects.queue(video.project).filter(video=video)) if for_lead else [],
    )


def _disputed(record: Record, outcome: vote.Outcome[int]) -> Iterator[Question]:
    sample_ms = record.video.project.rules.sample_ms
    for item in outcome.items:
        for asked, following in questions(item.parts, outcome.instances, sample_ms):
            parts = sorted(asked + following)
            yield Question(parts[0].start_ms, parts[-1].end_ms, asked, following, False)


def _stale(in_force: list[tuple[Mark[int], Ruling]], disputes: list[Dispute]) -> Iterator[Question]:
    """One question for each decision, so that its brief edges take no key of their own."""
    starts = {dispute.start_ms for dispute in disputes if dispute.stale_ruling}
    decisions: defaultdict[object, list[vote.Part[int]]] = defaultdict(list)
    for (start_ms, end_ms, _), ruling in in_force:
        if start_ms in starts:
            decisions[ruling.decision].append(vote.Part(start_ms, end_ms, (ruling.label_class_id,)))
    for parts in decisions.values():
        chosen = max(parts, key=lambda part: part.end_ms - part.start_ms).leading
        asked = [part for part in parts if part.leading == chosen]
        following = [part for part in parts if part.leading != chosen]
        yield Question(parts[0].start_ms, parts[-1].end_ms, asked, following, True)
