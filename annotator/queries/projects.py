from collections import Counter
from copy import copy
from typing import Any, NamedTuple

from django.db.models import Exists, OuterRef, QuerySet
from knox.models import AuthToken

from annotator import access
from annotator.models import Ballot, LabelClass, Membership, Project, User, Video
from annotator.queries.derivation import derive
from annotator.queries.records import batches, labeller_ids, of_project, records
from clipjury.algorithms.agreement import Key
from clipjury.errors import ClipjuryError


class Effect(NamedTuple):
    """What a project comes to under some settings."""

    voted_videos: int
    ballots_owed: int
    instances: int
    samples: int
    disputes: int
    sliver_ms: int


class Preview(NamedTuple):
    before: Effect
    after: Effect
    withheld: int


def named(name: str) -> Project:
    if project := Project.objects.filter(name__iexact=name).first():
        return project
    known = ", ".join(Project.objects.values_list("name", flat=True)) or "none yet"
    raise ClipjuryError(
        f"There is no project called {name!r} (there are: {known}). "
        "Make one with `clipjury project NAME`."
    )


def classes(project: Project) -> list[LabelClass]:
    return list(project.classes.current())


def current_class_ids(project: Project) -> dict[int, int]:
    """Every class ID that the project has had, to the ID that it has now."""
    return {pk: into or pk for pk, into in project.classes.values_list("pk", "merged_into")}


def members(project: Project) -> QuerySet[Membership]:
    return project.memberships.select_related("user").order_by("user__username")


def not_joined(project: Project) -> QuerySet[Membership]:
    return project.memberships.filter(user__last_login=None)


def user_named(name: str) -> User | None:
    return User.objects.filter(username__iexact=name).first()


def voters(project: Project) -> QuerySet[User]:
    """Everyone with a ballot here, member or not."""
    ballots = Ballot.objects.filter(of_project(project), labeller=OuterRef("pk"))
    return User.objects.filter(Exists(ballots)).order_by("username")


def tokens(user: User) -> QuerySet[AuthToken]:
    return AuthToken.objects.filter(user=user).order_by("-created")


def has_site_admin() -> bool:
    return User.objects.filter(is_superuser=True).exists()


def preview(viewer: User, project: Project, settings: dict[str, Any]) -> Preview:
    """The effect of other settings, on the videos that the viewer may know about."""
    changed = copy(project)
    for name, value in settings.items():
        setattr(changed, name, value)
    withheld = access.withheld(viewer, project)
    labellers = labeller_ids(project)
    before: Counter[Key] = Counter()
    after: Counter[Key] = Counter()
    known = list(project.videos.exclude(pk__in=withheld).values_list("pk", flat=True))
    for batch in batches(known):
        for record in records(batch):
            before.update(derive(record, project, labellers).counts)
            after.update(derive(record, changed, labellers).counts)
    return Preview(_effect(before), _effect(after), withheld.count())


def _effect(counts: Counter[Key]) -> Effect:
    def over_classes(kind: str) -> int:
        return sum(value for key, value in counts.items() if key[0] == kind)

    return Effect(
        counts["stage", Video.Stage.VOTED],
        counts["owed",],
        over_classes("instances"),
        over_classes("samples"),
        counts["disputes",],
        counts["sliver_ms",],
    )
