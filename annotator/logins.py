"""Django's sessions and passwords, with the two queries that every request makes compiled."""

from datetime import datetime

from django.contrib.auth import backends
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.utils import timezone

from annotator.compiled import compiled, first
from annotator.models import User


@compiled
def _sessions(key: str, now: datetime) -> QuerySet[Session]:
    return Session.objects.filter(session_key=key, expire_date__gt=now)


@compiled
def _active_users(user_id: int) -> QuerySet[User]:
    return User.objects.filter(pk=user_id, is_active=True)


class SessionStore(db.SessionStore):
    def _validate_session_key(self, key: str | None) -> bool:
        return bool(key and len(key) >= 8 and key.isascii() and key.isalnum())  # PostgreSQL: no NUL

    def load(self) -> dict[str, object]:
        session = first(_sessions(self.session_key or "", timezone.now()))
        return self.decode(session.session_data) if session else super().load()


class ModelBackend(backends.ModelBackend):
    def get_user(self, user_id: int) -> User | None:
        return first(_active_users(user_id))
