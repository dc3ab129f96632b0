from django.db.models import QuerySet

from annotator import access
from annotator.models import Ballot, Project, User
from annotator.queries.records import labeller_ids, of_project
from clipjury.errors import ClipjuryError


def ballots_to_reopen(
    viewer: User, project: Project, class_id: int | None = None, before_version: int | None = None
) -> QuerySet[Ballot]:
    """Ballots on videos where anyone marked the class, made under guidelines before the version.

    Withheld videos stay out: being chosen would tell the viewer what is on them.
    """
    if class_id is None and before_version is None:
        raise ClipjuryError("Choose a class, a guideline version or both.")
    ballots = Ballot.objects.filter(video__project=project, video__practice=False)
    ballots = ballots.exclude(video__in=access.withheld(viewer, project))
    chosen = ballots
    if class_id is not None:
        chosen = chosen.filter(
            video__in=ballots.filter(marks__has_class=str(class_id)).values("video")
        )
    if before_version is not None:
        chosen = chosen.filter(guideline_version__lt=before_version)
    return chosen


def returnable(project: Project, ballots: QuerySet[Ballot]) -> QuerySet[Ballot]:
    """Those that count, whose labeller still labels, on videos that can be shown."""
    return ballots.filter(
        labeller__in=labeller_ids(project),
        status=Ballot.Status.COUNTED,
        set_aside=False,
        video__playable=True,
        video__excluded=False,
    )


def set_aside_ids(project: Project) -> set[int]:
    aside = Ballot.objects.filter(of_project(project), set_aside=True)
    return set(aside.values_list("labeller", flat=True).distinct())
