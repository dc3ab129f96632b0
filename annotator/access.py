"""The one place that says who may see and do what. What you may not see is a 404."""

from typing import TypeVar
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from annotator.compiled import compiled, first
from annotator.models import (
    Assignment,
    Build,
    Classification,
    Example,
    Job,
    LabelClass,
    Match,
    Membership,
    Note,
    Project,
    Role,
    Ruling,
    Run,
    Sighting,
    Upload,
    User,
    Video,
)

T = TypeVar("T")


def _or_404(rows: list[T]) -> T:
    if not rows:
        raise Http404
    return rows[0]


def _has_role(user: User, role: Role, project_field: str = "project") -> Q:
    if user.is_superuser:
        return Q(pk__isnull=False)
    held = Membership.objects.filter(user=user, role__in=role.and_above())
    return Q(**{f"{project_field}__in": held.values("project")})


@compiled
def _memberships(user: User, project: Project) -> QuerySet[Membership]:
    return Membership.objects.filter(user=user, project=project)


def membership(user: User, project: Project) -> Membership | None:
    return first(_memberships(user, project))


def role(user: User, project: Project) -> Role | None:
    if user.is_superuser:
        return Role.ADMIN
    member = membership(user, project)
    return Role(member.role) if member else None


def is_given_videos(user: User, project: Project) -> bool:
    member = membership(user, project)
    return bool(member and member.labels)


def is_lead(user: User, project: Project) -> bool:
    return role(user, project) in Role.LEAD.and_above()


def may_make_projects(user: User) -> bool:
    return user.is_superuser


def require_site_admin(user: User) -> None:
    if not user.is_superuser:
        raise Http404


def may_set_password(actor: User, user: User) -> bool:
    """A link hands over the account. A project's admin makes one only for an account that is
    not in use yet, and that reaches no further than their own projects."""
    if actor.is_superuser:
        return True
    mine = projects(actor, Role.ADMIN)
    return not (
        user.has_usable_password()
        or user.memberships.exclude(project__in=mine).exists()
        or user.assignments.exclude(video__project__in=mine).exists()
    )


def projects(user: User, role: Role = Role.LABELLER) -> QuerySet[Project]:
    return Project.objects.filter(_has_role(user, role, "pk"))


@compiled
def _projects(user: User, project_id: int, role: Role) -> QuerySet[Project]:
    return projects(user, role).filter(pk=project_id)


def project(user: User, project_id: int, role: Role) -> Project:
    return _or_404(_projects(user, project_id, role))


def project_to_delete(user: User, project_id: int) -> Project:
    found = project(user, project_id, Role.ADMIN)
    if not may_make_projects(user):
        raise PermissionDenied("Only a site admin can delete a project.")
    return found


def video(user: User, video_id: int, role: Role) -> Video:
    videos = Video.objects.filter(_has_role(user, role)).select_related("project", "media")
    return get_object_or_404(videos, pk=video_id)


def upload(user: User, upload_id: UUID) -> Upload:
    uploads = Upload.objects.filter(_has_role(user, Role.LEAD)).select_related("project")
    return get_object_or_404(uploads, pk=upload_id)


def member(user: User, project_id: int, member_id: int) -> Membership:
    members = Membership.objects.filter(_has_role(user, Role.ADMIN), project=project_id)
    return get_object_or_404(members.select_related("project", "user"), user=member_id)


def label_class(user: User, class_id: int) -> LabelClass:
    classes = LabelClass.objects.current().filter(_has_role(user, Role.ADMIN))
    return get_object_or_404(classes, pk=class_id)


def example(user: User, example_id: int) -> Example:
    examples = Example.objects.filter(_has_role(user, Role.LEAD, "video__project"))
    return get_object_or_404(examples, pk=example_id)


def match(user: User, match_id: int) -> Match:
    matches = Match.objects.filter(_has_role(user, Role.LEAD))
    return get_object_or_404(matches.select_related("project", "first", "second"), pk=match_id)


def ruling(user: User, ruling_id: int) -> Ruling:
    rulings = Ruling.objects.filter(_has_role(user, Role.LEAD, "video__project"))
    return get_object_or_404(rulings, pk=ruling_id)


def note(user: User, note_id: int) -> Note:
    notes = Note.objects.filter(_has_role(user, Role.LEAD, "video__project"))
    found = get_object_or_404(notes, pk=note_id)
    if is_withheld(user, found.video):
        raise Http404
    return found


