import hashlib
import secrets
from datetime import timedelta
from typing import Any

from axes.utils import reset as reset_failed_logins
from django.contrib.auth.hashers import make_password
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from knox.models import AuthToken

from annotator.actions import audit
from annotator.errors import Conflict
from annotator.models import Invitation, User
from annotator.names import checked_name
from annotator.queries.projects import has_site_admin, user_named

LINK_LIFE = timedelta(days=7)


def create_user(name: str) -> User:
    """An account that cannot log in until it is given a password."""
    user = User(username=checked_name(name, "A person's name", User, "username"))
    user.username = User.normalize_username(user.username)
    if user_named(user.username):
        raise Conflict(f"The name {user} is taken.")
    user.set_unusable_password()
    user.save()
    return user


def issue_link(
    purpose: Invitation.Purpose, user: User | None = None, life: timedelta = LINK_LIFE
) -> str:
    """Gives the path of a new secret link. Earlier links for the same thing stop working."""
    token = secrets.token_urlsafe(32)
    with transaction.atomic():
        Invitation.objects.filter(purpose=purpose, user=user).delete()
        Invitation.objects.create(
            token_hash=_hash(token),
            purpose=purpose,
            user=user,
            expires_at=timezone.now() + life,
        )
    return reverse("join", args=[token])


def find_link(token: str) -> Invitation | None:
    live = Invitation.objects.filter(token_hash=_hash(token), expires_at__gt=timezone.now())
    return live.select_related("user").first()


def use_link(link: Invitation, password: str, name: str = "") -> User:
    """Set the password, of a new site admin called `name` if the link is for the first admin."""
    hashed = make_password(password)  # slow by design, so not inside the transaction
    with transaction.atomic():
        used_now, _ = Invitation.objects.filter(pk=link.pk).delete()
        if not used_now or (link.user is None and has_site_admin()):
            raise Conflict("This link has already been used.")
        user = link.user or create_user(name)
        user.is_superuser |= link.purpose == Invitation.Purpose.FIRST_ADMIN
        user.password = hashed
        user.save()
        user.invitations.all().delete()
        reset_failed_logins(username=user.username.lower())
        audit.record("Set a password with a link", actor=user)
    return user


def change_password(user: User, password: str) -> None:
    """Every other login of theirs ends, and so does any link that could set it again."""
    user.set_password(password)
    with transaction.atomic():
        user.save(update_fields=["password"])
        user.invitations.all().delete()
        audit.record("Changed their password")


def set_email(user: User, email: str) -> None:
    with transaction.atomic():
        user.email = email
        user.save(update_fields=["email"])
        user.invitations.all().delete()
        audit.record("Changed their mail address")


def create_token(user: User) -> str:
    """Only its hash is stored, so it can be shown just this once."""
    _, token = AuthToken.objects.create(user)
    audit.record(f"Made an API token for {user}")
    return token


def revoke_token(user: User, token_key: str) -> None:
    if AuthToken.objects.filter(user=user, token_key=token_key).delete()[0]:
        audit.record("Revoked an API token")


def set_preferences(user: User, preferences: dict[str, Any]) -> None:
    for name, value in preferences.items():
        setattr(user, name, value)
    user.save(update_fields=list(preferences))


def _hash(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
