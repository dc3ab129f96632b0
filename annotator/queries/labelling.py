"""What a labeller is shown."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Exists, OuterRef, QuerySet

from annotator import access
from annotator.compiled import compiled, first
from annotator.errors import Conflict
from annotator.models import Assignment, Ballot, Note, Project, User, Video
from annotator.queries import guidelines
from annotator.queries.records import BATCH, of_project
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


@compiled
def _assignments(labeller: User, video_id: int) -> QuerySet[Assignment]:
    return Assignment.objects.filter(video=video_id, labeller=labeller)


def assignment(labeller: User, video: Video) -> Assignment | None:
    if found := first(_assignments(labeller, video.pk)):
        found.video = video
    return found


def own_assignment(labeller: User, video: Video) -> Assignment:
    if not (found := assignment(labeller, video)):
        raise Conflict("This video was deleted just now.")
    return found


@compiled
def ballots(labeller: User, video: Video) -> QuerySet[Ballot]:
    return Ballot.objects.filter(video=video, labeller=labeller)


def task(labeller: User, video: Video) -> Task:
    own = own_assignment(labeller, video)
    return Task(
        own,
        access.ballot_is_locked(own),
        guidelines.unread_changes(labeller, video.project),
        progress(labeller, video.project),
    )


def progress(labeller: User, project: Project) -> Progress:
    done, holds, spent = (("done", labeller.pk), ("holds", labeller.pk), ("spent", labeller.pk))
    counts = totals(project, done, holds, spent, ("on_offer",))
    return Progress(counts[done], counts["on_offer",] - counts[spent] + counts[holds])


def holds(labeller: User, project: Project) -> QuerySet[Assignment]:
    held = Assignment.objects.filter(labeller=labeller, state=Assignment.State.HELD)
    return held.filter(of_project(project))


@compiled
def held_videos(labeller: User, project: Project, but_not: int) -> QuerySet[Assignment, int]:
    """The one being worked on comes before the one that was preloaded."""
    in_order = (
        holds(labeller, project).exclude(video=but_not).order_by("-worked_ms", "-version", "id")
    )
    return in_order.values_list("video", flat=True)[:1]


@compiled
def with_footage(video_id: int) -> QuerySet[Video]:
    return Video.objects.filter(pk=video_id).select_related("media", "project")


def abandoned(project: Project, now: datetime) -> QuerySet[Assignment]:
    return Assignment.objects.filter(
        of_project(project), state=Assignment.State.HELD, held_until__lt=now
    )


@compiled
def abandoned_videos(project: Project, now: datetime) -> QuerySet[Assignment, int]:
    return abandoned(project, now).values_list("video", flat=True)[:BATCH]


@compiled
def holds_ending(labeller: User, before: datetime) -> QuerySet[Assignment, int]:
    held = Assignment.objects.filter(labeller=labeller, state=Assignment.State.HELD)
    return held.filter(held_until__lt=before).values_list("pk", flat=True)


def _offered(labeller: User, project: Project, but_not: int) -> QuerySet[Video]:
    videos = Video.objects.filter(access.could_be_given(labeller), project=project, on_offer=True)
    return videos.exclude(pk=but_not)


@compiled
def _drafted(labeller: User, project: Project, but_not: int) -> QuerySet[Assignment, int]:
    lapsed = Assignment.objects.filter(labeller=labeller, state=Assignment.State.LAPSED)
    offered = Exists(_offered(labeller, project, but_not).filter(pk=OuterRef("video")))
    return lapsed.filter(offered, version__gt=0).order_by("id").values_list("video", flat=True)[:1]


@compiled
def _foremost(labeller: User, project: Project, but_not: int) -> QuerySet[Video, int]:
    order = ("-practice", "-places_taken", "-priority", "-promise", "id")
    return _offered(labeller, project, but_not).order_by(*order).values_list("pk", flat=True)[:1]


def best_on_offer(labeller: User, project: Project, but_not: int) -> int | None:
    """Their own unfinished draft; else practice, started videos, priority, a model's order."""
    return first(_drafted(labeller, project, but_not) or _foremost(labeller, project, but_not))


def own_ballots(labeller: User, project: Project) -> QuerySet[Ballot]:
    ballots = labeller.ballots.filter(of_project(project))
    return ballots.select_related("video").order_by("-submitted_at", "-id")


def answered_notes(labeller: User, project: Project) -> QuerySet[Note]:
    notes = labeller.notes.filter(video__project=project).exclude(answer="")
    return notes.select_related("video", "answered_by").order_by("-id")


def finished_practice(project: Project) -> QuerySet[Video]:
    return project.videos.filter(practice=True, stage=Video.Stage.VOTED).order_by("id")