def job(user: User, job_id: int, to_steer: bool = True) -> Job:
    """Leads follow all work, and steer that on videos; builds and runs are the admins'."""
    jobs = Job.objects.filter(_has_role(user, Role.LEAD))
    if to_steer:
        jobs = jobs.filter(_has_role(user, Role.ADMIN) | ~Q(kind__in=Job.ADMINS_ONLY))
    return get_object_or_404(jobs, pk=job_id)


def build(user: User, build_id: int, role: Role) -> Build:
    builds = Build.objects.filter(_has_role(user, role)).select_related("project", "job")
    return get_object_or_404(builds, pk=build_id)


def runs(user: User) -> QuerySet[Run]:
    return Run.objects.filter(_has_role(user, Role.LEAD))


def classification(user: User, classification_id: int) -> Classification:
    found = Classification.objects.filter(run__in=runs(user))
    return get_object_or_404(found.select_related("run__project", "job"), pk=classification_id)


def run(user: User, run_id: int, role: Role) -> Run:
    runs = Run.objects.filter(_has_role(user, role)).select_related("project", "build", "job")
    return get_object_or_404(runs, pk=run_id)


def _assignments(user: User) -> QuerySet[Assignment]:
    return Assignment.objects.filter(video=OuterRef("pk"), labeller=user)


_PRACTICE_IS_OVER = Q(practice=True, stage=Video.Stage.VOTED)


@compiled
def _to_label(user: User, video_id: int) -> QuerySet[Video]:
    given = _has_role(user, Role.LABELLER) & Exists(_assignments(user))
    return Video.objects.filter(given, pk=video_id, playable=True).select_related(
        "project", "media"
    )


def video_to_label(user: User, video_id: int) -> Video:
    """A video that this member was given."""
    return _or_404(_to_label(user, video_id))


@compiled
def _to_watch(user: User, video_id: int) -> QuerySet[Video]:
    is_example = Exists(Example.objects.filter(video=OuterRef("pk")))
    for_labellers = Exists(_assignments(user)) | is_example | _PRACTICE_IS_OVER
    allowed = _has_role(user, Role.LEAD) | (_has_role(user, Role.LABELLER) & for_labellers)
    return Video.objects.filter(allowed, pk=video_id, playable=True).select_related("media")


def video_to_watch(user: User, video_id: int) -> Video:
    """Leads watch anything; labellers what they were given, examples and finished practice."""
    return _or_404(_to_watch(user, video_id))


def video_to_review(user: User, video_id: int) -> Video:
    """Leads review anything, and the whole team its practice round. Blindness comes on top."""
    allowed = _has_role(user, Role.LEAD) | (_has_role(user, Role.LABELLER) & _PRACTICE_IS_OVER)
    videos = Video.objects.filter(allowed).select_related("project", "media")
    return get_object_or_404(videos, pk=video_id)


def could_be_given(user: User) -> Q:
    """Of videos: this person has not finished with it, and is blind to it or was sent it back."""
    finished = Exists(_assignments(user).filter(state__in=Assignment.FINISHED))
    seen = Exists(Sighting.objects.filter(video=OuterRef("pk"), user=user))
    return Q(~finished) & (~seen | Exists(_assignments(user).filter(sent_back=True)))


def ballot_is_locked(assignment: Assignment) -> bool:
    return not assignment.sent_back and has_seen(assignment.labeller_id, assignment.video_id)


@compiled
def _sightings(user_id: int, video_id: int) -> QuerySet[Sighting, int]:
    return Sighting.objects.filter(video=video_id, user=user_id).values_list("pk", flat=True)


def has_seen(user_id: int, video_id: int) -> bool:
    return bool(_sightings(user_id, video_id))


def withheld(viewer: User | None, project: Project) -> QuerySet[Video]:
    """The videos on which this person may see no marks, vote, reference or model output.

    A voted video is never among them. A viewer of None is a command on the server.
    """
    if viewer is None or not is_given_videos(viewer, project):
        return Video.objects.none()
    return project.videos.filter(could_be_given(viewer), stage__in=Video.UNFINISHED)


def is_withheld(viewer: User, video: Video) -> bool:
    return withheld(viewer, video.project).filter(pk=video.pk).exists()
