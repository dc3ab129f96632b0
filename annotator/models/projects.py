from dataclasses import fields
from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.urls import reverse

from annotator.models.accounts import User
from clipjury.algorithms.vote import Rules
from clipjury.algorithms.windows import Sampling

MAX_CLASSES = 200
MAX_LABELLERS = 99

# The fields of a project that its admins choose.
SETTINGS = (
    *("name", "labellers", "unanimous", "split_slivers", "screening"),
    *(field.name for field in fields(Sampling)),
)


def _count(default: int, most: int, **options: Any) -> "models.PositiveIntegerField[int, int]":
    limits = [MinValueValidator(1), MaxValueValidator(most)]
    return models.PositiveIntegerField(default=default, validators=limits, **options)


class Project(models.Model):
    name = models.CharField(max_length=100, unique=True)
    created_at = models.DateTimeField(auto_now_add=True)

    labellers = _count(
        4,
        MAX_LABELLERS,
        verbose_name="labellers for each video",
        help_text="The paper used 4. An odd number ties far less.",
    )
    unanimous = models.BooleanField(
        "require a unanimous vote",
        default=False,
        help_text="Otherwise more than half of the ballots decide.",
    )
    split_slivers = models.BooleanField(
        "split slivers at their middle",
        default=False,
        help_text="Otherwise short ties at an instance's edge are left out. Splitting saves "
        "footage where events are short, and the table shows where it was done.",
    )
    screening = models.BooleanField(
        "screen new videos",
        default=False,
        help_text="A lead keeps, rejects or shortens each one before any labeller gets it.",
    )

    fps = _count(Sampling.fps, 60, verbose_name="frames a second (R)")
    sample_ms = _count(Sampling.sample_ms, 60_000, verbose_name="sample length in ms (N)")
    stride_frames = _count(Sampling.stride_frames, 10_000, verbose_name="stride in frames (S)")
    max_samples = _count(
        Sampling.max_samples, 100_000, verbose_name="most samples an instance (Emax)"
    )
    frame_step = _count(Sampling.frame_step, 100, verbose_name="a model sees every nth frame")
    size = _count(Sampling.size, 1024, verbose_name="frame size in pixels")

    guideline_version = models.PositiveIntegerField(default=1)

    class Meta:
        ordering = ["name"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.pk])

    @property
    def rules(self) -> Rules:
        return Rules(self.sample_ms, self.unanimous, self.split_slivers)

    @property
    def sampling(self) -> Sampling:
        return Sampling(**{field.name: getattr(self, field.name) for field in fields(Sampling)})


class LabelClassQuerySet(models.QuerySet["LabelClass"]):
    def current(self) -> "LabelClassQuerySet":
        return self.filter(merged_into=None)


class LabelClass(models.Model):
    """Marks refer to a class by its ID. A merged class stays, for the history that names it."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="classes")
    name = models.CharField(max_length=60)
    title = models.CharField(max_length=100, blank=True)
    colour = models.CharField(max_length=7)
    background = models.BooleanField(default=False)
    merged_into = models.ForeignKey("self", models.CASCADE, null=True, related_name="+")

    objects = LabelClassQuerySet.as_manager()

    class Meta:
        ordering = ["id"]
        constraints = [
            models.UniqueConstraint(
                fields=["project", "name"],
                condition=models.Q(merged_into=None),
                name="one_class_a_name",
            )
        ]

    def __str__(self) -> str:
        return self.name


class Role(models.TextChoices):
    LABELLER = "labeller"
    LEAD = "lead"
    ADMIN = "admin"

    def and_above(self) -> list["Role"]:
        roles = list(Role)
        return roles[roles.index(self) :]


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=16, choices=Role)
    labels = models.BooleanField(help_text="Is given videos to label. Leads and admins opt in.")
    guideline_read = models.PositiveIntegerField(help_text="The last version that was shown.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_membership")]

    def __str__(self) -> str:
        return f"{self.user} in {self.project}"
