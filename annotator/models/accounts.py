from typing import ClassVar

from django.contrib.auth import models as auth
from django.db import models
from django.db.models.functions import Lower


class UserManager(auth.UserManager["User"]):
    def get_by_natural_key(self, username: str | None) -> "User":
        return self.get(username__iexact=username)


class User(auth.AbstractUser):
    """A person. A superuser makes projects and is an admin of all of them."""

    reaction_ms = models.PositiveSmallIntegerField(default=0)
    blur = models.BooleanField(default=False)
    greyscale = models.BooleanField(default=False)
    sound = models.BooleanField(default=False)

    objects: ClassVar[UserManager] = UserManager()

    class Meta:
        constraints = [models.UniqueConstraint(Lower("username"), name="one_user_a_name")]


class Invitation(models.Model):
    """A secret link. Only its hash is stored."""

    class Purpose(models.TextChoices):
        FIRST_ADMIN = "first_admin"
        PASSWORD = "password"
        MAILED = "mailed"
        DEMO = "demo"  # signs in at once, and again until it expires

    token_hash = models.CharField(max_length=64, unique=True)
    purpose = models.CharField(max_length=16, choices=Purpose)
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="invitations")
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"{self.purpose} link"
