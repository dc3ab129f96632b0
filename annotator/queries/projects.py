"""Projects, and their classes and people."""

from django.db.models import Exists, OuterRef, QuerySet
from django.template.defaultfilters import pluralize
from django.utils.text import get_text_list
from knox.models import AuthToken

from annotator.compiled import compiled
from annotator.models import Ballot, LabelClass, Membership, Project, User
from annotator.queries.records import of_project
from clipjury.errors import ClipjuryError


def named(name: str) -> Project:
    if project := Project.objects.filter(name__iexact=name).first():
        return project
    known = ", ".join(Project.objects.values_list("name", flat=True)) or "none yet"
    raise ClipjuryError(
        f"There is no project called {name!r} (there are: {known}). "
        "Make one with `clipjury project NAME`."
    )


def contents(project: Project) -> str:
    """What would go with it, in words."""
    counts = {
        "video": project.videos.count(),
        "ballot": Ballot.objects.filter(video__project=project).count(),
        "build": project.builds.count(),
        "run": project.runs.count(),
    }
    return get_text_list([f"{n:,} {what}{pluralize(n)}" for what, n in counts.items()], "and")


def classes(project: Project) -> list[LabelClass]:
    return list(project.classes.current())


@compiled
def _mergers(project: Project) -> QuerySet[LabelClass, tuple[int, int | None]]:
    return LabelClass.objects.filter(project=project).values_list("pk", "merged_into")


def current_class_ids(project: Project) -> dict[int, int]:
    """Every class ID that the project has had, to the ID that it has now."""
    return {pk: into or pk for pk, into in _mergers(project)}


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
