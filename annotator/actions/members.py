from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.db.models import Exists, OuterRef, Q

from annotator import access
from annotator.actions import accounts, audit
from annotator.actions.revote import changing, lock, lock_project
from annotator.errors import Conflict
from annotator.models import (
    Assignment,
    Invitation,
    Membership,
    Project,
    Role,
    Sighting,
    User,
    Video,
)
from annotator.queries.projects import has_site_admin, user_named
from annotator.queries.records import labeller_ids
from clipjury.errors import ClipjuryError


def invite(actor: User | None, project: Project, name: str, role: Role) -> tuple[User, str | None]:
    """Add a member, or change their role. Gives a link's path for one who has no password yet.

    An actor of None is a command on the server.
    """
    with transaction.atomic():
        user = user_named(name.strip()) or accounts.create_user(name)
        link = None if user.has_usable_password() else password_link(actor, user)
        set_member(project, user, role)
    return user, link


def password_link(actor: User | None, user: User) -> str:
    if actor and not access.may_set_password(actor, user):
        raise Conflict(f"Only a site admin can make a link for {user}.")
    audit.record(f"Made a password link for {user}")
    return accounts.issue_link(Invitation.Purpose.PASSWORD, user)


def set_member(project: Project, user: User, role: Role, labels: bool | None = None) -> Membership:
    """Labellers always label. Leads and admins do if `labels` says so, or said so before."""
    with _changing_who_labels(project, user):
        member = project.memberships.filter(user=user).first() or Membership(
            project=project, user=user, labels=False, guideline_read=project.guideline_version
        )
        if member.role == Role.ADMIN != role:
            _keep_an_admin(member)
        if labels is None:
            labels = member.labels and member.role != Role.LABELLER
        member.role, member.labels = role, labels or role == Role.LABELLER
        member.save()
        also = ", who labels too" if member.labels and role != Role.LABELLER else ""
        audit.record(f"Made {user} {role}{also}", project)
    return member


def opt_in(lead: User, project: Project, labels: bool) -> Membership:
    """A site admin becomes a member by this, if they were none."""
    member = project.memberships.filter(user=lead).first()
    return set_member(project, lead, Role(member.role) if member else Role.ADMIN, labels)


def remove_member(member: Membership) -> None:
    """Their access ends at once and their videos go to others. Their ballots stay."""
    with _changing_who_labels(member.project, member.user):
        if member.role == Role.ADMIN:
            _keep_an_admin(member)
        member.delete()
        audit.record(f"Removed {member.user}", member.project)
        member.user.invitations.all().delete()


@contextmanager
def _changing_who_labels(project: Project, user: User) -> Iterator[None]:
    """A video that nobody has had or seen is the same to any team, except to none at all."""
    with transaction.atomic():
        videos = project.videos.filter(Q(stage__in=Video.UNFINISHED) | Q(practice=True))
        lock_project(project)
        lock(videos)
        if labeller_ids(project) - {user.pk}:
            had = Exists(Assignment.objects.filter(video=OuterRef("pk")))
            seen = Exists(Sighting.objects.filter(video=OuterRef("pk")))
            videos = videos.filter(had | seen | Q(practice=True))
        with changing(project, videos):
            yield


def _keep_an_admin(leaving: Membership) -> None:
    others = leaving.project.memberships.filter(role=Role.ADMIN).exclude(pk=leaving.pk)
    if not others.exists() and not has_site_admin():
        raise ClipjuryError(f"{leaving.user} is the only admin. Make someone else one first.")
