"""Storing ballots, whether handed in or imported."""

from collections.abc import Sequence

from django.utils import timezone

from annotator.actions.bulk import insert
from annotator.models import Ballot, BallotRevision, Project


def store_ballots(project: Project, ballots: Sequence[Ballot], imported: bool) -> None:
    """Make each its labeller's ballot on its locked video, and append it to the history."""
    now = timezone.now()
    for ballot in ballots:
        ballot.submitted_at, ballot.guideline_version = now, project.guideline_version
    insert(
        ballots,
        unique=["video", "labeller"],
        update=["status", "revision", "marks", "blind", "guideline_version", "submitted_at"],
    )
    revisions = [
        BallotRevision(
            ballot_id=ballot.pk,
            number=ballot.revision,
            marks=ballot.marks,
            blind=ballot.blind,
            imported=imported,
            guideline_version=ballot.guideline_version,
            created_at=now,
        )
        for ballot in ballots
    ]
    insert(revisions)
