"""What a labeller is shown."""

from dataclasses import dataclass

from django.db.models import QuerySet
from django.utils import timezone

from annotator import access
from annotator.models import Assignment, Ballot, Membership, Note, Project, User, Video
from annotator.queries import guidelines
from annotator.queries.records import of_project
from annotator.queries.totals import totals


@dataclass(frozen=True)
class Progress:
    done: int
    left: int


@dataclass(frozen=True)
class Task:
    assignment: Assignment
    locked: bool
    guideline_changes: list[guidelines.Change]
    progress: Progress

    @property
    def submitted(self) -> bool:
        return self.assignment.state == Assignment.State.SUBMITTED

    @property
    def message(self) -> str:
        return self.assignment.message if self.assignment.sent_back else ""


def task(labeller: User, video: Video) -> Task:
    assignment = video.assignments.get(labeller=labeller)
    return Task(
        assignment,
        access.ballot_is_locked(assignment),
        guidelines.unread_changes(labeller, video.project),
        progress(labeller, video.project),
    )


def progress(labeller: User, project: Project) -> Progress:
    done, holds, spent = (("done", labeller.pk), ("holds", labeller.pk), ("spent", labeller.pk))
    counts = totals(project, done, holds, spent, ("on_offer",))
    return Progress(counts[done], counts["on_offer",] - counts[spent] + counts[holds])


def membership(user: User, project: Project) -> Membership | None:
    return project.memberships.filter(user=user).first()


def holds(labeller: User, project: Project) -> QuerySet[Assignment]:
    """The one being worked on comes before the one that was preloaded."""
    return Assignment.objects.filter(
        labeller=labeller, state=Assignment.State.HELD, video__project=project
    ).order_by("-worked_ms", "-version", "id")


def abandoned(project: Project) -> QuerySet[Assignment]:
    return Assignment.objects.filter(
        state=Assignment.State.HELD, held_until__lt=timezone.now(), video__project=project
    )


def best_on_offer(labeller: User, project: Project, but_not: int | None) -> int | None:
    """Their own unfinished draft; else practice, started videos, priority, a model's order."""
    offered = project.videos.filter(access.could_be_given(labeller), on_offer=True)
    video_ids = offered.exclude(pk=but_not or 0).values_list("pk", flat=True)
    lapsed = labeller.assignments.filter(state=Assignment.State.LAPSED, version__gt=0)
    drafted = list(lapsed.filter(video__on_offer=True).values_list("video", flat=True))
    own = video_ids.filter(pk__in=drafted).first() if drafted else None
    return (
        own
        or video_ids.order_by("-practice", "-places_taken", "-priority", "-promise", "id").first()
    )


def own_ballots(labeller: User, project: Project) -> QuerySet[Ballot]:
    ballots = labeller.ballots.filter(of_project(project))
    return ballots.select_related("video").order_by("-submitted_at", "-id")


def answered_notes(labeller: User, project: Project) -> QuerySet[Note]:
    notes = labeller.notes.filter(video__project=project).exclude(answer="")
    return notes.select_related("video", "answered_by").order_by("-id")


def finished_practice(project: Project) -> QuerySet[Video]:
    return project.videos.filter(practice=True, stage=Video.Stage.VOTED).order_by("id")
